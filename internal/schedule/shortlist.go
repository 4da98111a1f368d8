package schedule

import (
	"cmp"
	"slices"
)

// As in the scheduler, a large cluster is searched only until enough nodes fit. The scheduler takes a large sample
// at random, and then mostly picks one of its emptiest nodes. A small sample that leans towards those picks alike.
const (
	wholeSearchNodes = 100
	wholeSearchList  = 48
	sampleNodes      = 8
	// sampleRounds is how many samples may fail before the whole list is searched.
	sampleRounds = 4
	// sortAfter is how many searches for each node a list is left in its order.
	sortAfter = 4
)

// shortlist is the nodes of a cluster that suit one rule. The emptiest, and the newest, are last.
type shortlist struct {
	rule  *nodeRule
	nodes []*Node
	// searchesLeft counts down to the next sort.
	searchesLeft int
}

func (l *shortlist) suits(n *Node) bool { return l.rule.suits(n.host) }

func (c *Cluster) shortlistOf(rule *nodeRule) *shortlist {
	if c.shortlists[rule.id] == nil {
		list := &shortlist{rule: rule}
		for n := range c.Nodes() {
			if list.suits(n) {
				list.nodes = append(list.nodes, n)
			}
		}
		c.shortlists[rule.id] = list
		c.listsInUse = append(c.listsInUse, list)
	}
	return c.shortlists[rule.id]
}

func (c *Cluster) enlist(n *Node) {
	for _, list := range c.listsInUse {
		if list.suits(n) {
			list.nodes = append(list.nodes, n)
		}
	}
}

func (c *Cluster) delist(n *Node) {
	for _, list := range c.listsInUse {
		if list.suits(n) {
			list.nodes = without(list.nodes, n)
		}
	}
}

// rank has all that a sort asks of a node, so that it does not fetch the node again.
type rank struct {
	emptiness float64
	salt      uint64
	node      *Node
}

func (c *Cluster) keepSorted(l *shortlist) {
	l.searchesLeft--
	if l.searchesLeft > 0 {
		return
	}
	l.searchesLeft = sortAfter * len(l.nodes)
	byEmptiness := c.ranks[:0]
	for _, n := range l.nodes {
		emptiness := -1.0
		if !n.cordoned {
			emptiness = n.scoreResources(&demand{})
		}
		byEmptiness = append(byEmptiness, rank{emptiness, n.salt, n})
	}
	slices.SortFunc(byEmptiness, func(a, b rank) int {
		switch {
		case a.emptiness < b.emptiness:
			return -1
		case a.emptiness > b.emptiness:
			return 1
		default:
			return cmp.Compare(a.salt, b.salt)
		}
	})
	for i := range byEmptiness {
		l.nodes[i] = byEmptiness[i].node
	}
	c.ranks = byEmptiness
}

func (c *Cluster) searchesAll(nodes int) bool {
	return c.nodeCount <= wholeSearchNodes || nodes <= wholeSearchList || c.catalogue.setting.WholeSearch
}

// feasible lists nodes that the pod fits, and the filters that the others which it has looked at have failed.
func (c *Cluster) feasible(s *Shape, draw uint64) ([]candidate, Kinds) {
	list, q := c.shortlistOf(s.rule), c.prepare(s)
	c.candidates, c.failed = c.candidates[:0], 0
	c.search++
	if c.searchesAll(len(list.nodes)) {
		for _, n := range list.nodes {
			c.consider(q, n)
		}
		return c.candidates, c.failed
	}
	if known := c.standingImpasse(q); known != nil {
		return nil, known.failed
	}
	c.keepSorted(list)
	for round := uint64(0); round < sampleRounds && len(c.candidates) < sampleNodes; round++ {
		c.sample(q, list.nodes, draw+round)
	}
	for i := len(list.nodes) - 1; i >= 0 && len(c.candidates) < sampleNodes; i-- {
		c.consider(q, list.nodes[i])
	}
	if len(c.candidates) == 0 {
		c.noteImpasse(q, list)
	}
	return c.candidates, c.failed
}

// sample looks at the last node, at one of the two before it, at one of the four before those, and so on.
func (c *Cluster) sample(q *query, nodes []*Node, draw uint64) {
	picked := make([]*Node, 0, 16)
	for stretch := uint64(1); len(nodes) > 0; stretch *= 2 {
		size := min(int(stretch), len(nodes))
		first := len(nodes) - size
		picked = append(picked, nodes[first+int(fraction(draw, stretch)*float64(size))])
		nodes = nodes[:first]
	}
	for _, n := range picked {
		c.preloaded += n.preload()
	}
	for _, n := range picked {
		c.consider(q, n)
	}
}

func (c *Cluster) consider(q *query, n *Node) {
	if n.searched == c.search {
		return
	}
	n.searched = c.search
	if kind := c.filterSuited(q, n).Kind; kind != Fits {
		c.failed |= 1 << kind
		return
	}
	c.candidates = append(c.candidates, candidate{node: n})
}
