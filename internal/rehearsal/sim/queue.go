package sim

import (
	"cmp"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
)

// placementWork is what placing a pod costs, in pods loaded.
const placementWork = 30

// queue is the scheduler's. A pod that fits nowhere is tried again only when something changes that could help it.
type queue struct {
	active, parked []*pod
	// round is scratch space.
	round []*pod
	// cleared is the filters that a change since the last round may have let a pod pass.
	cleared  schedule.Kinds
	newNodes bool
}

func (q *queue) nodesChanged() { q.newNodes = true }

func (q *queue) podsChanged() { q.cleared |= schedule.KindsOf(schedule.Spread, schedule.PodAffinity) }

func (q *queue) podLeft(n *schedule.Node) {
	q.cleared |= schedule.KindsOf(schedule.PodAffinity, schedule.PodAntiAffinity, schedule.VolumeInUse)
	if !n.Cordoned() {
		q.cleared |= schedule.KindsOf(schedule.Resources, schedule.HostPort, schedule.VolumeLimit)
	}
}

// takeRound lists the pods to try, the highest priority first. The list is valid until the next is taken.
func (q *queue) takeRound() []*pod {
	var woken []*pod
	if q.newNodes || q.cleared != 0 {
		q.parked = slices.DeleteFunc(q.parked, func(p *pod) bool {
			hopeful := q.newNodes || p.failed&q.cleared != 0
			if hopeful && p.phase == pending {
				p.scalerAsked = p.scalerAsked && !q.newNodes
				woken = append(woken, p)
			}
			return hopeful
		})
	}
	q.cleared, q.newNodes = 0, false
	q.active, q.round = slices.Insert(q.active, 0, woken...), q.round[:0]
	// There are many pods and few priorities, so this is quicker than a sort.
	for len(q.active) > 0 {
		highest := slices.MaxFunc(q.active, func(a, b *pod) int { return cmp.Compare(a.Shape.Priority(), b.Shape.Priority()) }).Shape.Priority()
		q.active = slices.DeleteFunc(q.active, func(p *pod) bool {
			if p.Shape.Priority() == highest {
				q.round = append(q.round, p)
			}
			return p.Shape.Priority() == highest
		})
	}
	return q.round
}

func (w *World) enqueue(p *pod) {
	switch name := p.class.workload.nodeName; {
	case p.Shape == nil:
		w.start(p)
	case name == "":
		w.queue.active = append(w.queue.active, p)
	case w.cluster.Node(name) == nil:
		w.homeless = append(w.homeless, p)
	default:
		w.bind(p, w.cluster.Node(name))
	}
}

func (w *World) chance(p *pod) schedule.Chance {
	return schedule.Chance{Draw: w.choices.Draw(choice.Placement, p.subject()), Noise: w.choices.Noise}
}

func (w *World) placePending() {
	for round := w.queue.takeRound(); len(round) > 0; round = w.queue.takeRound() {
		// Replicas fail alike, until some pod is placed.
		hopeless := map[*schedule.Shape]schedule.Kinds{}
		for p := range preloaded(w, round, itself) {
			failed, known := hopeless[p.Shape]
			if !known && w.place(p) {
				clear(hopeless)
				continue
			}
			if known {
				p.failed = failed
				w.noteFitting(p, 0)
			}
			hopeless[p.Shape] = p.failed
			w.queue.parked = append(w.queue.parked, p)
		}
	}
	if w.choices.Autoscaler {
		w.scaleUp()
	}
}

func (w *World) place(p *pod) bool {
	w.work += placementWork
	chance := w.chance(p)
	placement := w.cluster.Choose(&p.Pod, chance)
	p.failed = placement.Failed
	w.noteFitting(p, placement.Fitting)
	switch {
	case placement.Node != nil:
		w.bind(p, placement.Node)
	case Unmodelled(p.class.source):
		w.start(p)
	default:
		return w.preempt(p, chance)
	}
	return true
}

func (w *World) bind(p *pod, n *schedule.Node) {
	w.cluster.Bind(&p.Pod, n)
	w.queue.podsChanged()
	w.start(p)
}

// preempt binds the pod at once, which keeps its place as a nomination does. Its victims are deleted whatever their budgets say.
func (w *World) preempt(p *pod, chance schedule.Chance) bool {
	preemption := w.cluster.Preempt(&p.Pod, chance, w.protected)
	if preemption == nil {
		return false
	}
	for _, bound := range preemption.Victims {
		victim := w.pods[bound.ID]
		if victim.phase < terminating {
			victim.turn = p.turn
		}
		w.terminate(victim)
		w.victims[p] = append(w.victims[p], victim)
	}
	w.bind(p, preemption.Node)
	return true
}

func (w *World) protected(pods []*schedule.Pod) []*schedule.Pod {
	var guarded []*schedule.Pod
	taken := map[*budgetState]int{}
	for _, bound := range pods {
		b := w.budgetOf(w.pods[bound.ID])
		if b == nil {
			continue
		}
		taken[b]++
		if b.allowed() < taken[b] {
			guarded = append(guarded, bound)
		}
	}
	return guarded
}
