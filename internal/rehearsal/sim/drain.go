package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// DrainSettings is how the caller drains.
type DrainSettings struct {
	// Timeout is zero for a drain that waits for ever. The caller watches it.
	Timeout time.Duration
	// Forced drains ignore budgets.
	Forced bool
}

// Target is a node to drain.
type Target struct {
	Node string
	Turn Turn
}

// Drain is that of some nodes at once.
type Drain struct {
	DrainSettings
	world            *World
	began, lastMoved time.Duration
	pods             []*pod
	// left counts those that are not gone.
	left int
	// refusers has the ids of the budgets that have refused one of the pods.
	refusers []int32
}

// Drain cordons the nodes, and begins to evict. It lists the pods once, as kubectl does: one that lands on a node later is not evicted.
func (w *World) Drain(targets []Target, settings DrainSettings) *Drain {
	d := &Drain{DrainSettings: settings, world: w, began: w.now, lastMoved: w.now}
	listed := w.listed[:0]
	for _, target := range targets {
		w.Cordon(target.Node)
		for _, bound := range w.cluster.Node(target.Node).Pods() {
			if p := w.pods[bound.ID]; p.class.comeback != withItsNode {
				p.turn, p.drain = target.Turn, d
				listed = append(listed, p)
			}
		}
	}
	w.listed, d.pods, d.left = listed, slices.Clone(listed), len(listed)
	w.sortEvictions(d.pods)
	for p := range preloaded(w, d.pods, itself) {
		w.evict(p)
		if p.phase < terminating {
			d.refusers = append(d.refusers, p.class.budgetID)
		}
	}
	slices.Sort(d.refusers)
	d.refusers = slices.Compact(d.refusers)
	return d
}

// limitGrace cuts a grace period that is longer than the timeout, which is the drain check's to report.
func (d *Drain) limitGrace(grace time.Duration) time.Duration {
	if d.Timeout > 0 {
		return min(grace, d.Timeout)
	}
	return grace
}

// Done reports whether all its pods are gone.
func (d *Drain) Done() bool { return d.left == 0 }

// LastMoved is when one of its pods was last evicted, or went.
func (d *Drain) LastMoved() time.Duration { return d.lastMoved }

func (d *Drain) podsOf(b *budgetState) []*pod {
	return state.Filter(d.pods, func(p *pod) bool { return p.class.budget == b.budget })
}

// kept is the first of the drain's pods that the budget does not let go, or nil.
func (d *Drain) kept(b *budgetState) *pod {
	if i := slices.IndexFunc(b.refused, func(p *pod) bool { return p.drain == d && p.phase < terminating }); i >= 0 {
		return b.refused[i]
	}
	return nil
}

// Yield has each budget that is taken to be fixed let one pod go, and reports whether one did.
func (d *Drain) Yield() bool {
	yielded := false
	for _, id := range d.refusers {
		b := &d.world.budgetStates[id]
		if p := d.kept(b); p != nil && b.lenient {
			d.world.terminate(p)
			yielded = true
		}
	}
	return yielded
}

// Force deletes the pods that are left, whatever their budgets say.
func (d *Drain) Force() {
	d.Forced = true
	for _, p := range d.pods {
		d.world.evict(p)
	}
}

// Abandon gives up on the pods that budgets still keep, and lists the turns of their nodes.
func (d *Drain) Abandon() []Turn {
	var turns []Turn
	for _, p := range d.pods {
		if p.phase >= terminating {
			continue
		}
		p.drain = nil
		d.left--
		if !slices.Contains(turns, p.turn) {
			turns = append(turns, p.turn)
		}
	}
	return turns
}

// Blockage is a budget that keeps a drain from ending in time.
type Blockage struct {
	Budget state.Ref
	// Pod may not be evicted from the node of that turn. It is empty where the name cannot be known.
	Pod string
	At  Turn
	// Setback is nil when no pod explains it.
	Setback *Setback

	budget *budgetState
	// short lists the budget's pods that will not become Ready by themselves.
	short []*pod
}

// Blockages is for a drain that has timed out, or for which nothing more will happen.
func (d *Drain) Blockages() []Blockage {
	var all []Blockage
	for _, id := range d.refusers {
		b := &d.world.budgetStates[id]
		if b.lenient || b.leaving == 0 && d.kept(b) == nil {
			continue
		}
		own := d.podsOf(b)
		p := cmp.Or(d.kept(b), d.evictedTooLate(own))
		if p == nil {
			continue
		}
		blockage := Blockage{Budget: b.Ref(), Pod: p.name(), At: p.turn, budget: b}
		short := d.world.shortPods(b)
		moving := b.leaving > 0 || b.retrying || slices.ContainsFunc(short, d.world.onItsWay)
		switch _, more := d.world.Next(); {
		case moving && more:
			blockage.Setback = d.world.slowSetback(p, len(own))
		case short != nil:
			blockage.Setback, blockage.short = d.world.setbackOf(short[0]), short
		}
		all = append(all, blockage)
	}
	return all
}

// evictedTooLate finds, at the timeout, a pod that would have stopped by now had its budget let it go at once.
func (d *Drain) evictedTooLate(pods []*pod) *pod {
	for _, p := range pods {
		if p.phase == terminating && p.class.grace() < d.Timeout {
			return p
		}
	}
	return nil
}

// shortPods lists the budget's pods that ought to be Ready and are not. Those that only wait for another are left out while there is another.
func (w *World) shortPods(b *budgetState) []*pod {
	w.forgetSettled()
	short := state.Filter(w.unsettled, func(p *pod) bool { return p.class.budget == b.budget })
	if first := state.Filter(short, func(p *pod) bool { return p.phase != uncreated || w.waitsFor(p) == nil }); first != nil {
		return first
	}
	return short
}

// onItsWay reports whether a pod needs only time to become Ready.
func (w *World) onItsWay(p *pod) bool {
	if p.phase != starting || p.Node() == nil {
		return p.phase == starting || w.waitsForTime(p)
	}
	_, diskHeld := w.cluster.DiskElsewhere(&p.Pod)
	return !diskHeld
}

// Release goes on as if a blockage's cause were fixed, so that the play finds what else would block. The short pods become Ready without a node.
func (w *World) Release(b Blockage) {
	if b.Setback == nil {
		b.budget.lenient = true
	}
	for _, p := range b.short {
		if p.phase == uncreated {
			w.charge(p.class, 1)
		}
		if p.phase < ready {
			w.becomeReady(p)
		}
	}
}
