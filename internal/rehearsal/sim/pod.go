package sim

import (
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// phase is how far a pod is in its life.
type phase int8

const (
	// uncreated is a replacement that its owner has not created, or cannot.
	uncreated phase = iota
	pending
	starting
	ready
	terminating
	gone
)

type pod struct {
	schedule.Pod
	class *podClass
	// initial is the state's pod that this one is, or replaces. It is nil for a pod that the simulation has added.
	initial *initialPod
	// drain is set while one waits for it to go.
	drain *Drain
	// availableAt is when it stops holding back its StatefulSet's later pods. Those that are Ready today hold back none.
	availableAt time.Duration
	// turn is the one that took this pod or, for a replacement, its predecessor.
	turn Turn
	// failed is the filters that kept it off the nodes when it was last tried.
	failed schedule.Kinds
	phase  phase
	// generation counts its predecessors, up to two.
	generation int8
	broken     bool
	// failures counts those of its index in a Job, and givenUp is set once they are too many.
	failures int16
	givenUp  bool
	// scalerAsked is set once the autoscaler has looked at it.
	scalerAsked bool
	// raced is set once it has waited for a quota beside another workload's pod.
	raced bool
}

func (p *pod) subject() choice.Subject { return choice.Subject(p.Salt) }

// name is empty for a pod whose name its owner makes up.
func (p *pod) name() string { return p.nameAt(p.generation) }

func (p *pod) nameAt(generation int8) string {
	keepsName := p.class.workload.Kind == state.KindStatefulSet
	if p.initial == nil || generation > 0 && !keepsName {
		return ""
	}
	return p.initial.Name
}

// newPod takes the storage of an earlier world's pod, where there is one.
func (w *World) newPod(class *podClass, initial *initialPod, subject choice.Subject) *pod {
	id := nextID(w.pods)
	w.pods = slices.Grow(w.pods, 1)[:id+1]
	if w.pods[id] == nil {
		w.pods[id] = new(pod)
	}
	p := w.pods[id]
	*p = pod{Pod: schedule.Pod{Shape: class.shape, Salt: uint64(subject), ID: id}, class: class, initial: initial}
	if initial != nil && class.workload.ordered {
		w.workloadStates[class.workloadID].members[initial.slot] = p
	}
	return p
}

// resume takes up a pod of the state where it is in its life.
func (w *World) resume(p *pod) {
	source := p.initial
	switch {
	case source.settled:
		w.becomeReady(p)
		return
	case source.Deletion != nil:
		w.markTerminating(p)
		w.stopInTime(p)
		return
	case source.Node == "" && p.Shape != nil && p.class.comeback != withItsNode:
		w.resumePending(p)
	default:
		w.start(p)
	}
	if !source.broken {
		w.unsettled = append(w.unsettled, p)
	}
}

func (w *World) resumePending(p *pod) {
	p.phase = pending
	// If it has waited long although it fits, something that is not modelled keeps it back.
	p.broken = p.broken && w.cluster.Choose(&p.Pod, w.chance(p)).Node != nil
	if !p.broken {
		w.enqueue(p)
	}
}

// terminate begins a pod's end.
func (w *World) terminate(p *pod) {
	if p.phase >= terminating {
		return
	}
	if p.phase == ready {
		w.loseReady(p)
	}
	w.markTerminating(p)
	if p.Node() != nil {
		w.stopInTime(p)
	}
	w.countFailure(p)
	if p.class.comeback == atOnce || p.class.comeback == never {
		w.replace(p)
	}
}

func (w *World) markTerminating(p *pod) {
	p.phase = terminating
	if b := w.budgetOf(p); b != nil {
		b.leaving++
	}
	if p.Node() != nil {
		w.cluster.Terminate(&p.Pod)
		w.queue.podsChanged()
	}
}

func (w *World) stopInTime(p *pod) {
	grace := p.class.grace()
	if p.drain != nil {
		p.drain.lastMoved = w.now
		grace = p.drain.limitGrace(grace)
	}
	w.after(w.choices.Time(choice.StopTime, p.subject(), choice.Range{Max: grace}), event{kind: podGone, pod: p})
}

// remove ends a terminating pod.
func (w *World) remove(p *pod) {
	if p.phase == gone {
		return
	}
	p.phase = gone
	if b := w.budgetOf(p); b != nil {
		b.leaving--
	}
	if n := p.Node(); n != nil {
		w.cluster.Unbind(&p.Pod)
		w.queue.podLeft(n)
	}
	if p.drain != nil {
		p.drain.left--
		p.drain.lastMoved = w.now
	}
	w.charge(p.class, -1)
	if p.class.comeback == afterItIsGone {
		w.replace(p)
	}
	if len(p.class.draws) > 0 {
		w.offerQuota()
	}
	w.retry(&w.attaching, w.start)
}

func (w *World) replace(old *pod) {
	if w.workloadStates[old.class.workloadID].job.failed {
		return
	}
	p := w.newPod(old.class.next, old.initial, old.subject().Child(0))
	p.turn, p.broken, p.failures, p.givenUp = old.turn, old.broken, old.failures, old.givenUp
	p.generation = min(old.generation+1, 2)
	if !p.broken {
		w.unsettled = append(w.unsettled, p)
	}
	switch {
	case p.class.comeback == never, p.givenUp:
	case w.waitsFor(p) != nil:
		w.awaitAvailable(p)
	case old.phase == gone && len(old.class.draws) > 0 && w.rivalsForQuota(p.class):
		// The room that its predecessor has left is not kept for it.
		w.waitForQuota(p)
	default:
		w.create(p)
	}
}

func (w *World) create(p *pod) {
	switch {
	case p.phase != uncreated, p.class.refusals != nil:
	case w.down(p, Operator, Gate) != nil:
		w.unserved = append(w.unserved, p)
		w.noteFitting(p, 0)
	case slices.ContainsFunc(p.class.draws, w.exceeds):
		w.waitForQuota(p)
	default:
		if injector := w.down(p, Injector); injector != nil && p.turn != 0 {
			w.skips = append(w.skips, Skip{*injector, p.class.workload.Ref, p.turn})
		}
		w.charge(p.class, 1)
		p.phase = pending
		w.enqueue(p)
	}
}

// start runs a pod that has its node, as soon as that has its disks and the preempted pods have gone.
func (w *World) start(p *pod) {
	p.phase = starting
	if p.broken || w.cannotPull(p) {
		return
	}
	took := w.choices.Time(choice.StartTime, p.subject(), p.class.workload.start.Range)
	if p.Node() != nil {
		stays := func(victim *pod) bool { return victim.phase != gone }
		if _, held := w.cluster.DiskElsewhere(&p.Pod); held || slices.ContainsFunc(w.victims[p], stays) {
			w.attaching = append(w.attaching, p)
			return
		}
		if p.Shape.HasDisk() {
			took += w.choices.Time(choice.DiskTime, p.subject(), w.in.Timing.DiskMove)
		}
	}
	w.after(max(time.Second, took), event{kind: podReady, pod: p})
}

func (w *World) becomeReady(p *pod) {
	p.phase = ready
	s := &w.workloadStates[p.class.workloadID]
	s.gainReady(w.now)
	w.gainBackend(p)
	if b := w.budgetOf(p); b != nil {
		w.gainHealthy(b, p)
	}
	w.createNext(s)
}

func (w *World) loseReady(p *pod) {
	if b := w.budgetOf(p); b != nil {
		b.healthy--
	}
	s := &w.workloadStates[p.class.workloadID]
	s.ready--
	w.loseBackend(p)
	w.noteMinority(s, p)
	if s.ready == 0 {
		w.beginDowntime(s, p)
	}
}
