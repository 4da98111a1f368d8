package schedule

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Node is a host in a cluster. A search fetches many from memory, so it is kept small.
type Node struct {
	Host *Host
	host hostID
	// searched is the last search that has looked at it.
	searched int32
	podSlots int32
	cordoned bool
	removed  bool
	capacity
	held *holdings
	// used is the sum of its pods' demands.
	used demand
	// salt stands for the node in draws, so that its name decides nothing.
	salt uint64
	pods []*Pod
}

// holdings is what a node's pods take besides CPU and memory.
type holdings struct {
	others  state.Resources
	ports   []state.HostPort
	volumes []*volume
}

// Pod is a pod that is bound, or is to be.
type Pod struct {
	Shape *Shape
	node  *Node
	// Salt stands for the pod in draws.
	Salt uint64
	// ID is for the caller's use.
	ID          int32
	terminating bool
}

// presence counts the pods of a counter on one node; live leaves out those that are terminating.
type presence struct {
	host       hostID
	pods, live int32
}

// Node is nil while the pod is not bound.
func (p *Pod) Node() *Node { return p.node }

// Pods lists the node's pods. The slice is valid until one is bound or unbound.
func (n *Node) Pods() []*Pod { return n.pods }

// Cordoned reports whether the node is unschedulable.
func (n *Node) Cordoned() bool { return n.cordoned }

// Bind puts a pod on a node, whether it fits or not.
func (c *Cluster) Bind(p *Pod, n *Node) {
	p.node = n
	n.pods = append(n.pods, p)
	c.account(p, 1)
}

// Unbind takes a pod off its node.
func (c *Cluster) Unbind(p *Pod) {
	p.node.pods = without(p.node.pods, p)
	c.account(p, -1)
	p.node = nil
}

// Terminate marks a bound pod as terminating. It keeps what it holds, but no longer counts for spread.
func (c *Cluster) Terminate(p *Pod) {
	if p.terminating {
		return
	}
	p.terminating = true
	for _, counted := range p.Shape.counted {
		c.adjust(counted, p.node.host, 0, -1)
	}
}

func (c *Cluster) account(p *Pod, sign int32) {
	n, s := p.node, p.Shape
	n.used.add(&s.demand, int64(sign))
	live := sign
	if p.terminating {
		live = 0
	}
	for _, counted := range s.counted {
		c.adjust(counted, n.host, sign, live)
	}
	if s.holds {
		c.accountHeld(s, n, sign)
	}
}

func (c *Cluster) accountHeld(s *Shape, n *Node, sign int32) {
	held := n.held
	held.others = sum(held.others, s.others, int64(sign))
	for _, port := range s.ports {
		if sign > 0 {
			held.ports = append(held.ports, port)
		} else {
			held.ports = without(held.ports, port)
		}
	}
	for _, v := range s.volumes {
		switch users := c.adjust(v.users, n.host, sign, 0); {
		case users == 0:
			held.volumes = without(held.volumes, v)
		case users == 1 && sign > 0:
			held.volumes = append(held.volumes, v)
		}
	}
}

func (d *demand) add(other *demand, sign int64) {
	d.cpu += sign * other.cpu
	d.memory += sign * other.memory
	d.scoredCPU += sign * other.scoredCPU
	d.scoredMemory += sign * other.scoredMemory
}

// sum changes neither of the lists.
func sum(total, more state.Resources, sign int64) state.Resources {
	for _, q := range more {
		total = total.With(q.Name, total.Get(q.Name)+sign*q.Milli)
	}
	return total
}

// adjust returns how many such pods the host then has.
func (c *Cluster) adjust(counted podCounter, host hostID, pods, live int32) int32 {
	all := c.counters[counted]
	i := len(all) - 1
	for i >= 0 && all[i].host != host {
		i--
	}
	if i < 0 {
		c.counters[counted] = append(all, presence{host, pods, live})
		return pods
	}
	all[i].pods += pods
	all[i].live += live
	left := all[i].pods
	if left == 0 {
		c.counters[counted] = slices.Delete(all, i, i+1)
	}
	return left
}
