package plan

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/roll"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// advice is the changes that are recommended so far. They must hold together, since pools share workloads, quotas and subnets.
type advice struct {
	// upgrade is the planned one with the changes to those pools.
	upgrade *rehearsal.Rehearsal
	pools   []string
	// accepted is the harms that the pools' current settings have too.
	accepted harms
	// playsEach is set when the whole upgrade is played after each change, and not only after the last.
	playsEach bool
}

// recommendAll takes each pool's best setting. Only if those do harm together does it add them one by one.
func (b *planner) recommendAll(pools []Pool) {
	var open []*Pool
	for i := range pools {
		if p := &pools[i]; len(p.Settings) > 0 && p.Recommendation == nil {
			open = append(open, p)
		}
	}
	for _, playsEach := range []bool{false, true} {
		a := advice{upgrade: b.planned, accepted: harms{}, playsEach: playsEach}
		for _, p := range open {
			p.Recommendation = b.recommend(named(b.own, p.Name), p.Settings, &a)
		}
		if a.holds() {
			return
		}
	}
}

func (a *advice) holds() bool {
	if a.pools == nil {
		return true
	}
	if a.upgrade.ShowsNewHarm(func(object state.Ref) bool { return a.accepted[object] != 0 }) {
		return false // That spares the other scenarios.
	}
	played := a.upgrade.Summary()
	unfinished := func(pool string) bool { return finding.Outcome(played.Pool(pool).Outcome) != finding.Finishes }
	return !slices.ContainsFunc(a.pools, unfinished) && !harmsOf(played).exceed(a.accepted)
}

// advise takes up a change, unless it is seen to lack room or do harm beside the others.
func (b *planner) advise(a *advice, p *roll.Pool, s, current *Setting) bool {
	quota, subnet := b.room(p.Name, s.Surge, a.upgrade)
	if quota == DoesNotFit || subnet == DoesNotFit {
		return false
	}
	a.accepted.include(current.harms)
	together := *a
	together.upgrade = with(a.upgrade, named(a.upgrade.Pools(), p.Name).SetSurge(state.Surge(s.Surge)))
	together.pools = append(slices.Clip(a.pools), p.Name)
	if a.playsEach && !together.holds() {
		return false
	}
	*a = together
	return true
}
