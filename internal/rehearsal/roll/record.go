package roll

import (
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Run is what one play has shown. It holds nothing of the world.
type Run struct {
	Choices choice.Choices
	// Records is in the order of the pools' turns.
	Records   []*Record
	Sticks    []*Stick
	Downtimes []Downtime
	// Shortages are what has not come back once the cluster is at rest.
	Shortages  []Shortage
	Minorities []Minority
	Skips      []Skip
	// Unstarted says why a replica that an edit adds does not start; nil when all do.
	Unstarted *Setback
	Tight     []sim.Margin
	// Work is what it cost, in pods loaded.
	Work int
}

// Record is one pool's upgrade.
type Record struct {
	Pool string
	// Duration is as if every obstacle were fixed.
	Duration time.Duration
	// Timeline is kept only of the likeliest scenario, and not where the load lasts.
	Timeline   []Step
	SurgeZones []string
	// Quarantined counts nodes, in a play that leaves obstacles unfixed. Stopped is set when they were too many.
	Quarantined int
	Stopped     bool

	began   time.Duration
	drained []string
}

// Activity is what happens to a node.
type Activity string

// The activities.
const (
	Creating  Activity = "creating"
	Draining  Activity = "draining"
	Soaking   Activity = "soaking"
	Reimaging Activity = "reimaging"
	// Stuck is the moment at which a drain would not go on.
	Stuck Activity = "stuck"
)

// Step is one activity of one node, counted from its pool's start.
type Step struct {
	Node     string
	Activity Activity
	From, To time.Duration
}

// Turn is a node's drain.
type Turn struct {
	Pool, Node string
	// Batch counts from zero. Place is the node's among those that are left to upgrade, from one; zero for a surge node.
	Batch, Place int
}

// Stick is a budget that blocks a drain.
type Stick struct {
	Budget state.Ref
	// At is the drain that cannot go on, and Pod the one that may not be evicted.
	At  Turn
	Pod string
	// Setback is nil when nothing explains it.
	Setback *Setback
	Order   Order
}

// Order is how an upgrade got to a drain.
type Order struct {
	// Pools lists those that were upgraded before, and Nodes those of this pool that were drained, up to this batch.
	Pools, Nodes []string
	SurgeZones   []string
	// QuotaRace is set when the pod has lost a race for a quota's room.
	QuotaRace bool
}

// Setback is the story of one pod without a Ready replacement.
type Setback struct {
	sim.Setback
	// From is zero for a pod that no drain has evicted.
	From Turn
	// LostLabels is set when the pod needs labels that LabelledNodes of its HomePool have today, and will lose.
	HomePool      string
	LostLabels    state.Labels
	LabelledNodes int
	// LabelsInDoubt is set when those come back in other scenarios.
	LabelsInDoubt bool
	// ChangedLabels are those that it needs, and that the upgrade gives another value.
	ChangedLabels state.Labels
}

// Downtime is a time in which a workload has no Ready pod, counted from the start of the pool that took its last.
// For a lasting one, To is that pool's end.
type Downtime struct {
	sim.Downtime
	Pool string
}

// Shortage is a workload that has fewer Ready pods after the upgrade than before.
type Shortage struct {
	Ready, Before int
	Setback       *Setback
}

// Minority is a quorum that a pool's upgrade has broken.
type Minority struct {
	sim.Minority
	Pool string
}

// Skip is a pod that a pool's upgrade has recreated while its injector was down.
type Skip struct {
	sim.Skip
	Pool string
}

func (p *play) conclude() {
	for _, m := range p.world.Minorities() {
		p.run.Minorities = append(p.run.Minorities, Minority{*m, p.turns[m.Turn].Pool})
	}
	for _, s := range p.world.Skips() {
		p.run.Skips = append(p.run.Skips, Skip{s, p.turns[s.Turn].Pool})
	}
	for _, source := range p.world.Downtimes() {
		d := Downtime{Downtime: *source, Pool: p.turns[source.Turn].Pool}
		record := p.run.RecordOf(d.Pool)
		if record == nil {
			continue // A pod that was already waiting has preempted it, so it is not the upgrade's doing.
		}
		d.From -= record.began
		d.To -= record.began
		if d.Lasting {
			d.To = max(d.From, record.Duration)
		}
		p.run.Downtimes = append(p.run.Downtimes, d)
	}
	for _, s := range p.world.Shortages() {
		p.run.Shortages = append(p.run.Shortages, Shortage{Ready: s.Ready, Before: s.Before, Setback: p.tell(s.Setback)})
	}
	p.run.Tight = p.world.Tight()
	p.run.Work = p.world.Work()
}

// RecordOf is nil for a pool that did not roll.
func (r *Run) RecordOf(pool string) *Record {
	if i := slices.IndexFunc(r.Records, func(record *Record) bool { return record.Pool == pool }); i >= 0 {
		return r.Records[i]
	}
	return nil
}
