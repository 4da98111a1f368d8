package model

import (
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// quietIntervals is how many of its usual intervals a pod must go without a crash to count as recovered.
const quietIntervals = 3

// Relapse is a workload whose pods are Ready now, but have kept crashing since an upgrade made them.
type Relapse struct {
	Object state.Ref
	// Pods is sorted.
	Pods []*state.Pod
}

// Relapses lists an app's, sorted.
func (m *Model) Relapses(app *App) []Relapse {
	byObject := map[state.Ref][]*state.Pod{}
	for _, g := range app.Groups {
		crashing := state.Filter(g.Pods, m.crashesAgainAndAgain)
		if crashing == nil {
			continue
		}
		began := m.upgradeBegan(func(t time.Time) bool { return m.existedBefore(g, t) })
		for _, pod := range crashing {
			if !began.IsZero() && !pod.Created.Before(began) {
				object := g.Subject(pod)
				byObject[object] = append(byObject[object], pod)
			}
		}
	}
	var found []Relapse
	for object, pods := range byObject {
		slices.SortFunc(pods, ComparePods)
		found = append(found, Relapse{Object: object, Pods: pods})
	}
	slices.SortFunc(found, func(a, b Relapse) int { return a.Object.Compare(b.Object) })
	return found
}

// crashesAgainAndAgain leaves out a pod that only had a rough start, and one that has since stayed up.
func (m *Model) crashesAgainAndAgain(pod *state.Pod) bool {
	t := pod.Trouble
	if t == nil || !pod.Ready || !pod.Active() || t.Restarts < state.CrashLoopRestarts {
		return false
	}
	crashedFor := t.LastExitAt.Sub(pod.Created)
	interval := crashedFor / time.Duration(t.Restarts)
	return crashedFor >= m.Grace && !m.Outlasts(t.LastExitAt, max(2*m.Grace, quietIntervals*interval))
}

// existedBefore dates a group's workload. An operator's resource is not read, so it is taken to be as old as the oldest workload.
func (m *Model) existedBefore(g *PodGroup, t time.Time) bool {
	if g.Top != nil && g.Top.Workload != nil {
		return g.Top.Workload.Created.Before(t)
	}
	return exists(m, nil, workloadsOf, func(w *state.Workload) bool { return !w.Created.IsZero() && w.Created.Before(t) })
}
