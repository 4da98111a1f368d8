package model

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Every matches everything.
func Every[T any](T) bool { return true }

// search looks through the apps of a sieve, or all for nil. They have no order. What uses it is outdated when an app with a match changes.
func search[T any](m *Model, among *sieve, listOf func(*App) []T, match func(T) bool) []T {
	noteMatches(m, among, listOf, match)
	var found []T
	for app := range m.appsIn(among) {
		for _, one := range listOf(app) {
			if match(one) {
				found = append(found, one)
			}
		}
	}
	return found
}

func noteMatches[T any](m *Model, among *sieve, listOf func(*App) []T, match func(T) bool) {
	m.noteSearch(func(app *App) bool {
		return (among == nil || among.touched) && slices.ContainsFunc(listOf(app), match)
	})
}

// exists rests on the first app that has a match, so changes in the others outdate nothing.
func exists[T any](m *Model, among *sieve, listOf func(*App) []T, match func(T) bool) bool {
	for witness := range m.appsIn(among) {
		if slices.ContainsFunc(listOf(witness), match) {
			m.noteSearch(func(app *App) bool { return app == witness })
			return true
		}
	}
	noteMatches(m, among, listOf, match)
	return false
}

// exceeds rests on the first apps that have more matches than the limit, so changes in the others outdate nothing.
func exceeds[T any](m *Model, listOf func(*App) []T, match func(T) bool, limit int) bool {
	witnesses := map[*App]bool{}
	for _, app := range m.apps {
		if matches := len(state.Filter(listOf(app), match)); matches > 0 {
			witnesses[app] = true
			limit -= matches
		}
		if limit < 0 {
			m.noteSearch(func(app *App) bool { return witnesses[app] })
			return true
		}
	}
	noteMatches(m, nil, listOf, match)
	return false
}

func groupsOf(app *App) []*PodGroup          { return app.Groups }
func ownersOf(app *App) []*Owner             { return app.Owners }
func budgetsOf(app *App) []*Budget           { return app.Budgets }
func workloadsOf(app *App) []*state.Workload { return app.Workloads }

// Groups lists those that match.
func (m *Model) Groups(match func(*PodGroup) bool) []*PodGroup {
	return search(m, nil, groupsOf, match)
}

// AnyGroup reports whether one matches.
func (m *Model) AnyGroup(match func(*PodGroup) bool) bool { return exists(m, nil, groupsOf, match) }

// PodsWhere lists the pods of the groups that match, sorted.
func (m *Model) PodsWhere(match func(*PodGroup) bool) []*state.Pod { return PodsOf(m.Groups(match)) }

// Pods lists those that match, sorted.
func (m *Model) Pods(match func(*state.Pod) bool) []*state.Pod {
	return state.Filter(m.PodsWhere(withPod(match)), match)
}

// AnyPod reports whether one matches.
func (m *Model) AnyPod(match func(*state.Pod) bool) bool { return m.AnyGroup(withPod(match)) }

func withPod(match func(*state.Pod) bool) func(*PodGroup) bool {
	return func(g *PodGroup) bool { return slices.ContainsFunc(g.Pods, match) }
}

// Owner is nil for a workload without pods.
func (m *Model) Owner(ref state.Ref) *Owner {
	m.noteObject(ref)
	return m.owners[ref]
}

// AnyOwner reports whether one matches.
func (m *Model) AnyOwner(match func(*Owner) bool) bool { return exists(m, nil, ownersOf, match) }

// Workloads lists those that match.
func (m *Model) Workloads(match func(*state.Workload) bool) []*state.Workload {
	return search(m, nil, workloadsOf, match)
}

func sortedBudgets(budgets []*Budget) []*Budget {
	slices.SortFunc(budgets, compareBudgets)
	return budgets
}

// ClosedBudgets lists those that refuse an eviction and match, sorted.
func (m *Model) ClosedBudgets(match func(*Budget) bool) []*Budget {
	return sortedBudgets(search(m, m.closedApps(), budgetsOf, closedAnd(match)))
}

// AnyClosedBudget reports whether one that refuses an eviction matches.
func (m *Model) AnyClosedBudget(match func(*Budget) bool) bool {
	return exists(m, m.closedApps(), budgetsOf, closedAnd(match))
}

func (m *Model) closedApps() *sieve { return sift(m, "closed budgets", budgetsOf, (*Budget).refuses) }

func closedAnd(match func(*Budget) bool) func(*Budget) bool {
	return func(b *Budget) bool { return b.Closure != nil && match(b) }
}

// Quota is nil for one that is not known.
func (m *Model) Quota(ref state.Ref) *state.Quota {
	m.noteObject(ref)
	return named(m.State.Quotas, ref)
}
