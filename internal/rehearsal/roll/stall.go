package roll

import (
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// deadline is when the roller's drain times out; false without a drain, or without a timeout.
func (r *roller) deadline() (time.Duration, bool) {
	d := r.draining
	switch {
	case d == nil, d.Timeout == 0:
		return 0, false
	case r.Settings.Strategy == Engine:
		// Its timeout begins again with each pod that goes.
		return max(d.armed, d.LastMoved()) + d.Timeout, true
	default:
		return d.armed + d.Timeout, true
	}
}

// firstToTimeOut lists them in the storage that it is given.
func firstToTimeOut(rollers, storage []*roller) (due []*roller, first time.Duration) {
	due = storage[:0]
	for _, r := range rollers {
		switch at, has := r.deadline(); {
		case !has:
		case len(due) == 0, at < first:
			due, first = append(due[:0], r), at
		case at == first:
			due = append(due, r)
		}
	}
	return due, first
}

// yield lets the budgets that are taken to be fixed give way, and reports whether one did. The rollers all drain.
func yield(rollers []*roller) (yielded bool) {
	for _, r := range rollers {
		stalled := r.stalledFor()
		if r.draining.Yield() {
			yielded = true
			r.discount(stalled)
		}
	}
	return yielded
}

// stalledFor is how long the drain has waited while only other pools moved. A pool by itself has no such time: its wait ends with the last event.
func (r *roller) stalledFor() time.Duration {
	if !r.Parallel {
		return 0
	}
	return r.world.Now() - max(r.draining.excused, r.draining.LastMoved())
}

func (r *roller) discount(stalled time.Duration) {
	r.idle += stalled
	r.draining.armed = min(r.draining.armed+stalled, r.world.Now())
	r.draining.excused = r.world.Now()
	r.world.Discount(stalled)
}

func (p *play) timeOut(due []*roller) {
	if due[0].Settings.Strategy == Engine {
		// AKS engine deletes the VM with its pods.
		for _, r := range due {
			r.draining.Force()
		}
	} else {
		p.unblock(due)
		yield(due)
	}
	// Until the next event, another timeout would only show the same.
	p.world.React()
	next, _ := p.world.Next()
	for _, r := range due {
		r.draining.armed = max(p.world.Now(), next-r.draining.Timeout)
	}
}

// unblock notes what blocks each drain before it releases any, since one budget can block several.
func (p *play) unblock(rollers []*roller) {
	blockages := make([][]sim.Blockage, len(rollers))
	for i, r := range rollers {
		blockages[i] = r.draining.Blockages()
	}
	for i, r := range rollers {
		for _, b := range blockages[i] {
			r.stick(b)
		}
		r.getPast(blockages[i])
	}
}

func (r *roller) getPast(blockages []sim.Blockage) {
	if r.quarantines && r.Settings.MaxBlocked > 0 && blockages != nil {
		r.quarantine()
		return
	}
	inVain := func(b sim.Blockage) bool { return b.Setback == nil || b.Setback.Kind != sim.Slow }
	if slices.ContainsFunc(blockages, inVain) {
		r.discount(r.stalledFor())
	}
	for _, b := range blockages {
		r.world.Release(b)
	}
}

// quarantine leaves the nodes cordoned that the drain has not emptied. Past its limit, the pool stops.
func (r *roller) quarantine() {
	for _, turn := range r.draining.Abandon() {
		i := slices.IndexFunc(r.draining.nodes, func(m *member) bool { return m.name == r.turns[turn].Node })
		r.draining.nodes[i].quarantined = true
		r.record.Quarantined++
	}
	if r.record.Quarantined > r.Settings.MaxBlocked {
		r.record.Stopped = true
		r.steps = nil
	}
}

// stick keeps a budget's first blockage in a pool, unless that was only slow and this one shows why.
func (r *roller) stick(b sim.Blockage) {
	stick := &Stick{Budget: b.Budget, At: r.turns[b.At], Pod: b.Pod, Setback: r.tell(b.Setback), Order: r.orderSoFar()}
	stick.Order.QuotaRace = b.Setback != nil && b.Setback.Raced
	i := slices.IndexFunc(r.run.Sticks, func(known *Stick) bool { return known.Budget == b.Budget && known.At.Pool == r.Name })
	slow := func(s *Stick) bool { return s.Setback != nil && s.Setback.Kind == sim.Slow }
	switch {
	case i < 0:
		r.run.Sticks = append(r.run.Sticks, stick)
		r.note([]*member{{name: stick.At.Node}}, Stuck, r.clock(), r.clock())
	case slow(r.run.Sticks[i]) && !slow(stick) && stick.Setback != nil:
		r.run.Sticks[i] = stick
	}
}

func (r *roller) orderSoFar() Order {
	order := Order{Nodes: slices.Clip(r.record.drained), SurgeZones: r.record.SurgeZones}
	if r.Parallel {
		return order
	}
	for _, before := range r.run.Records[:len(r.run.Records)-1] {
		order.Pools = append(order.Pools, before.Pool)
	}
	return order
}

// tell adds what only the pools know to a setback; nil for nil.
func (p *play) tell(source *sim.Setback) *Setback {
	if source == nil {
		return nil
	}
	s := &Setback{Setback: *source, From: p.turns[source.Turn]}
	// The node on which the pod runs today suits it, so what that one loses is what the pod lacks.
	home := p.Input.Model.Node(source.Home)
	i := slices.IndexFunc(p.pools, func(pool *Pool) bool { return home != nil && pool.Name == home.Pool.Name })
	if i < 0 {
		return s
	}
	s.HomePool = home.Pool.Name
	s.LostLabels, s.ChangedLabels = p.factories[i].alteredLabels(home, source.NodeLabels, p.luck)
	if s.LostLabels != "" {
		surelyLost, _ := p.factories[i].alteredLabels(home, source.NodeLabels, luck{mayGo: true, assumed: true})
		s.LabelsInDoubt = surelyLost == ""
		s.LabelledNodes = len(state.Filter(home.Pool.Nodes, func(n *model.Node) bool { return n.Labels.Contains(s.LostLabels) }))
	}
	return s
}
