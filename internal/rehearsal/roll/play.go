package roll

import (
	"cmp"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// play is one upgrade in a world of its own.
type play struct {
	*Upgrade
	choices *choice.Choices
	luck    luck
	world   *sim.World
	run     *Run
	// turns is by the world's numbers.
	turns         []Turn
	keepsTimeline bool
	// quarantines is set when a pool that has that setting goes on without a node, and not as if its obstacle were fixed.
	quarantines bool
}

// Play rolls every pool. It notes each budget that blocks a drain, and goes on as if that were fixed.
func Play(u *Upgrade, choices choice.Choices) *Run { return u.newPlay(choices).play() }

// PlayUnfixed is Play, but the pools that quarantine nodes do that, as far as their limit.
func PlayUnfixed(u *Upgrade, choices choice.Choices) *Run {
	p := u.newPlay(choices)
	p.quarantines = true
	return p.play()
}

// Start only creates the replicas that edits add. Its run has nothing but Unstarted and Work.
func Start(u *Upgrade, choices choice.Choices) *Run {
	p := u.newPlay(choices)
	p.run.Unstarted = p.tell(p.world.AddReplicas())
	p.run.Work = p.world.Work()
	p.world.End()
	return p.run
}

func (u *Upgrade) newPlay(choices choice.Choices) *play {
	l := luck{mayGo: choices.AgentLabels, assumed: !choices.LoseAssumedLabels}
	var groups []sim.NodeGroup
	turns := 1
	for i, pool := range u.pools {
		groups = append(groups, u.factories[i].nodeGroup(pool, l))
		turns += 2 * (len(pool.Old) + pool.Settings.Batch) // A node has one for its drain, and one for its deletion.
	}
	p := &play{Upgrade: u, choices: &choices, luck: l, run: &Run{Choices: choices}, turns: make([]Turn, 1, turns)}
	p.keepsTimeline = choices.Number == 0 && !choices.Searched() && !u.loadLasts
	p.world = u.Input.NewWorld(p.choices, groups)
	return p
}

func (p *play) play() *Run {
	rollers := p.rollers()
	p.world.React()
	p.run.Unstarted = p.tell(p.world.AddReplicas())
	together := 1
	if p.Parallel {
		together = max(1, len(rollers))
	}
	for group := range slices.Chunk(rollers, together) {
		p.roll(group)
		p.world.Settle()
	}
	p.conclude()
	p.world.End()
	return p.run
}

// rollers is in the order of the pools' turns. A pool whose upgrade has begun is first.
func (p *play) rollers() []*roller {
	var all []*roller
	ranks := map[*roller]int{}
	for i, pool := range p.pools {
		if !pool.Rolls() {
			continue
		}
		r := p.newRoller(pool, p.factories[i])
		all = append(all, r)
		ranks[r] = p.choices.Rank(choice.NextPool, r.factory.subject, i)
		if pool.Upgrading() || len(pool.Spare) > 0 {
			ranks[r] = 2 * choice.First
		}
	}
	slices.SortStableFunc(all, func(a, b *roller) int { return cmp.Compare(ranks[a], ranks[b]) })
	return all
}

// roll takes pools through their steps on one clock.
func (p *play) roll(rollers []*roller) {
	for _, r := range rollers {
		r.record.began = p.world.Now()
		p.run.Records = append(p.run.Records, r.record)
	}
	storage := make([]*roller, 0, len(rollers))
	for rollers = advance(rollers); len(rollers) > 0; rollers = advance(rollers) {
		next, more := p.world.Next()
		due, timeout := firstToTimeOut(rollers, storage)
		switch {
		case !more && yield(rollers):
		case !more && rollers[0].Settings.Strategy != Engine:
			p.unblock(rollers)
		case len(due) > 0 && (!more || timeout < next):
			p.world.AdvanceTo(timeout)
			p.timeOut(due)
		default:
			p.world.AdvanceTo(next)
			continue
		}
		p.world.React()
	}
}

// advance takes all steps that can be taken now, and returns the rollers that have more.
func advance(rollers []*roller) []*roller {
	for moved := true; moved; {
		moved = false
		for _, r := range rollers {
			moved = r.advance() || moved
		}
	}
	if slices.ContainsFunc(rollers, func(r *roller) bool { return r.ended }) {
		return state.Filter(rollers, func(r *roller) bool { return !r.ended })
	}
	return rollers
}
