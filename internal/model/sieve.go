package model

import (
	"iter"
	"maps"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// sieve is the apps that pass a test. Updates keep it current, so that a search which each diagnosis repeats need not look through all apps.
type sieve struct {
	passes func(*App) bool
	apps   map[*App]bool
	// touched is set when the last update has changed those.
	touched bool
}

// sift makes the sieve at its name's first use. The test must read only the app's objects, and what no update changes: not the time, events or nodes.
func sift[T any](m *Model, name string, listOf func(*App) []T, test func(T) bool) *sieve {
	if m.sieves[name] == nil {
		s := &sieve{passes: func(app *App) bool { return slices.ContainsFunc(listOf(app), test) }, apps: map[*App]bool{}}
		s.add(m.apps)
		m.sieves[name] = s
	}
	return m.sieves[name]
}

func (s *sieve) add(apps []*App) {
	for _, app := range apps {
		if s.passes(app) {
			s.apps[app], s.touched = true, true
		}
	}
}

func (s *sieve) remove(app *App) {
	if s.apps[app] {
		delete(s.apps, app)
		s.touched = true
	}
}

// appsIn takes nil for all apps.
func (m *Model) appsIn(s *sieve) iter.Seq[*App] {
	if s == nil {
		return slices.Values(m.apps)
	}
	return maps.Keys(s.apps)
}

// Rare is a search for what few apps have. The model remembers which do, so repeating it costs next to nothing.
type Rare struct {
	model *Model
	name  string
}

// Rare gives a search its name, which must always come with the same test.
// That must read only the app's objects, and what no update changes: not the time, events or nodes.
func (m *Model) Rare(name string) Rare { return Rare{m, name} }

func searchRare[T any](r Rare, listOf func(*App) []T, match func(T) bool) []T {
	return search(r.model, sift(r.model, r.name, listOf, match), listOf, match)
}

// Groups lists those that match.
func (r Rare) Groups(match func(*PodGroup) bool) []*PodGroup { return searchRare(r, groupsOf, match) }

// Owners lists those that match, in no order.
func (r Rare) Owners(match func(*Owner) bool) []*Owner { return searchRare(r, ownersOf, match) }

// Workloads lists those that match.
func (r Rare) Workloads(match func(*state.Workload) bool) []*state.Workload {
	return searchRare(r, workloadsOf, match)
}

// Budgets lists those that match, sorted.
func (r Rare) Budgets(match func(*Budget) bool) []*Budget {
	return sortedBudgets(searchRare(r, budgetsOf, match))
}

// AnyGroup reports whether one matches.
func (r Rare) AnyGroup(match func(*PodGroup) bool) bool {
	return exists(r.model, sift(r.model, r.name, groupsOf, match), groupsOf, match)
}

// AnyOwner reports whether one matches.
func (r Rare) AnyOwner(match func(*Owner) bool) bool {
	return exists(r.model, sift(r.model, r.name, ownersOf, match), ownersOf, match)
}
