package schedule

import "math"

// scoreSpread prefers domains with few of the pods. A pod weighs more in a topology with many domains.
func (c *Cluster) scoreSpread(s *Shape, candidates []candidate) {
	if len(s.softSpread) == 0 {
		return
	}
	for i := range s.softSpread {
		constraint := &s.softSpread[i]
		counts, domains := c.zeroCounts(constraint.topology, candidates)
		c.addCounts(counts, constraint, c.counters[constraint.counter(s)])
		weight := c.weightAmong(domains)
		for j := range candidates {
			if domain := constraint.topology.of(candidates[j].node.host); domain != noDomain {
				candidates[j].raw += float64(counts[domain])*weight + float64(constraint.maxSkew-1)
			}
		}
	}
	lowest, highest := rawRange(candidates)
	if scope := s.softSpread[0].scope; scope != nil {
		// A node without the labels scores nothing. One in the scope has them, and that is quicker to ask.
		for j := range candidates {
			if host := candidates[j].node.host; !scope.includes(host) && !scope.labels(host) {
				candidates[j].raw = highest + lowest
			}
		}
	}
	if highest == 0 {
		return
	}
	scale := weightSpread * maxScore / highest
	addScores(candidates, (highest+lowest)*scale, -scale)
}

func (c *Cluster) weightAmong(domains int) float64 {
	for len(c.weights) <= domains {
		c.weights = append(c.weights, math.Log(float64(len(c.weights)+2)))
	}
	return c.weights[domains]
}

// zeroCounts has a count for each domain, and says in how many the candidates are. Only those begin at zero, and may be read.
func (c *Cluster) zeroCounts(topology *partition, candidates []candidate) (counts []int32, domains int) {
	c.byDomain = reaching(c.byDomain, len(topology.examples))
	counts = c.byDomain
	if topology == c.catalogue.hostname {
		for i := range candidates {
			counts[topology.of(candidates[i].node.host)] = 0
		}
		return counts, len(candidates)
	}
	for i := range candidates {
		counts[topology.of(candidates[i].node.host)] = 1
	}
	counts[noDomain] = 0
	for i := range candidates {
		domain := topology.of(candidates[i].node.host)
		domains += int(counts[domain])
		counts[domain] = 0
	}
	return counts, domains
}

func (c *Cluster) addCounts(counts []int32, constraint *spreadConstraint, pods []presence) {
	scope, domains := constraint.scope, constraint.topology.byHost
	for _, at := range pods {
		if scope == nil || c.inScope(scope, at.host) {
			counts[domains[at.host]] += at.live
		}
	}
}
