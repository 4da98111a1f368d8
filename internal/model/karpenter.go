package model

import (
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// disruptionTaint is what Karpenter sets in place of a cordon, under its present name or the older one.
func (n *Node) disruptionTaint() (state.Taint, bool) {
	if taint, found := n.Taint("karpenter.sh/disrupted"); found {
		return taint, true
	}
	return n.Taint("karpenter.sh/disruption")
}

func (n *Node) deletedByKarpenter() bool { return !n.Deleted.IsZero() && n.ofKarpenter }

// RemovedByKarpenter reports whether Karpenter has begun to take the node away.
func (n *Node) RemovedByKarpenter() bool {
	_, tainted := n.disruptionTaint()
	return tainted || n.deletedByKarpenter()
}

// Hold is the annotations that keep Karpenter from replacing a node.
type Hold struct {
	Pods []*state.Pod
	// OnNode is set when the node has the annotation itself.
	OnNode bool
}

// Holds reports whether there is any.
func (h Hold) Holds() bool { return h.OnNode || len(h.Pods) > 0 }

func (m *Model) indexHolds() {
	annotated := func(g *PodGroup) bool { return g.DoNotDisrupt != "" || g.DoNotEvict }
	for _, pod := range PodsOf(m.Rare("pods that Karpenter spares").Groups(annotated)) {
		if n := m.nodes[pod.Node]; n != nil && m.protected(pod) {
			n.Hold.Pods = append(n.Hold.Pods, pod)
		}
	}
	for _, n := range m.Nodes {
		n.Hold.OnNode = n.DoNotDisrupt
		if !n.ofKarpenter && !n.RemovedByKarpenter() {
			n.Hold = Hold{} // Nothing else reads these annotations.
		}
	}
}

// protected follows Karpenter: a duration protects a pod until it is that old, and any other value but "true" does nothing.
func (m *Model) protected(pod *state.Pod) bool {
	if !pod.Active() || pod.Mirror {
		return false
	}
	if pod.DoNotEvict || pod.DoNotDisrupt == "true" {
		return true
	}
	period, err := time.ParseDuration(pod.DoNotDisrupt)
	return err == nil && !m.Reached(pod.Created.Add(period))
}
