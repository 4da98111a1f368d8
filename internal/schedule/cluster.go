package schedule

import (
	"iter"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Cluster is nodes and the pods that are bound to them.
type Cluster struct {
	catalogue *Catalogue
	nodeCount int
	// byName and byHost go by the catalogue's numbers.
	byName, byHost []*Node
	// counters lists, for each, the nodes that have such pods, in the order in which they got them.
	counters [][]presence
	// shortlists is by rule, and scopeDomains by scope. Each is nil until it is needed, and from then on is kept up to date.
	shortlists   []*shortlist
	listsInUse   []*shortlist
	scopeDomains []*domainCount
	scopesInUse  []*domainCount
	// opened lists the nodes in the order in which they were added, also those that have been removed since.
	opened   []*Node
	impasses map[*Shape]*impasse

	// These are storage for nodes to come.
	unusedNodes []*Node
	unusedLists [][]*Pod

	// These are scratch space.
	tallies  tallies
	byDomain []int32
	// weights has a spread's, by the number of its domains.
	weights    []float64
	query      query
	candidates []candidate
	ranks      []rank
	failed     Kinds
	search     int32
	preloading []podCounter
	// preloaded is only there so that the compiler keeps the reads.
	preloaded int64
}

// EmptyCluster has no nodes.
func (c *Catalogue) EmptyCluster() *Cluster {
	return &Cluster{
		catalogue: c, opened: make([]*Node, 0, len(c.names)), byName: make([]*Node, len(c.names)), byHost: make([]*Node, c.hostCount),
		counters: make([][]presence, c.counterCount), shortlists: make([]*shortlist, len(c.rules)), scopeDomains: make([]*domainCount, len(c.scopes)),
		impasses: map[*Shape]*impasse{},
	}
}

// Reset empties the cluster, and keeps its storage. Its nodes must not be used again.
func (c *Cluster) Reset() {
	for n := range c.Nodes() {
		c.unusedLists = append(c.unusedLists, n.pods[:0])
	}
	for _, n := range slices.Backward(c.opened) {
		c.unusedNodes = append(c.unusedNodes, n)
	}
	for i, presences := range c.counters {
		c.counters[i] = presences[:0]
	}
	c.opened, c.listsInUse, c.scopesInUse = c.opened[:0], nil, nil
	c.nodeCount, c.search = 0, 0
	clear(c.byName)
	clear(c.byHost)
	clear(c.shortlists)
	clear(c.scopeDomains)
	clear(c.impasses)
}

// NewCluster has the state's nodes, and the pods that are bound to them.
func NewCluster(st *state.State) *Cluster {
	var shapes []*state.PodShape
	for _, pod := range st.Pods {
		shapes = append(shapes, pod.PodShape)
	}
	setting := NewSetting(st)
	catalogue := NewCatalogue(setting, shapes)
	c := catalogue.EmptyCluster()
	var salt uint64
	for _, n := range st.Nodes {
		salt++
		added := c.Add(catalogue.NewHost(setting.Machine(n)), salt)
		if n.Unschedulable {
			c.Cordon(added)
		}
	}
	for _, source := range st.Pods {
		n := c.Node(source.Node)
		if n == nil || source.Spec == nil || source.Finished() {
			continue
		}
		pod := c.NewPod(source.PodShape)
		salt++
		pod.Salt = salt
		c.Bind(pod, n)
		if source.Deletion != nil {
			c.Terminate(pod)
		}
	}
	return c
}

// NewPod takes the shape of one of the state's pods.
func (c *Cluster) NewPod(shape *state.PodShape) *Pod { return &Pod{Shape: c.catalogue.Shape(shape)} }

// Node is nil for a name that is not in the cluster.
func (c *Cluster) Node(name string) *Node {
	id, known := c.catalogue.names[name]
	if !known || id >= len(c.byName) {
		return nil
	}
	return c.byName[id]
}

// Nodes yields them all.
func (c *Cluster) Nodes() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, n := range c.opened {
			if !n.removed && !yield(n) {
				return
			}
		}
	}
}

// Add adds an empty node. A host is in the cluster only once at a time.
func (c *Cluster) Add(host *Host, salt uint64) *Node {
	n := takeLast(&c.unusedNodes)
	if n == nil {
		n = &Node{held: &holdings{}}
	}
	*n = Node{Host: host, host: host.id, podSlots: host.podSlots, capacity: host.capacity, salt: salt, pods: takeLast(&c.unusedLists), held: n.held}
	*n.held = holdings{ports: n.held.ports[:0], volumes: n.held.volumes[:0]}
	if load := host.Load; load != nil {
		n.used, n.held.others, n.held.ports = load.demand, load.others, append(n.held.ports, load.ports...)
	}
	c.nodeCount++
	c.byName = reaching(c.byName, host.nameID)
	c.byName[host.nameID] = n
	c.byHost = reaching(c.byHost, int(host.id))
	c.byHost[host.id] = n
	c.opened = append(c.opened, n)
	c.enlist(n)
	c.countInScopes(n, 1)
	return n
}

// takeLast is zero for an empty list.
func takeLast[T any](list *[]T) (last T) {
	if count := len(*list); count > 0 {
		last, *list = (*list)[count-1], (*list)[:count-1]
	}
	return last
}

// Remove takes a node out, and unbinds the pods that it still has.
func (c *Cluster) Remove(n *Node) {
	for len(n.pods) > 0 {
		c.Unbind(n.pods[len(n.pods)-1])
	}
	c.unusedLists = append(c.unusedLists, n.pods)
	n.pods, n.removed = nil, true
	c.nodeCount--
	c.byName[n.Host.nameID], c.byHost[n.host] = nil, nil
	c.delist(n)
	c.countInScopes(n, -1)
}

// Cordon makes a node unschedulable.
func (c *Cluster) Cordon(n *Node) {
	if n.cordoned {
		return
	}
	c.countInScopes(n, -1)
	n.cordoned = true
	c.countInScopes(n, 1)
}

// without removes one element that equals unwanted, and keeps the order.
func without[T comparable](all []T, unwanted T) []T {
	i := slices.Index(all, unwanted)
	return slices.Delete(all, i, i+1)
}
