package roll

import (
	"cmp"
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// joinPause is how long before the next drain a new node is Ready, in the scenarios that have a pause.
const joinPause = 45 * time.Second

// member is a node of a pool in one play.
type member struct {
	name, zone string
	subject    choice.Subject
	// source is nil for a node that the play has made.
	source *model.Node
	// place is its turn among the old nodes, from one; zero for a surge node.
	place       int
	quarantined bool
}

// roller takes one pool through its steps.
type roller struct {
	*Pool
	*play
	factory *factory
	record  *Record
	// old is in the order of their turns.
	old, spare []*member
	made       int
	steps      []step

	// The roller waits for its drain, unless that is nil, and until busyUntil. The ordered nodes are there at nodesDue.
	draining            *draining
	busyUntil, nodesDue time.Duration
	batches             int
	lastDrain           time.Duration
	// idle is the time that its drains have waited for what is taken to be fixed.
	idle  time.Duration
	ended bool
}

// draining is a drain that has not ended.
type draining struct {
	*sim.Drain
	nodes []*member
	// began is on the pool's clock. On the world's, the timeout counts from armed, and idle time has been discounted up to excused.
	began, armed, excused time.Duration
}

// newRoller has the nodes join that an edit adds.
func (p *play) newRoller(pool *Pool, f *factory) *roller {
	r := &roller{Pool: pool, play: p, factory: f, record: &Record{Pool: pool.Name}, old: f.existing(pool.Old), spare: f.existing(pool.Spare)}
	for _, m := range f.added(pool) {
		p.world.Join(f.newMachine(m, p.luck))
		r.old = append(r.old, m)
	}
	r.record.drained = make([]string, 0, len(r.old)+pool.Settings.Batch)
	r.orderNodes()
	r.steps = r.strategy()
	return r
}

// orderNodes puts first the nodes whose drain has begun.
func (r *roller) orderNodes() {
	ranks := make(map[*member]int, len(r.old))
	for place, m := range r.old {
		ranks[m] = r.choices.Rank(choice.NextNode, m.subject, place)
		if m.source != nil && m.source.Drain.Running {
			ranks[m] = 2 * choice.First
		}
	}
	slices.SortStableFunc(r.old, func(a, b *member) int { return cmp.Compare(ranks[a], ranks[b]) })
	for i, m := range r.old {
		m.place = i + 1
	}
}

func (r *roller) newNode(kind, zone string) *member {
	r.made++
	return r.factory.extra(kind, r.made, firstMade+r.made, zone)
}

// newSurge makes the surge nodes that a running upgrade has not made yet.
func (r *roller) newSurge(count int) []*member {
	missing := max(0, min(count, len(r.old))-len(r.spare))
	var surge []*member
	for _, zone := range r.surgeZones(missing) {
		surge = append(surge, r.newNode("surge", zone))
		r.record.SurgeZones = append(r.record.SurgeZones, zone)
	}
	return surge
}

// surgeZones takes the emptiest, or goes round the zones from the chosen one.
func (r *roller) surgeZones(count int) []string {
	first, chosen := r.choices.FirstZone(r.factory.subject, len(r.Zones))
	if !chosen {
		// Of zones that are alike, each scenario but the likeliest prefers another.
		first = max(0, r.choices.Number-1) % len(r.Zones)
		return emptiestZones(slices.Concat(r.Zones[first:], r.Zones[:first]), r.Nodes, count)
	}
	var zones []string
	for i := range count {
		zones = append(zones, r.Zones[(first+i)%len(r.Zones)])
	}
	return zones
}

// clock is the time since the pool began, as if every obstacle were fixed.
func (r *roller) clock() time.Duration { return r.world.Now() - r.record.began - r.idle }

// advance takes the steps that can be taken now, and reports whether there was one.
func (r *roller) advance() (moved bool) {
	for !r.ended && r.free() {
		moved = true
		if len(r.steps) == 0 {
			r.ended = true
			r.record.Duration = r.clock()
			break
		}
		next := r.steps[0]
		r.steps = r.steps[1:]
		r.take(next)
		r.world.React()
	}
	return moved
}

// free ends a drain that is done, and reports whether the roller waits for nothing.
func (r *roller) free() bool {
	if d := r.draining; d != nil && d.Done() {
		r.note(d.nodes, Draining, d.began, r.clock())
		r.lastDrain = r.clock() - d.began
		r.draining = nil
		r.batches++
	}
	return r.draining == nil && r.world.Now() >= r.busyUntil
}

func (r *roller) take(s step) {
	switch s.action {
	case order:
		r.order(s.activity, s.nodes)
	case await:
		r.waitFor(r.nodesDue - r.world.Now())
	case cordon:
		r.cordon(s.nodes)
	case drain:
		r.drain(s.nodes)
	case soak:
		r.soak(s.nodes, s.wait)
	case remove:
		r.remove(state.Filter(s.nodes, func(m *member) bool { return !m.quarantined }))
	}
}

func (r *roller) waitFor(d time.Duration) {
	if d > 0 {
		r.busyUntil = r.world.Now() + d
		r.world.Alarm(d)
	}
}

func (r *roller) order(activity Activity, nodes []*member) {
	if len(nodes) == 0 {
		return
	}
	took := r.choices.Time(choice.NodeTime, nodes[0].subject, r.nodeTime(activity))
	joins := took
	if r.choices.Pause {
		joins -= min(joinPause, took)
	}
	for _, m := range nodes {
		if m.quarantined {
			m = r.newNode("surge", m.zone)
		}
		r.world.JoinAfter(joins, r.factory.newMachine(m, r.luck))
	}
	r.nodesDue = r.world.Now() + took
	r.note(nodes, activity, r.clock(), r.clock()+took)
}

func (r *roller) cordon(nodes []*member) {
	for _, m := range nodes {
		r.world.Cordon(m.name)
	}
}

func (r *roller) drain(nodes []*member) {
	if len(nodes) == 0 {
		return
	}
	targets := make([]sim.Target, 0, len(nodes))
	for _, m := range nodes {
		targets = append(targets, sim.Target{Node: m.name, Turn: r.turnOf(m)})
		r.record.drained = append(r.record.drained, m.name)
	}
	settings := sim.DrainSettings{Timeout: r.Settings.DrainTimeout, Forced: r.Settings.Forced}
	r.draining = &draining{Drain: r.world.Drain(targets, settings), nodes: nodes, began: r.clock(), armed: r.world.Now()}
}

func (r *roller) soak(nodes []*member, d time.Duration) {
	if d > 0 {
		r.note(nodes, Soaking, r.clock(), r.clock()+d)
		r.waitFor(d)
	}
}

// remove cordons first, so that the pods of one node are not placed on the next.
func (r *roller) remove(nodes []*member) {
	r.cordon(nodes)
	for _, m := range nodes {
		r.world.Delete(m.name, r.turnOf(m))
	}
}

func (r *roller) turnOf(m *member) sim.Turn {
	r.turns = append(r.turns, Turn{Pool: r.Name, Node: m.name, Batch: r.batches, Place: m.place})
	return sim.Turn(len(r.turns) - 1) //nolint:gosec // A few for each node.
}

func (r *roller) note(nodes []*member, activity Activity, from, to time.Duration) {
	if !r.keepsTimeline {
		return
	}
	for _, m := range nodes {
		r.record.Timeline = append(r.record.Timeline, Step{Node: m.name, Activity: activity, From: from, To: to})
	}
}
