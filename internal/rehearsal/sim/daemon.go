package sim

import (
	"cmp"
	"iter"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Daemons is the DaemonSets that may put a pod on a new node.
type Daemons struct{ classes []*podClass }

// addDaemonSets takes each whose template is known, whether or not it has a pod today.
func (c *classifier) addDaemonSets() {
	sets := c.Model.Workloads(func(w *state.Workload) bool { return w.Kind == state.KindDaemonSet })
	slices.SortFunc(sets, func(a, b *state.Workload) int { return a.Ref().Compare(b.Ref()) })
	for _, set := range sets {
		next, refusals := c.NewPod(set)
		if next == nil {
			continue
		}
		own := c.workloadsByRef[set.Ref()]
		if own == nil {
			own = &workload{Ref: set.Ref(), id: nextID(c.workloads)}
			c.workloads = append(c.workloads, own)
		}
		own.templated = true
		var guard *budget
		prior := prerequisites{refusals: refusals}
		if i := slices.IndexFunc(c.classes, func(running *podClass) bool { return running.workload == own }); i >= 0 {
			guard, prior.provides = c.classes[i].budget, c.classes[i].provides
		}
		class := c.newClass(next, own, guard, prior)
		class.comeback = withItsNode
		c.classes = append(c.classes, class)
		c.daemons = append(c.daemons, class)
	}
	slices.SortStableFunc(c.daemons, func(a, b *podClass) int { return cmp.Compare(b.source.Spec.Priority, a.source.Spec.Priority) })
}

// DaemonsOf is for a new node like these. Without its template, a DaemonSet counts if it runs on most of them: its pods do not show their node affinity.
func (in *Input) DaemonsOf(nodes []*model.Node) Daemons {
	among := make(map[string]bool, len(nodes))
	for _, n := range nodes {
		among[n.Name] = true
	}
	var found Daemons
	seen := map[*workload]int{}
	for _, p := range in.untemplated {
		class := p.class
		if !among[p.Node] {
			continue
		}
		seen[class.workload]++
		if seen[class.workload] == len(nodes)/2+1 {
			found.classes = append(found.classes, class)
		}
	}
	found.classes = append(found.classes, in.daemons...)
	return found
}

// daemonsFor yields the DaemonSets' pods that an empty node gets, each of which the caller binds. They tolerate a node that is not Ready yet,
// so they get there first. One that runs today is taken to get a full quota's next room, for which its controller is the freshest to ask.
func (w *World) daemonsFor(m Machine, n *schedule.Node) iter.Seq[*podClass] {
	return func(yield func(*podClass) bool) {
		for _, class := range m.Daemons.classes {
			shutOut := class.workload.active == 0 && slices.ContainsFunc(class.draws, w.exceeds)
			if class.refusals != nil || !class.shape.Suits(m.Host) || shutOut {
				continue
			}
			if w.cluster.Filter(&schedule.Pod{Shape: class.shape}, n).Kind == schedule.Fits && !yield(class) {
				return
			}
		}
	}
}
