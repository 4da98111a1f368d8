package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/eviction"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Contradiction is where one part of the data shows that another is incomplete or out of date.
type Contradiction struct {
	// Feed is the kind that is wrong. Object is the claim or the budget that shows it.
	Feed   state.Feed
	Object state.Ref
	Pools  []string
}

func (m *Model) indexClaims() {
	volumes := make(map[string]bool, len(m.State.Volumes))
	for _, v := range m.State.Volumes {
		volumes[v.Name] = true
	}
	m.claimHoles = make(map[state.Ref]bool, len(m.State.Claims))
	for _, c := range m.State.Claims {
		m.claimHoles[c.Ref()] = c.Volume != "" && !c.Lost && !volumes[c.Volume]
	}
}

// Contradictions lists those that could hide a blocked drain, sorted.
func (m *Model) Contradictions() []Contradiction {
	var all []Contradiction
	for _, g := range m.Rare("pods without their storage").Groups(func(g *PodGroup) bool { return m.storageHole(g) != nil }) {
		hole := m.storageHole(g)
		hole.Pools = m.PoolsOf(state.Filter(g.Pods, isRunning))
		all = append(all, *hole)
	}
	for _, b := range search(m, sift(m, "budgets whose status may lag", budgetsOf, statusMayLag), budgetsOf, m.statusLags) {
		all = append(all, Contradiction{Feed: state.FeedBudgets, Object: b.Ref(), Pools: m.PoolsOf(PodsOf(b.Groups))})
	}
	slices.SortFunc(all, func(a, b Contradiction) int {
		return cmp.Or(a.Object.Compare(b.Object), slices.Compare(a.Pools, b.Pools))
	})
	return all
}

// storageHole rests on this: a claim or a volume is not removed while a running pod uses it. It leaves out the pools.
func (m *Model) storageHole(g *PodGroup) *Contradiction {
	for name := range strings.FieldsSeq(g.Claims) {
		claim := state.Ref{Kind: state.KindClaim, Namespace: g.Namespace, Name: name}
		lacksVolume, known := m.claimHoles[claim]
		if known && !lacksVolume {
			continue
		}
		feed := state.FeedClaims
		if known {
			feed = state.FeedVolumes
		}
		if !m.HasData(feed) {
			continue // It is named as a kind that was left out.
		}
		if slices.ContainsFunc(g.Pods, isRunning) {
			return &Contradiction{Feed: feed, Object: claim}
		}
	}
	return nil
}

func isRunning(pod *state.Pod) bool { return pod.Active() && pod.Phase == state.PhaseRunning }

// statusLags reports whether a budget's status allows an eviction that its workloads will not, once the controller has caught up.
// Pods that are starting, or have only just gone missing, are counted on.
func (m *Model) statusLags(b *Budget) bool {
	if !statusMayLag(b) {
		return false
	}
	counts := m.CountReplicas(b)
	return len(counts.Active) > 0 && !counts.Opens(counts.reachable())
}

// statusMayLag spares most budgets a full count.
func statusMayLag(b *Budget) bool {
	return b.DisruptionsAllowed > 0 && !b.refuses() && len(b.Groups) > 0 && !statusAddsUp(b)
}

func statusAddsUp(b *Budget) bool {
	var healthy, desired int
	var owners []*Owner
	for _, g := range b.Groups {
		for _, pod := range g.Pods {
			if pod.Ready && pod.Active() {
				healthy++
			}
		}
		if g.Top != nil && g.Top.Workload != nil && !slices.Contains(owners, g.Top) {
			owners = append(owners, g.Top)
			desired += g.Top.Workload.Desired
		}
	}
	sameScale := !eviction.NeedsScale(b.Budget) || desired == b.ExpectedPods
	return healthy == b.CurrentHealthy && sameScale
}
