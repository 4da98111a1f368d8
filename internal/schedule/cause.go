package schedule

import (
	"cmp"
	"slices"
)

// Kind is a filter that a node can fail. They are in the order in which the scheduler tries them.
type Kind uint8

// The kinds, with what a Cause's Key and Detail hold.
const (
	Fits Kind = iota
	Cordoned
	Taint           // The taint's key and value.
	NodeAffinity    // Detail is the selection.
	HostPort        // Detail is the protocol, and Port the number.
	Resources       // The resource.
	ClaimDeleted    // The claim.
	ClaimGone       // The claim.
	VolumeInUse     // The claim.
	VolumeLimit     // The driver.
	VolumeZone      // The claim, and where its volume is.
	Spread          // The topology key.
	PodAffinity     // The topology key, and the selector.
	PodAntiAffinity // The topology key, and the selector.
)

// Cause is why a pod does not fit a node. The zero value means that it does.
type Cause struct {
	Kind        Kind
	Port        int32
	Key, Detail string
}

// Kinds is a set of them.
type Kinds uint16

// KindsOf makes a set.
func KindsOf(kinds ...Kind) Kinds {
	var set Kinds
	for _, kind := range kinds {
		set |= 1 << kind
	}
	return set
}

// Rejection is a cause with the number of nodes that have it.
type Rejection struct {
	Cause
	Nodes int
}

// Explain counts why the nodes do not take a pod. Those that it came closest to fitting are first.
func (c *Cluster) Explain(p *Pod) []Rejection {
	q := c.prepare(p.Shape)
	counts := map[Cause]int{}
	// The taint or cordon of a node that the pod does not ask for says nothing.
	unasked := 0
	for n := range c.Nodes() {
		if q.rule.on(n.host).selected {
			counts[c.filter(q, n)]++
		} else {
			unasked++
		}
	}
	if unasked > 0 {
		counts[Cause{Kind: NodeAffinity, Detail: q.rule.text}] += unasked
	}
	var all []Rejection
	for cause, nodes := range counts {
		all = append(all, Rejection{cause, nodes})
	}
	slices.SortFunc(all, func(a, b Rejection) int {
		return cmp.Or(b.closeness()-a.closeness(), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Port, b.Port))
	})
	return all
}

func (c Cause) closeness() int {
	if c.Kind == NodeAffinity {
		return 0
	}
	return int(c.Kind)
}
