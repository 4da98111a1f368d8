package schedule

import "slices"

// impasse is a search in which every node was shut to a pod by a cordon, the zone of a volume or the pod's spread.
// In a large cluster such a pod is tried again at each change, and only a few changes can help it.
type impasse struct {
	failed Kinds
	// spread stands for the counts of the pod's spread, and opened is how many nodes had been opened.
	spread uint64
	opened int
}

// shutsOut reports whether a suited node fails the pod whatever other workloads' pods do.
func (c *Cluster) shutsOut(q *query, n *Node) bool {
	return q.rule.barredByCordon(n) || q.filterSpread(n.host).Kind != Fits || c.filterVolumes(q.Shape, n).Kind == VolumeZone
}

func (c *Cluster) noteImpasse(q *query, list *shortlist) {
	if !slices.ContainsFunc(list.nodes, func(n *Node) bool { return !c.shutsOut(q, n) }) {
		c.impasses[q.Shape] = &impasse{failed: c.failed, spread: q.spreadDigest(), opened: len(c.opened)}
	}
}

// standingImpasse is nil if the pod has none, or something may have ended it.
func (c *Cluster) standingImpasse(q *query) *impasse {
	known := c.impasses[q.Shape]
	if known == nil {
		return nil
	}
	admits := func(n *Node) bool { return q.rule.suits(n.host) && !c.shutsOut(q, n) }
	if known.spread != q.spreadDigest() || slices.ContainsFunc(c.opened[known.opened:], admits) {
		delete(c.impasses, q.Shape)
		return nil
	}
	known.opened = len(c.opened)
	return known
}

func (q *query) spreadDigest() (digest uint64) {
	const prime = 1099511628211
	add := func(value int) { digest = (digest ^ uint64(value)) * prime } //nolint:gosec // Only the bits matter.
	for _, count := range q.spreads {
		add(int(count.fewest) + 1)
		for _, domain := range count.domains {
			add(domain)
			add(int(count.get(domain)))
		}
	}
	return digest
}
