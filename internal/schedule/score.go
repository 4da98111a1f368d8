package schedule

import (
	"math"
)

// The default profile's weights. Image locality is left out, since the nodes' images are not known.
const (
	maxScore           = 100.0
	weightTaints       = 3
	weightNodeAffinity = 2
	weightSpread       = 2
	weightPodAffinity  = 2
)

// Chance decides between nodes that score alike.
type Chance struct {
	Draw uint64
	// Noise is the most points that it adds to a score, of about 1,100.
	Noise float64
}

type candidate struct {
	node *Node
	// raw is one plugin's figure before it is scaled into the score.
	score, raw float64
}

// Placement is where a pod goes.
type Placement struct {
	// Node is nil when none fits. Failed is the filters that kept the pod off nodes which it selects and tolerates.
	Node   *Node
	Failed Kinds
	// Fitting is how many nodes fit, as far as they were searched.
	Fitting int
}

// Choose finds the best node for a pod.
func (c *Cluster) Choose(p *Pod, chance Chance) Placement {
	candidates, failed := c.feasible(p.Shape, chance.Draw)
	switch len(candidates) {
	case 0:
		return Placement{Failed: failed}
	case 1:
		return Placement{Node: candidates[0].node, Failed: failed, Fitting: 1}
	}
	scoreNodeRule(p.Shape, candidates)
	c.scoreSpread(p.Shape, candidates)
	if s := p.Shape; s.affine && len(s.preferences)+len(s.targetedBy) > 0 {
		c.scoreAffinity(p.Shape, candidates)
	}
	var best *Node
	bestScore := math.Inf(-1)
	for i := range candidates {
		n := candidates[i].node
		score := candidates[i].score + n.scoreResources(&p.Shape.demand) + chance.Noise*fraction(chance.Draw, n.salt)
		if score > bestScore {
			best, bestScore = n, score
		}
	}
	return Placement{Node: best, Failed: failed, Fitting: len(candidates)}
}

// fraction is between 0 and 1, and does not depend on the nodes' order.
func fraction(draw, salt uint64) float64 {
	const golden = 0x9e3779b97f4a7c15
	mixed := (draw ^ salt) * golden
	mixed = (mixed ^ mixed>>32) * golden
	return float64(int64(mixed>>11)) / (1 << 53)
}

// scoreNodeRule adds preferred node affinity and PreferNoSchedule taints.
func scoreNodeRule(s *Shape, candidates []candidate) {
	if !s.rule.ranks {
		return
	}
	var mostPreferred, mostTainted int16
	for i := range candidates {
		suits := s.rule.on(candidates[i].node.host)
		mostPreferred = max(mostPreferred, suits.preference)
		mostTainted = max(mostTainted, suits.softTaints)
	}
	if mostPreferred == 0 && mostTainted == 0 {
		return
	}
	for i := range candidates {
		suits := s.rule.on(candidates[i].node.host)
		candidates[i].score += weightNodeAffinity * maxScore * float64(suits.preference) / float64(max(1, mostPreferred))
		candidates[i].score -= weightTaints * maxScore * float64(suits.softTaints) / float64(max(1, mostTainted))
	}
}

// scoreResources prefers the node with the most room, and the one whose CPU and memory are used evenly.
func (n *Node) scoreResources(d *demand) float64 {
	share := func(used int64, perUnit float64) float64 {
		if part := float64(used) * perUnit; part < 1 {
			return part
		}
		return 1
	}
	taken := share(n.used.scoredCPU+d.scoredCPU, n.perCPU) + share(n.used.scoredMemory+d.scoredMemory, n.perMemory)
	score := maxScore * (1 - taken/2)
	if d.cpu == 0 && d.memory == 0 {
		return score
	}
	imbalance := math.Abs(share(n.used.cpu+d.cpu, n.perCPU) - share(n.used.memory+d.memory, n.perMemory))
	return score + maxScore*(1-imbalance/2)
}

func rawRange(candidates []candidate) (lowest, highest float64) {
	lowest, highest = candidates[0].raw, candidates[0].raw
	for i := range candidates {
		switch raw := candidates[i].raw; {
		case raw < lowest:
			lowest = raw
		case raw > highest:
			highest = raw
		}
	}
	return lowest, highest
}

// addScores moves the raw figures into the scores.
func addScores(candidates []candidate, offset, scale float64) {
	for i := range candidates {
		candidates[i].score += offset + scale*candidates[i].raw
		candidates[i].raw = 0
	}
}
