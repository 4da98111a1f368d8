package rehearsal

import (
	"fmt"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/edit"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/roll"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

const (
	// focusShare is the part of the usual scenarios and search that a focus has, where its pods can go to pools that it does not roll.
	focusShare    = 4
	mostFocusPods = scenarioPods / choice.FewestScenarios
)

// focus is a rehearsal's view of some knots of a large part. The part's other pods are load on their nodes.
// It is of one of two kinds:
//
//   - Some pools roll, with every knot that runs in them. That is how an upgrade begins that takes those pools first.
//   - One knot is alone in all the pools that it can reach. Each node, new or old, is as full as it is today.
type focus struct {
	rolling poolSet
	load    roll.Load
	// outgrown is set once a knot that is alone has met what only the other pods can settle: a lack of room or time, or another surge.
	outgrown bool
}

// large reports whether the part is too large to be played in every scenario.
func (p *part) large() bool {
	return p.focus == nil && (p.options.asIfLarge || p.allowed(scenarioPods) < choice.MostScenarios)
}

// affords reports whether the part can be played so often within that many pods.
func (p *part) affords(plays, pods int) bool {
	return !p.options.asIfCostly && p.allowed(pods) >= plays
}

// onPools is nil where that would save little, or be too large itself.
func (p *part) onPools(rolling poolSet) *Rehearsal {
	key := fmt.Sprint(rolling)
	if known, made := p.poolFoci[key]; made {
		return known
	}
	p.poolFoci[key] = nil
	if 2*p.nodesIn(rolling) > p.nodesIn(p.indexes) {
		return nil
	}
	runsThere := func(member sim.Member) bool {
		if k := p.knots[member.Group]; k != nil {
			return slices.ContainsFunc(rolling, k.homes.has)
		}
		pool, _ := p.poolAt(member.Node)
		return rolling.has(pool)
	}
	if focused := p.narrow(&focus{rolling: rolling}, runsThere); len(focused.only().members) <= mostFocusPods {
		p.poolFoci[key] = focused
	}
	return p.poolFoci[key]
}

// onKnot keeps the focus for the next who asks.
func (p *part) onKnot(k *knot) *Rehearsal {
	if _, made := p.knotFoci[k]; !made {
		p.knotFoci[k] = p.isolate(k)
	}
	return p.knotFoci[k]
}

// isolate is nil for a knot that cannot be played alone, or is too large to gain by it.
func (p *part) isolate(k *knot) *Rehearsal {
	if k == nil || k.hasDaemons {
		return nil
	}
	alone := p.narrow(&focus{rolling: k.reach, load: roll.Load{Lasts: true}}, func(member sim.Member) bool { return p.knots[member.Group] == k })
	if 2*len(alone.only().members) > len(p.members) {
		return nil
	}
	return alone
}

func (p *part) narrow(f *focus, played func(sim.Member) bool) *Rehearsal {
	var members []sim.Member
	isPlayed := make([]bool, len(p.members))
	pools := f.rolling
	for i, member := range p.members {
		// A knot is played whole, and the pods of a group mostly follow each other.
		sameKnot := i > 0 && member.Group == p.members[i-1].Group && sim.Evicted(member.PodShape)
		if sameKnot {
			isPlayed[i] = isPlayed[i-1]
		} else {
			isPlayed[i] = played(member)
		}
		if !isPlayed[i] {
			continue
		}
		members = append(members, member)
		if k := p.knots[member.Group]; k != nil {
			pools = pools.union(k.reach)
		}
	}
	*p.work += len(p.members) / 4
	f.load.ByNode = p.compiled().Input.LoadWithout(isPlayed)
	focused := *p.Rehearsal
	focused.focus = f
	focused.parts = []*part{focused.newPart(pools, members)}
	return &focused
}

// only is the part of a rehearsal that has a focus.
func (r *Rehearsal) only() *part { return r.parts[0] }

func (r *Rehearsal) nodesIn(pools poolSet) (count int) {
	for _, i := range pools {
		count += len(r.pools[i].Nodes)
	}
	return count
}

// knotOf is nil for a budget without pods.
func (r *Rehearsal) knotOf(budget state.Ref) *knot {
	b := r.cluster.Model.Budget(budget)
	if b == nil {
		return nil
	}
	for _, g := range b.Groups {
		if len(g.Budgets) == 1 {
			return r.knots[g]
		}
	}
	return nil
}

// closed reports whether no pod of the focus can go to a pool that it does not roll. It is then played like a part.
func (p *part) closed() bool {
	return !p.focus.load.Lasts && p.focus.rolling.covers(p.indexes)
}

// allowed is how many plays the part can have for that many pods in all.
func (p *part) allowed(pods int) int {
	if p.focus == nil || p.closed() {
		return pods / max(1, len(p.members))
	}
	return pods / focusShare / (len(p.members) + p.nodesIn(p.indexes))
}

// observe notes what a play shows of the focus itself.
func (f *focus) observe(run *roll.Run) {
	if f == nil || !f.load.Lasts {
		return
	}
	crowded := func(m sim.Margin) bool { return m.Crowded }
	slow := func(s *roll.Stick) bool { return s.Setback == nil || s.Setback.Kind == sim.Slow }
	f.outgrown = f.outgrown || slices.ContainsFunc(run.Tight, crowded) || slices.ContainsFunc(run.Sticks, slow)
}

// canJudge is false, and the focus outgrown, when a knot that is alone is to be played with edits that concern all of a pool's pods.
func (f *focus) canJudge(edits []edit.Edit) bool {
	if f == nil || !f.load.Lasts {
		return true
	}
	changesRoll := func(e edit.Edit) bool { return e.Target.Kind == state.KindPool && !changesLabels(e) }
	f.outgrown = f.outgrown || slices.ContainsFunc(edits, changesRoll)
	return !f.outgrown
}

// alone is the budget's knot by itself; nil unless that is in a large part, and can be played so.
func (r *Rehearsal) alone(budget state.Ref) *Rehearsal {
	k := r.knotOf(budget)
	if k == nil || len(k.reach) == 0 {
		return nil
	}
	if p := r.partOf(r.pools[k.reach[0]].Name); p.large() {
		return p.isolate(k)
	}
	return nil
}

// Near is the rehearsal in which to compare the settings of a pool: r itself, or in a large cluster one that rolls only that pool.
// A pool that does not finish must fare the same there, since an obstacle can come from the pools before it.
func (r *Rehearsal) Near(pool string) *Rehearsal {
	p := r.partOf(pool)
	if !p.large() {
		return r
	}
	near := p.onPools(poolSet{r.poolIndexes[pool]})
	if near == nil {
		return r
	}
	if outcome := r.Summary().Pool(pool).Outcome; outcome != Finishes && outcome != near.Summary().Pool(pool).Outcome {
		return r
	}
	return near.compiledCopy()
}

// compiledCopy is for a focus of which several variants are played. They share its compiled pods, and the original does not hold on to those.
func (r *Rehearsal) compiledCopy() *Rehearsal {
	other, _ := r.With(nil) // Only an edit can fail.
	other.only().compiled()
	return other
}
