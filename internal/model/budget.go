package model

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/eviction"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Budget is a PodDisruptionBudget with the pods that it selects.
type Budget struct {
	*state.Budget
	*Selection
	// Closure is nil unless some are refused. Budgets with the same selector overlap, and share that of one of them.
	Closure *Closure
	// BlockedNodes lists the nodes whose drain it blocks now, sorted.
	BlockedNodes []*Node
}

func compareBudgets(a, b *Budget) int { return a.Ref().Compare(b.Ref()) }

// Refuses reports whether a drain would try in vain to evict one of the group's pods.
func (g *PodGroup) Refuses(pod *state.Pod) bool {
	return eviction.Refused(pod, g.Budgets) && eviction.Drained(pod)
}

func (b *Budget) refuses() bool { return len(b.Refused) > 0 }

func (m *Model) findClosures(apps []*App) {
	for _, app := range apps {
		closed := state.Filter(app.Budgets, (*Budget).refuses)
		if closed == nil {
			continue
		}
		reads := &Reads{}
		m.Record(reads, func() {
			for _, b := range closed {
				first := m.budgets[b.cover.Budgets[0].Ref()]
				if first.Closure == nil {
					slices.SortFunc(first.Refused, ComparePods)
					first.Closure = m.closureOf(first)
				}
				b.Closure = first.Closure
			}
		})
		m.closureReads[app] = reads
	}
}

// Budget is nil for one that is not known.
func (m *Model) Budget(ref state.Ref) *Budget {
	m.noteObject(ref)
	return m.budgets[ref]
}

// refusers lists the budgets that refuse a pod's eviction, by name.
func (m *Model) refusers(pod *state.Pod) []*Budget {
	selecting := m.coverOf(pod.PodShape).Budgets
	if !eviction.Refused(pod, selecting) {
		return nil
	}
	budgets := make([]*Budget, len(selecting))
	for i, b := range selecting {
		budgets[i] = m.budgets[b.Ref()]
	}
	return budgets
}
