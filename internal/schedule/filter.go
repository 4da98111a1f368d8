package schedule

import (
	"cmp"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// query is what the filters need to know of the whole cluster for one pod. It is valid until the next is prepared.
type query struct {
	*Shape
	spreads             []spreadCount
	attracted, repelled []termCount
	// firstOfItsKind is set when no pod meets the required affinity yet, and this one would.
	firstOfItsKind bool
}

func (c *Cluster) prepare(s *Shape) *query {
	c.tallies.release()
	q := &c.query
	*q = query{Shape: s, spreads: q.spreads[:0], attracted: q.attracted[:0], repelled: q.repelled[:0]}
	c.prepareSpread(q)
	if s.affine {
		c.prepareAffinity(q)
	}
	return q
}

// Filter says whether a pod that is not bound fits a node. It changes nothing.
func (c *Cluster) Filter(p *Pod, n *Node) Cause { return c.filter(c.prepare(p.Shape), n) }

func (c *Cluster) filter(q *query, n *Node) Cause {
	if q.rule.barredByCordon(n) {
		return Cause{Kind: Cordoned}
	}
	suits := q.rule.on(n.host)
	if suits.taint != 0 {
		taint := &n.Host.Taints[suits.taint-1]
		return Cause{Kind: Taint, Key: taint.Key, Detail: taint.Value}
	}
	if !suits.selected {
		return Cause{Kind: NodeAffinity, Detail: q.rule.text}
	}
	return c.filterSuited(q, n)
}

// filterSuited takes a node that the pod selects and tolerates.
func (c *Cluster) filterSuited(q *query, n *Node) Cause {
	if q.rule.barredByCordon(n) {
		return Cause{Kind: Cordoned}
	}
	if q.holds {
		if cause := c.filterHeld(q.Shape, n); cause.Kind != Fits {
			return cause
		}
	} else if resource := n.lacks(&q.demand); resource != "" {
		return Cause{Kind: Resources, Key: resource}
	}
	if len(q.spreads) > 0 {
		if cause := q.filterSpread(n.host); cause.Kind != Fits {
			return cause
		}
	}
	if len(q.attracted)+len(q.repelled) > 0 {
		return q.filterAffinity(n.host)
	}
	return Cause{}
}

// filterHeld is for a pod that takes more of a node than CPU and memory.
func (c *Cluster) filterHeld(s *Shape, n *Node) Cause {
	for _, port := range s.ports {
		if n.portTaken(port) {
			return Cause{Kind: HostPort, Port: port.Port, Detail: port.Protocol}
		}
	}
	if resource := cmp.Or(n.lacks(&s.demand), n.lacksOther(s.others)); resource != "" {
		return Cause{Kind: Resources, Key: resource}
	}
	if s.mounts() {
		return c.filterVolumes(s, n)
	}
	return Cause{}
}

func (n *Node) portTaken(wanted state.HostPort) bool {
	for _, taken := range n.held.ports {
		sameAddress := taken.IP == wanted.IP || taken.IP == "" || wanted.IP == ""
		if taken.Port == wanted.Port && taken.Protocol == wanted.Protocol && sameAddress {
			return true
		}
	}
	return false
}

// lacks names a resource that the node has too little of. A request of zero always fits.
func (n *Node) lacks(d *demand) string {
	switch {
	case len(n.pods) >= int(n.podSlots):
		return state.ResourcePods
	case d.cpu > 0 && d.cpu > n.cpu-n.used.cpu:
		return state.ResourceCPU
	case d.memory > 0 && d.memory > n.memory-n.used.memory:
		return state.ResourceMemory
	default:
		return ""
	}
}

func (n *Node) lacksOther(requests state.Resources) string {
	for _, q := range requests {
		if has := n.Host.Allocatable; len(has) > 0 && q.Milli > has.Get(q.Name)-n.held.others.Get(q.Name) {
			return q.Name
		}
	}
	return ""
}
