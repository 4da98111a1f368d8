package schedule

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// The skews of the spread that replicas get when they ask for none.
const (
	defaultHostSkew = 3
	defaultZoneSkew = 5
)

// spreadConstraint is one of a pod's topology spread constraints.
type spreadConstraint struct {
	key      string
	topology *partition
	pods     podCounter
	// scope is nil for a default constraint, which counts a shape's replicas on every node.
	scope               *spreadScope
	maxSkew, minDomains int32
	// self is 1 when the pod counts for its own constraint.
	self int32
}

func (constraint *spreadConstraint) counter(s *Shape) podCounter {
	if constraint.scope == nil {
		return s.replicas
	}
	return constraint.pods
}

// scopeKey is what decides which nodes are a constraint's domains.
type scopeKey struct {
	rule                         *nodeRule
	key, allKeys                 string
	honourAffinity, honourTaints bool
}

type spreadScope struct {
	scopeKey
	id int
	// topologies are those of all the pod's constraints of one kind: a node needs every one of their labels.
	topologies []*partition
	// hosts has, as far as they have been looked at, whether each is in the scope when it is not cordoned.
	hosts []bool
}

func (s *spreadScope) includes(host hostID) bool {
	if int(host) >= len(s.hosts) {
		s.lookAt(host)
	}
	return s.hosts[host]
}

func (s *spreadScope) lookAt(last hostID) {
	for host := hostID(len(s.hosts)); host <= last; host++ { //nolint:gosec // It has no more than there are.
		suits := s.rule.on(host)
		barred := s.honourAffinity && !suits.selected || s.honourTaints && suits.taint != 0
		s.hosts = append(s.hosts, !barred && s.labels(host))
	}
}

// leavesOut reports whether a node's cordon takes it out of the scope.
func (s *spreadScope) leavesOut(n *Node) bool { return s.honourTaints && s.rule.barredByCordon(n) }

func (s *spreadScope) labels(host hostID) bool {
	return !slices.ContainsFunc(s.topologies, func(p *partition) bool { return p.of(host) == noDomain })
}

func (c *Cluster) inScope(s *spreadScope, host hostID) bool {
	return s.includes(host) && (!s.honourTaints || !s.leavesOut(c.byHost[host]))
}

func (c *Catalogue) addSpread(s *Shape) {
	all := s.source.Spec.Spread
	if len(all) == 0 {
		c.addDefaultSpread(s)
		return
	}
	required := func(t corev1.TopologySpreadConstraint) bool { return t.WhenUnsatisfiable == corev1.DoNotSchedule }
	s.spread = c.constraints(s, state.Filter(all, required))
	s.softSpread = c.constraints(s, state.Filter(all, func(t corev1.TopologySpreadConstraint) bool { return !required(t) }))
}

// addDefaultSpread goes by the pod's controller, where the scheduler goes by its selector and those of the pod's Services.
func (c *Catalogue) addDefaultSpread(s *Shape) {
	owner := s.source.Owner
	if !slices.Contains([]string{state.KindReplicaSet, state.KindStatefulSet, "ReplicationController"}, owner.Kind) {
		return
	}
	ref := state.Ref{Kind: owner.Kind, Namespace: s.source.Namespace, Name: owner.Name}
	replicas, known := c.owners[ref]
	if !known {
		replicas = c.newCounter()
		c.owners[ref] = replicas
	}
	s.counted = append(s.counted, replicas)
	s.replicas, s.softSpread = replicas, c.defaultSpread
}

func (c *Catalogue) constraints(s *Shape, sources []corev1.TopologySpreadConstraint) []spreadConstraint {
	var keys []string
	for _, source := range sources {
		keys = append(keys, source.TopologyKey)
	}
	var all []spreadConstraint
	for _, source := range sources {
		selector := spreadSelector(source, s.source.Labels)
		constraint := spreadConstraint{key: source.TopologyKey, topology: c.topology(source.TopologyKey), maxSkew: source.MaxSkew, minDomains: 1}
		constraint.scope = c.scope(s.rule, source, keys)
		if source.MinDomains != nil {
			constraint.minDomains = *source.MinDomains
		}
		if selector.Matches(s.source.Labels) {
			constraint.self = 1
		}
		if selector.Empty() {
			selector = labels.Nothing()
		}
		constraint.pods = c.podSet(podSelector{pods: selector, namespaces: []string{s.source.Namespace}}).counter
		all = append(all, constraint)
	}
	return all
}

func spreadSelector(source corev1.TopologySpreadConstraint, own state.Labels) labels.Selector {
	selector := compile(source.LabelSelector)
	values := labels.Set{}
	for _, key := range source.MatchLabelKeys {
		if value, set := own.Lookup(key); set {
			values[key] = value
		}
	}
	more, _ := labels.SelectorFromValidatedSet(values).Requirements()
	return selector.Add(more...)
}

func (c *Catalogue) scope(rule *nodeRule, source corev1.TopologySpreadConstraint, keys []string) *spreadScope {
	key := scopeKey{rule: rule, key: source.TopologyKey, allKeys: strings.Join(keys, " ")}
	key.honourAffinity = source.NodeAffinityPolicy == nil || *source.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
	key.honourTaints = source.NodeTaintsPolicy != nil && *source.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	if c.scopes[key] == nil {
		scope := &spreadScope{scopeKey: key, id: len(c.scopes)}
		for _, name := range keys {
			scope.topologies = append(scope.topologies, c.topology(name))
		}
		c.scopes[key] = scope
	}
	return c.scopes[key]
}

// spreadCount is how many pods each domain has for a constraint, and how many the emptiest has.
type spreadCount struct {
	*spreadConstraint
	*tally
	fewest int32
}

// countSpread leaves out terminating pods.
func (c *Cluster) countSpread(constraint *spreadConstraint) *tally {
	counts := c.tallies.take()
	for _, at := range c.counters[constraint.pods] {
		if at.live > 0 && c.inScope(constraint.scope, at.host) {
			counts.add(constraint.topology.of(at.host), at.live)
		}
	}
	return counts
}

func (c *Cluster) prepareSpread(q *query) {
	for i := range q.spread {
		count := spreadCount{spreadConstraint: &q.spread[i], tally: c.countSpread(&q.spread[i])}
		domains := c.domainsOf(count.spreadConstraint)
		if domains == len(count.domains) && domains >= int(count.minDomains) {
			count.fewest = count.least()
		}
		q.spreads = append(q.spreads, count)
	}
}

// domainCount is how many domains of a topology have a node in a scope.
type domainCount struct {
	scope    *spreadScope
	topology *partition
	nodes    []int32
	domains  int
}

func (d *domainCount) add(n *Node, sign int32) {
	if !d.scope.includes(n.host) || d.scope.leavesOut(n) {
		return
	}
	domain := d.topology.of(n.host)
	d.nodes = reaching(d.nodes, domain)
	before := d.nodes[domain]
	d.nodes[domain] += sign
	if before == 0 || d.nodes[domain] == 0 {
		d.domains += int(sign)
	}
}

func (c *Cluster) countInScopes(n *Node, sign int32) {
	for _, count := range c.scopesInUse {
		count.add(n, sign)
	}
}

func (c *Cluster) domainsOf(constraint *spreadConstraint) int {
	id := constraint.scope.id
	if c.scopeDomains[id] == nil {
		count := &domainCount{scope: constraint.scope, topology: constraint.topology}
		for n := range c.Nodes() {
			count.add(n, 1)
		}
		c.scopeDomains[id] = count
		c.scopesInUse = append(c.scopesInUse, count)
	}
	return c.scopeDomains[id].domains
}

func (q *query) filterSpread(host hostID) Cause {
	for _, count := range q.spreads {
		domain := count.topology.of(host)
		if domain == noDomain || count.get(domain)+count.self-count.fewest > count.maxSkew {
			return Cause{Kind: Spread, Key: count.key}
		}
	}
	return Cause{}
}
