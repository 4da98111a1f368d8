package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// hardAffinityWeight is what another pod's required affinity adds to a node's score.
const hardAffinityWeight = 1

// termKey is what makes two terms of pod affinity the same.
type termKey struct {
	pods *podSet
	key  string
	// weight is negative for a preferred anti-affinity, and zero for a required one.
	weight int32
}

// term is one term of pod affinity or anti-affinity.
type term struct {
	termKey
	topology *partition
	// holders counts the pods that have it, and selected those that it is about.
	holders, selected podCounter
	// selector words the pods that it is about.
	selector string
}

func (t *term) forbids() bool { return t.weight == 0 }

// hold gives the shape a term, which then also acts on the pods that it selects.
func (c *Catalogue) hold(s *Shape, source corev1.PodAffinityTerm, weight int32) *term {
	selector := selectorOfTerm(source, s.source.Namespace)
	key := termKey{pods: c.podSet(selector), key: source.TopologyKey, weight: weight}
	if c.termsByKey[key] == nil {
		c.termsByKey[key] = &term{termKey: key, topology: c.topology(key.key), holders: c.newCounter(), selected: key.pods.counter, selector: selector.pods.String()}
		c.terms = append(c.terms, c.termsByKey[key])
	}
	t := c.termsByKey[key]
	s.counted = append(s.counted, t.holders)
	s.affine = true
	return t
}

func (c *Catalogue) addAffinity(s *Shape) {
	affinity := s.source.Spec.Affinity
	if affinity == nil {
		return
	}
	if attraction := affinity.PodAffinity; attraction != nil {
		c.addRequiredAffinity(s, attraction.RequiredDuringSchedulingIgnoredDuringExecution)
		c.addPreferences(s, attraction.PreferredDuringSchedulingIgnoredDuringExecution, 1)
	}
	if repulsion := affinity.PodAntiAffinity; repulsion != nil {
		for _, source := range repulsion.RequiredDuringSchedulingIgnoredDuringExecution {
			s.antiAffinity = append(s.antiAffinity, c.hold(s, source, 0))
		}
		c.addPreferences(s, repulsion.PreferredDuringSchedulingIgnoredDuringExecution, -1)
	}
}

func (c *Catalogue) addPreferences(s *Shape, terms []corev1.WeightedPodAffinityTerm, sign int32) {
	for _, weighted := range terms {
		if weighted.Weight > 0 {
			s.preferences = append(s.preferences, c.hold(s, weighted.PodAffinityTerm, sign*weighted.Weight))
		}
	}
}

// addRequiredAffinity counts a pod for each term only if it matches them all.
func (c *Catalogue) addRequiredAffinity(s *Shape, terms []corev1.PodAffinityTerm) {
	var selectors []podSelector
	for _, source := range terms {
		selectors = append(selectors, selectorOfTerm(source, s.source.Namespace))
	}
	for _, source := range terms {
		required := *c.hold(s, source, hardAffinityWeight)
		required.selected = c.podSet(selectors...).counter
		s.affinity = append(s.affinity, &required)
	}
	s.selfAffine = c.matchesAll(selectors, s.source)
}

// termCount is how many pods each domain has that a term is about.
type termCount struct {
	*term
	*tally
}

// count adds a counter to a new tally by the term's topology. Terminating pods count.
func (c *Cluster) count(t *term, of podCounter, weight int32) termCount {
	counts := c.tallies.take()
	for _, at := range c.counters[of] {
		counts.add(t.topology.of(at.host), at.pods*weight)
	}
	return termCount{t, counts}
}

func (t termCount) at(host hostID) int32 { return t.get(t.topology.of(host)) }

func (c *Cluster) prepareAffinity(q *query) {
	for _, t := range q.affinity {
		q.attracted = append(q.attracted, c.count(t, t.selected, 1))
	}
	matched := slices.ContainsFunc(q.attracted, func(t termCount) bool { return len(t.domains) > 0 })
	q.firstOfItsKind = q.selfAffine && !matched
	for _, t := range q.antiAffinity {
		q.repelled = append(q.repelled, c.count(t, t.selected, 1))
	}
	for _, t := range q.targetedBy {
		if t.forbids() && len(c.counters[t.holders]) > 0 {
			q.repelled = append(q.repelled, c.count(t, t.holders, 1))
		}
	}
}

func (q *query) filterAffinity(host hostID) Cause {
	for _, t := range q.attracted {
		hasKey := t.topology.of(host) != noDomain
		met := t.at(host) > 0 || q.firstOfItsKind
		if !hasKey || !met {
			return Cause{Kind: PodAffinity, Key: t.key, Detail: t.selector}
		}
	}
	for _, t := range q.repelled {
		if t.at(host) > 0 {
			return Cause{Kind: PodAntiAffinity, Key: t.key, Detail: t.selector}
		}
	}
	return Cause{}
}

// scoreAffinity adds the pod's preferences, and those of other pods for it.
func (c *Cluster) scoreAffinity(s *Shape, candidates []candidate) {
	weigh := func(t *term, of podCounter) {
		if t.forbids() || len(c.counters[of]) == 0 {
			return
		}
		weights := c.count(t, of, t.weight)
		for i := range candidates {
			candidates[i].raw += float64(weights.at(candidates[i].node.host))
		}
	}
	for _, t := range s.preferences {
		weigh(t, t.selected)
	}
	for _, t := range s.targetedBy {
		weigh(t, t.holders)
	}
	lowest, highest := rawRange(candidates)
	if lowest == highest {
		addScores(candidates, 0, 0)
		return
	}
	scale := weightPodAffinity * maxScore / (highest - lowest)
	addScores(candidates, -lowest*scale, scale)
}
