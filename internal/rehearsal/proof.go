package rehearsal

import (
	"maps"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/edit"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// describe says what comes of edits that have worked. It is false when they have worked in a focus, and do not in the whole upgrade.
// That is played whenever it might finish, so a fix never claims so from a focus alone.
func (t *trial) describe(a attempt) (Fix, bool) {
	after := a.after.Summary()
	if t.base.focus == nil {
		return t.compare(a.edits, t.before, after), true
	}
	if t.focusMissesShortage() || t.leavesFocus() && t.whole.alone(t.budget) == nil {
		return t.confirm(a.edits)
	}
	others := state.Filter(t.known.Obstacles, func(o *Obstacle) bool { return o.Budget != t.budget })
	if after.Outcome == Finishes && !slices.ContainsFunc(others, func(o *Obstacle) bool { return t.whole.fateOf(o, a.edits) == stillBlocks }) {
		return t.confirm(a.edits)
	}
	fix := t.compare(a.edits, t.before, after)
	fix.Finishes = false
	inTheWay := func(o *Obstacle) bool {
		return slices.Contains(fix.Pools, o.At.Pool) && t.whole.fateOf(o, a.edits) != givesWay
	}
	unexplained := func(pool string) bool { return t.known.Pool(pool).Unexplained != nil }
	fix.PoolsFinish = fix.PoolsFinish && !slices.ContainsFunc(others, inTheWay) && !slices.ContainsFunc(fix.Pools, unexplained)
	if t.base.focus.load.Lasts {
		// The other pods' drains take as long as they did.
		others, _ := t.known.Duration(fix.Pools...)
		fix.Duration = Range{Min: max(fix.Duration.Min, others.Min), Max: max(fix.Duration.Max, others.Max)}
	}
	return fix, true
}

// focusMissesShortage reports whether the budget's pods stay short only in the whole upgrade, as when other pools' pods take their room.
func (t *trial) focusMissesShortage() bool {
	shows := func(p *part) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(p.evidence.stranded)), t.guards)
	}
	return shows(t.whole.partOf(t.obstacles[0].At.Pool)) && !shows(t.base.only())
}

func (t *trial) guards(s *Stranded) bool { return s.Setback.Budget == t.budget }

func (t *trial) confirm(edits []edit.Edit) (Fix, bool) {
	whole, err := t.whole.With(edits)
	if err != nil {
		return Fix{}, false
	}
	after := whole.Summary()
	if after.knows(t.budget) || slices.ContainsFunc(after.Stranded, t.guards) {
		return Fix{}, false
	}
	return t.compare(edits, t.known, after), true
}

// fate is what edits do to another budget's obstacle.
type fate int

const (
	// untold is for one that only the whole of a large part has shown.
	untold fate = iota
	stillBlocks
	givesWay
)

func (r *Rehearsal) fateOf(o *Obstacle, edits []edit.Edit) fate {
	within := r
	if p := r.partOf(o.At.Pool); p.large() {
		within = p.evidence.foci[o.Budget]
	}
	if within == nil {
		return untold
	}
	after, err := within.With(edits)
	if err != nil {
		return untold
	}
	p := after.partOf(o.At.Pool)
	p.examine(acceptAll)
	if p.evidence.obstaclesAt(o.Budget) == nil {
		return givesWay
	}
	return stillBlocks
}

// compare gives as the fix's cost what differs from the same scenarios without it.
func (t *trial) compare(edits []edit.Edit, before, after *Result) Fix {
	fix := Fix{Edits: edits, Finishes: after.Outcome == Finishes, PoolsFinish: true}
	for _, o := range t.known.ObstaclesAt(t.budget) {
		fix.Pools = append(fix.Pools, o.At.Pool)
		fix.PoolsFinish = fix.PoolsFinish && after.Pool(o.At.Pool).Outcome == Finishes
	}
	fix.Duration, _ = after.Duration(fix.Pools...)
	for _, s := range after.Stranded {
		if !hasHarm(before.Stranded, s.Object) && !hasHarm(t.known.Stranded, s.Object) {
			fix.NewStranded = append(fix.NewStranded, s.Object)
		}
	}
	for _, o := range after.Outages {
		if !hasHarm(before.Outages, o.Object) && !hasHarm(t.known.Outages, o.Object) && !slices.Contains(fix.NewStranded, o.Object) {
			fix.NewOutages = append(fix.NewOutages, o.Object)
		}
	}
	return fix
}
