package schedule

import (
	"cmp"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// preemptionNodes is how many nodes are compared at most.
const preemptionNodes = 100

// Preemption is a node that takes a pod once the victims have gone.
type Preemption struct {
	Node *Node
	// Victims are sorted by priority, the highest first.
	Victims []*Pod

	violations int
	priorities int64
}

// Preempt finds where a pod that fits nowhere could displace others; nil when it cannot. It changes nothing.
// protected returns those of the pods whose deletion, in that order, would break a budget.
func (c *Cluster) Preempt(p *Pod, chance Chance, protected func([]*Pod) []*Pod) *Preemption {
	if !p.Shape.preempts || p.Shape.priority <= c.catalogue.lowestPriority {
		return nil
	}
	resolvable := KindsOf(HostPort, Resources, VolumeInUse, VolumeLimit, Spread, PodAntiAffinity)
	q := c.prepare(p.Shape)
	mayYield := c.spreadCanYield(q)
	if !mayYield && c.standingImpasse(q) != nil {
		return nil
	}
	// A full node can also fail a later filter, for a reason that no victim changes.
	hopeful := state.Filter(c.shortlistOf(p.Shape.rule).nodes, func(n *Node) bool {
		return KindsOf(c.filterSuited(q, n).Kind)&resolvable != 0 && (mayYield || !c.shutsOut(q, n))
	})
	slices.SortFunc(hopeful, func(a, b *Node) int {
		return cmp.Compare(fraction(chance.Draw, a.salt), fraction(chance.Draw, b.salt))
	})
	var options []*Preemption
	for _, n := range hopeful {
		if option := c.victimsOn(p, n, chance, protected); option != nil {
			options = append(options, option)
		}
		if len(options) == preemptionNodes || c.sampleSuffices(options, len(hopeful)) {
			break
		}
	}
	if options == nil {
		return nil
	}
	return slices.MinFunc(options, func(a, b *Preemption) int {
		return cmp.Or(
			a.violations-b.violations,
			cmp.Compare(a.Victims[0].Shape.priority, b.Victims[0].Shape.priority),
			cmp.Compare(a.priorities, b.priorities),
			len(a.Victims)-len(b.Victims),
		)
	})
}

// spreadCanYield reports whether a pod of lower priority counts for the pod's spread. Mostly only its own replicas do.
func (c *Cluster) spreadCanYield(q *query) bool {
	return slices.ContainsFunc(q.spreads, func(count spreadCount) bool {
		yields := func(other *Pod) bool {
			return other.Shape.priority < q.priority && slices.Contains(other.Shape.counted, count.pods)
		}
		return slices.ContainsFunc(c.counters[count.pods], func(at presence) bool { return slices.ContainsFunc(c.byHost[at.host].pods, yields) })
	})
}

// sampleSuffices is for a large cluster, where a few nodes stand for all once one of them breaks no budget.
func (c *Cluster) sampleSuffices(options []*Preemption, among int) bool {
	harmless := func(p *Preemption) bool { return p.violations == 0 }
	return !c.searchesAll(among) && len(options) >= sampleNodes && slices.ContainsFunc(options, harmless)
}

// PreemptOn is Preempt for a pod that can run only on that node, as a DaemonSet's.
func (c *Cluster) PreemptOn(p *Pod, n *Node) *Preemption {
	if !p.Shape.preempts {
		return nil
	}
	return c.victimsOn(p, n, Chance{}, func([]*Pod) []*Pod { return nil })
}

// victimsOn takes every pod of lower priority off the node, and puts back those that leave room: the protected first.
func (c *Cluster) victimsOn(p *Pod, n *Node, chance Chance, protected func([]*Pod) []*Pod) *Preemption {
	// Of equals the scheduler keeps the pod that started first, which the state does not show.
	seniority := func(p *Pod) float64 { return fraction(chance.Draw, p.Salt) }
	byPriority := func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(b.Shape.priority, a.Shape.priority), cmp.Compare(seniority(a), seniority(b)))
	}
	lower := state.Filter(n.pods, func(other *Pod) bool { return other.Shape.priority < p.Shape.priority })
	if lower == nil {
		return nil
	}
	slices.SortFunc(lower, byPriority)
	guarded := protected(lower)
	restore := c.setAside(n, lower)
	defer restore()
	if c.Filter(p, n).Kind != Fits {
		return nil
	}
	option := &Preemption{Node: n}
	unguarded := state.Filter(lower, func(other *Pod) bool { return !slices.Contains(guarded, other) })
	for i, other := range slices.Concat(guarded, unguarded) {
		c.Bind(other, n)
		if c.Filter(p, n).Kind == Fits {
			continue
		}
		c.Unbind(other)
		option.Victims = append(option.Victims, other)
		// The offset makes each victim count, whatever the sign of its priority.
		option.priorities += int64(other.Shape.priority) + 1<<31
		if i < len(guarded) {
			option.violations++
		}
	}
	if option.Victims == nil {
		return nil
	}
	slices.SortFunc(option.Victims, byPriority)
	return option
}

// setAside unbinds pods of a node, and returns what binds again those that are still off it.
func (c *Cluster) setAside(n *Node, pods []*Pod) (restore func()) {
	order := slices.Clone(n.pods)
	for _, p := range pods {
		c.Unbind(p)
	}
	return func() {
		for _, p := range pods {
			if p.node == nil {
				c.Bind(p, n)
			}
		}
		copy(n.pods, order)
	}
}
