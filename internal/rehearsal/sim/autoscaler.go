package sim

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// NodeGroup is nodes that the autoscaler can add, for pods that fit nowhere. It never removes one.
type NodeGroup struct {
	// Room is how many it may add.
	Room, Zones int
	// Machine is the one of that number, counted from one, in the zone of that index.
	Machine func(number, zone int) Machine
}

type nodeGroupState struct {
	NodeGroup
	added int
}

// scaleUp packs the waiting pods onto imagined nodes, and orders those that get one.
func (w *World) scaleUp() {
	waiting := state.Filter(w.queue.parked, func(p *pod) bool { return p.phase == pending && !p.scalerAsked })
	var imagined []*schedule.Node
	for _, p := range waiting {
		p.scalerAsked = true
		i := slices.IndexFunc(imagined, func(n *schedule.Node) bool { return w.cluster.Filter(&p.Pod, n).Kind == schedule.Fits })
		if i >= 0 {
			w.cluster.Bind(&p.Pod, imagined[i])
			continue
		}
		if n := w.orderFor(p); n != nil {
			w.cluster.Bind(&p.Pod, n)
			imagined = append(imagined, n)
		}
	}
	for _, n := range imagined {
		w.cluster.Remove(n)
	}
}

func (w *World) orderFor(p *pod) *schedule.Node {
	for i := range w.groups {
		group := &w.groups[i]
		if group.added >= group.Room {
			continue
		}
		for zone := range group.Zones {
			m := group.Machine(group.added+1, zone)
			if n := w.imagine(m, p); n != nil {
				group.added++
				w.JoinAfter(w.choices.Time(choice.NodeTime, m.Subject, w.in.Timing.NewNode), m)
				return n
			}
		}
	}
	return nil
}

// imagine adds the machine if the pod would fit it beside the DaemonSets' pods.
func (w *World) imagine(m Machine, p *pod) *schedule.Node {
	if !p.Shape.Suits(m.Host) {
		return nil
	}
	w.work += placementWork
	n := w.cluster.Add(m.Host, uint64(m.Subject))
	for class := range w.daemonsFor(m, n) {
		w.cluster.Bind(&schedule.Pod{Shape: class.shape}, n)
	}
	if w.cluster.Filter(&p.Pod, n).Kind == schedule.Fits {
		return n
	}
	w.cluster.Remove(n)
	return nil
}
