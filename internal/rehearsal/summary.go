package rehearsal

import (
	"cmp"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/roll"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Summary is the result without its losses, fixes and scalings.
func (r *Rehearsal) Summary() *Result {
	result := &Result{At: r.cluster.Model.Now(), Timing: r.cluster.Timing, Parallel: r.options.Parallel, Scenarios: choice.MostScenarios}
	for _, p := range r.parts {
		p.examine(acceptAll)
		p.addTo(result)
	}
	blame(state.Filter(result.Obstacles, func(o *Obstacle) bool { return !o.partInDoubt }))
	result.Outcome = result.wholeOutcome()
	// A workload that blocks the drain in other scenarios is told of there.
	result.Stranded = slices.DeleteFunc(result.Stranded, func(s *Stranded) bool {
		return slices.ContainsFunc(result.Obstacles, func(o *Obstacle) bool { return o.Setback.Workload == s.Object })
	})
	slices.SortFunc(result.Pools, func(a, b *Pool) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(result.Obstacles, func(a, b *Obstacle) int { return cmp.Or(a.Budget.Compare(b.Budget), cmp.Compare(a.At.Pool, b.At.Pool)) })
	sortHarms(result.Outages)
	sortHarms(result.Stranded)
	sortHarms(result.LostQuorums)
	sortHarms(result.SkippedWebhooks)
	return result
}

// ShowsNewHarm stops at the first play with an outage or an obstacle whose workload or budget is not expected.
// The summary would have that harm too. False proves nothing, since the summary has more kinds of harm.
func (r *Rehearsal) ShowsNewHarm(expected func(state.Ref) bool) bool {
	newObstacle := func(s *roll.Stick) bool { return s.Setback != nil && !expected(s.Budget) }
	newOutage := func(d roll.Downtime) bool { return !expected(d.Workload.Ref) }
	accept := func(run *roll.Run) bool {
		return !slices.ContainsFunc(run.Sticks, newObstacle) && (run.Choices.Searched() || !slices.ContainsFunc(run.Downtimes, newOutage))
	}
	return slices.ContainsFunc(r.parts, func(p *part) bool { return !p.examine(accept) })
}

// addTo changes nothing of the evidence, which other rehearsals may share.
func (p *part) addTo(result *Result) {
	e := p.evidence
	if e == nil {
		e = newEvidence()
	} else {
		result.Scenarios = min(result.Scenarios, e.scenarios)
	}
	obstacles := e.blamedObstacles()
	result.Obstacles = append(result.Obstacles, obstacles...)
	for _, pool := range p.pools {
		result.Pools = append(result.Pools, e.describe(pool, obstacles))
	}
	e.outages.addTo(&result.Outages)
	e.stranded.addTo(&result.Stranded)
	e.quorums.addTo(&result.LostQuorums)
	e.skips.addTo(&result.SkippedWebhooks)
}

// blamedObstacles copies them, and marks those that block: by themselves, across pools, with the others of their pool, or with all.
func (e *evidence) blamedObstacles() []*Obstacle {
	var all []*Obstacle
	for _, source := range e.obstacles {
		o := new(*source)
		o.Scenarios = o.scenarios.count()
		all = append(all, o)
	}
	for _, together := range []func(a, b *Obstacle) bool{
		func(a, b *Obstacle) bool { return a == b },
		func(a, b *Obstacle) bool { return a.Budget == b.Budget },
		func(a, b *Obstacle) bool { return a.At.Pool == b.At.Pool },
	} {
		for _, o := range all {
			blame(state.Filter(all, func(other *Obstacle) bool { return together(o, other) }))
		}
	}
	blame(all)
	inDoubt := !underAnySettings(all)
	for _, o := range all {
		o.partInDoubt = inDoubt
	}
	return all
}

// blame sees to it that one of the obstacles blocks, if together they nearly always do. It picks the budget that blocks most often.
func blame(obstacles []*Obstacle) {
	if !stick(obstacles) || slices.ContainsFunc(obstacles, blocks) {
		return
	}
	worst := slices.MaxFunc(obstacles, func(a, b *Obstacle) int { return cmp.Compare(a.Scenarios*b.Of, b.Scenarios*a.Of) })
	for _, o := range obstacles {
		o.Blocks = o.Budget == worst.Budget && o.Scenarios > 0
	}
}

// stick reports whether one or another of the obstacles blocks in at least 19 of 20 scenarios.
func stick(obstacles []*Obstacle) bool {
	return frequency(obstacles) >= nearlyAlways && underAnySettings(obstacles)
}

const nearlyAlways = 19.0 / 20

// underAnySettings reports whether one or another of the obstacles blocks with each of the settings that stand in for assumed ones.
func underAnySettings(obstacles []*Obstacle) bool {
	spared := ^playSet(0)
	for _, o := range obstacles {
		spared &= o.spared
	}
	return spared == 0
}

func (e *evidence) describe(pool *roll.Pool, obstacles []*Obstacle) *Pool {
	p := &Pool{Name: pool.Name, Settings: pool.Settings, Omission: pool.Omission, Nodes: len(pool.Old), Duration: e.durations[pool.Name]}
	for _, s := range e.unexplained {
		if s.At.Pool == p.Name {
			p.Unexplained = append(p.Unexplained, s.Budget)
		}
	}
	switch own := state.Filter(obstacles, func(o *Obstacle) bool { return o.At.Pool == p.Name }); {
	case stick(own):
		p.Outcome = Sticks
	case p.Omission != roll.NotOmitted, p.Unexplained != nil:
		p.Outcome = Unknown
	case own != nil:
		p.Outcome = MayStick
	default:
		p.Outcome = Finishes
	}
	if pool.Rolls() {
		p.Timeline = e.likeliest.RecordOf(p.Name).Timeline
		p.TimelineOutages = state.Filter(e.likeliest.Downtimes, func(d roll.Downtime) bool { return d.Pool == p.Name })
	}
	return p
}

// wholeOutcome passes over the nodes that are not AKS's to roll: those of the control plane and Karpenter.
func (r *Result) wholeOutcome() Outcome {
	switch {
	case slices.ContainsFunc(r.Obstacles, blocks):
		return Sticks
	case slices.ContainsFunc(r.Pools, func(p *Pool) bool { return p.Unexplained != nil || p.Omission == roll.NodesUnseen }):
		return Unknown
	case r.Obstacles != nil:
		return MayStick
	default:
		return Finishes
	}
}
