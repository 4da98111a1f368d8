package sim

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/eviction"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// evictionRetryPeriod is how often AKS tries a refused eviction again.
const evictionRetryPeriod = 5 * time.Second

// budget is a PodDisruptionBudget with what its pods' owners expect.
type budget struct {
	*state.Budget
	id int32
	// expected is what its shares are taken of. reachable is how many of its pods are healthy or about to be.
	expected, reachable int
	// missing is how many its owners are yet to create, and added how many more an edit asks for.
	missing, added int
	// credited is how many of the missing count as healthy. To waive the budget until they come would hide what else blocks it.
	credited int
	// closure is nil while its status allows evictions.
	closure *model.Closure
	// waived is set on a budget that blocks today, which is the pdb check's to report, and on one that is about to open by itself.
	waived bool
}

func newBudget(id int32, m *model.Model, source *model.Budget) *budget {
	counts := m.CountReplicas(source)
	return &budget{Budget: source.Budget, id: id, expected: counts.Expected, missing: counts.Missing, closure: source.Closure}
}

// finish is for when all its pods have been counted.
func (b *budget) finish(edited state.Edited) {
	spec := edited.Budgets[b.Ref()]
	if spec != nil {
		b.Budget = spec
	}
	b.expected += b.added
	b.reachable += b.added
	opensWith := func(pods int) bool { return eviction.Room(b.Budget, b.expected, pods) > 0 }
	switch {
	case spec != nil, b.added > 0:
	case b.closure != nil && b.closure.Cause != model.DisruptionInProgress:
		b.waived = true
	case opensWith(b.reachable):
	case opensWith(b.reachable + b.missing):
		b.credited = min(b.missing, max(1, b.expected-b.reachable))
	default:
		b.waived = b.closure != nil
	}
}

// budgetState is a budget in one world.
type budgetState struct {
	*budget
	// healthy counts its Ready pods, and leaving its terminating ones.
	healthy, leaving int32
	// needed is how many must be healthy, besides the credited. It means nothing unless the budget opens at some number.
	needed int32
	opens  bool
	// lenient is set on a budget that is taken to be fixed. It lets its pods go one at a time.
	lenient  bool
	retrying bool
	// refused lists the pods whose eviction it has refused.
	refused []*pod
	room    Room
}

func (b *budget) begin(refused []*pod) budgetState {
	needed, opens := eviction.Needs(b.Budget, b.expected)
	return budgetState{budget: b, needed: small(needed - b.credited), opens: opens, lenient: b.waived, refused: refused[:0], room: Ample()}
}

// small keeps a count within 32 bits, with room to add two of them.
func small(count int) int32 { return int32(min(max(count, -1<<30), 1<<30)) } //nolint:gosec // It is clamped.

// Room is how near a budget came to blocking a drain.
type Room struct {
	// Waited is the largest share of a drain's timeout for which it kept a pod.
	Waited float64
	// Fitting is the fewest nodes that could take one of its pods. It is zero too for a pod that had to wait for a quota.
	Fitting int32
	// Crowded is set when other pods have left it at most one node.
	Crowded bool
}

// Tight reports whether another order might leave none.
func (r Room) Tight() bool { return r.Fitting <= 1 || r.Waited > 0.5 }

// Less reports whether r is nearer to blocking.
func (r Room) Less(other Room) bool {
	if r.Fitting != other.Fitting {
		return r.Fitting < other.Fitting
	}
	return r.Waited > other.Waited
}

// Ample is the room of a budget that never came near.
func Ample() Room { return Room{Fitting: math.MaxInt32} }

// Margin is a budget with its room.
type Margin struct {
	Budget state.Ref
	Room
}

// Tight lists the budgets that came near to blocking a drain.
func (w *World) Tight() []Margin {
	var tight []Margin
	for i := range w.budgetStates {
		if b := &w.budgetStates[i]; b.room.Tight() && !b.waived {
			tight = append(tight, Margin{b.Ref(), b.room})
		}
	}
	return tight
}

func (w *World) noteFitting(p *pod, nodes int) {
	if b := w.budgetOf(p); b != nil {
		b.room.Fitting = min(b.room.Fitting, small(nodes))
		full := p.failed & schedule.KindsOf(schedule.Resources, schedule.HostPort, schedule.VolumeLimit)
		b.room.Crowded = b.room.Crowded || nodes <= 1 && full != 0
	}
}

// budgetOf is nil for a pod that no budget guards.
func (w *World) budgetOf(p *pod) *budgetState {
	if p.class.budget == nil {
		return nil
	}
	return &w.budgetStates[p.class.budgetID]
}

func (b *budgetState) allowed() int {
	if !b.opens {
		return 0
	}
	return int(b.healthy - b.needed)
}

// allows follows the API server's rules, with the status that the disruption controller would have written.
func (b *budgetState) allows(p *pod) bool {
	room := b.allowed()
	switch {
	case room > 0, b.lenient && int(b.healthy) >= b.reachable:
		return true
	case p.phase == ready:
		return false
	case p.generation == 0 && p.initial != nil && p.initial.Phase == state.PhasePending:
		return true
	default:
		desired := int(b.healthy) + b.credited - room
		undisrupted := room == 0 && desired > 0
		return undisrupted || b.UnhealthyPolicy == state.AlwaysAllow
	}
}

// evict asks for a pod's eviction. A refused one is asked for again when its budget gains a healthy pod.
func (w *World) evict(p *pod) {
	if p.phase >= terminating || p.drain == nil {
		return
	}
	b := w.budgetOf(p)
	if b != nil && !p.drain.Forced && !b.allows(p) {
		b.refused = append(b.refused, p)
		return
	}
	if b != nil && p.drain.Timeout > 0 {
		b.room.Waited = max(b.room.Waited, float64(w.now-p.drain.began)/float64(p.drain.Timeout))
	}
	w.terminate(p)
}

func (w *World) gainHealthy(b *budgetState, by *pod) {
	b.healthy++
	if len(b.refused) > 0 && !b.retrying {
		b.retrying = true
		w.after(w.choices.Time(choice.RetryTime, by.subject(), choice.Range{Max: evictionRetryPeriod}), event{kind: evictionRetry, index: by.class.budgetID})
	}
}

func (w *World) retryEvictions(b *budgetState) {
	refused := b.refused
	b.refused, b.retrying = refused[:0], false // Filtered in place: each eviction appends at most its own pod.
	w.sortEvictions(refused)
	for _, p := range refused {
		w.evict(p)
	}
}

// arrival is when a pod's eviction reaches the API server, among those asked for at once.
type arrival struct {
	at  uint64
	pod *pod
}

// sortEvictions puts them in the order of their arrival. All are asked for at once, whichever drains they are of.
func (w *World) sortEvictions(pods []*pod) {
	if len(pods) < 2 {
		return
	}
	w.arrivals = w.arrivals[:0]
	for _, p := range pods {
		w.arrivals = append(w.arrivals, arrival{w.choices.Draw(choice.NextEviction, p.subject()), p})
	}
	slices.SortFunc(w.arrivals, func(a, b arrival) int { return cmp.Compare(a.at, b.at) })
	for i := range pods {
		pods[i] = w.arrivals[i].pod
	}
}
