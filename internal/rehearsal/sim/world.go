package sim

import (
	"slices"
	"time"
	"weak"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
)

// World is the cluster in one play.
type World struct {
	in      *Input
	choices *choice.Choices
	now     time.Duration
	events  eventQueue
	cluster *schedule.Cluster

	// pods is by ID.
	pods           []*pod
	workloadStates []workloadState
	budgetStates   []budgetState
	quotaLeft      []int64
	quotaRaces     int
	readyBackends  map[*Service]int

	queue queue
	// overQuota pods wait for room in a quota, unserved ones for a service, attaching ones for a disk, and homeless ones for the node that they name.
	overQuota, unserved, attaching, homeless []*pod
	// unsettled lists the pods that ought to become Ready and may not have. added lists those that an edit has asked for.
	unsettled, added []*pod
	// victims has the pods that each has preempted, and waits for.
	victims map[*pod][]*pod
	// coming lists the machines that join at a set time.
	coming []Machine
	groups []nodeGroupState

	minorities []*Minority
	skips      []Skip
	downtimes  []*Downtime
	// discounted is when idle time was last taken out of them.
	discounted time.Duration
	// work counts what the play has cost, in pods loaded.
	work int

	// These are scratch space.
	arrivals []arrival
	listed   []*pod
	ahead    preloader
}

// Machine is a node that can join a world.
type Machine struct {
	Host    *schedule.Host
	Subject choice.Subject
	Daemons Daemons
}

// Turn is the caller's number for one node's drain or deletion. Zero is none.
type Turn int32

// NewWorld begins a play. The autoscaler may add nodes to the groups.
func (in *Input) NewWorld(choices *choice.Choices, groups []NodeGroup) *World {
	w := in.emptyWorld()
	w.choices, w.work = choices, len(in.pods)+len(in.nodes)
	for _, m := range in.meters {
		w.quotaLeft = append(w.quotaLeft, m.hard-m.used)
	}
	for i, b := range in.budgets {
		w.budgetStates[i] = b.begin(w.budgetStates[i].refused)
	}
	for i, workload := range in.workloads {
		members := slices.Grow(w.workloadStates[i].members[:0], len(workload.ordinals))
		w.workloadStates[i] = workloadState{members: members[:len(workload.ordinals)]}
	}
	for _, group := range groups {
		w.groups = append(w.groups, nodeGroupState{NodeGroup: group})
	}
	nodes := make([]*schedule.Node, len(in.nodes))
	for i, n := range in.nodes {
		nodes[i] = w.cluster.Add(n.Host, uint64(n.Subject))
		if n.cordoned {
			w.cluster.Cordon(nodes[i])
		}
	}
	w.addPods(nodes)
	return w
}

// emptyWorld has the storage of the last one that has ended, unless the garbage collector has taken that.
func (in *Input) emptyWorld() *World {
	w := &World{in: in, readyBackends: map[*Service]int{}, victims: map[*pod][]*pod{}}
	ended := in.ended.Value()
	in.ended = weak.Pointer[World]{}
	if ended == nil {
		w.cluster, w.pods = in.catalogue.EmptyCluster(), make([]*pod, 0, len(in.pods))
		w.workloadStates, w.budgetStates = make([]workloadState, len(in.workloads)), make([]budgetState, len(in.budgets))
		return w
	}
	ended.cluster.Reset()
	w.cluster, w.pods, w.unsettled = ended.cluster, ended.pods[:0], ended.unsettled[:0]
	w.workloadStates, w.budgetStates = ended.workloadStates, ended.budgetStates
	w.events.spent, w.arrivals = ended.events.spent, ended.arrivals
	w.coming, w.listed, w.queue.active, w.queue.round = ended.coming[:0], ended.listed, ended.queue.active[:0], ended.queue.round
	return w
}

// End leaves the world's storage to the next one of its input. Nothing of the world may be used after it.
func (w *World) End() { w.in.ended = weak.Make(w) }

func (w *World) addPods(nodes []*schedule.Node) {
	for i := range w.in.pods {
		initial := &w.in.pods[i]
		p := w.newPod(initial.class, initial, initial.subject)
		p.broken = initial.broken
		if initial.node != noNode && p.Shape != nil {
			w.cluster.Bind(&p.Pod, nodes[initial.node])
		}
	}
	// Only now is every pod in its place, which those that are on their way depend on.
	for _, p := range w.pods[:len(w.in.pods)] {
		w.resume(p)
	}
}

// AddReplicas creates the pods that edits have asked for, and lets the cluster come to rest.
// It says why one of them does not start, and is nil when all do.
func (w *World) AddReplicas() *Setback {
	for _, workload := range w.in.workloads {
		for i := range workload.added {
			p := w.newPod(workload.newest.oneMore(), nil, workload.subject.Child(-1-i))
			w.unsettled = append(w.unsettled, p)
			w.added = append(w.added, p)
			w.create(p)
		}
	}
	if w.added != nil {
		w.Settle()
	}
	for _, p := range w.added {
		if p.phase < ready {
			return w.setbackOf(p)
		}
	}
	return nil
}

// Now is the time since the play began.
func (w *World) Now() time.Duration { return w.now }

// Work is what the play has cost so far, in pods loaded.
func (w *World) Work() int { return w.work }

func (w *World) after(d time.Duration, e event) { w.events.add(w.now+d, e) }

// Alarm makes the clock stop after that time, whatever else happens then.
func (w *World) Alarm(d time.Duration) { w.after(d, event{kind: alarm}) }

// Next is the time of the next event; false when nothing more will happen.
func (w *World) Next() (time.Duration, bool) { return w.events.next() }

// AdvanceTo moves the clock, which must not pass the next event, and plays out all that happens then.
func (w *World) AdvanceTo(at time.Duration) {
	w.now = at
	w.React()
}

// React plays out all that happens at this instant.
func (w *World) React() {
	for {
		w.events.takeDue(w.now, w.handleAll)
		w.placePending()
		if w.in.AfterStep != nil {
			w.in.AfterStep(w)
		}
		if at, more := w.events.next(); !more || at > w.now {
			return
		}
	}
}

// Settle goes on until nothing more happens.
func (w *World) Settle() {
	w.React()
	for at, more := w.Next(); more; at, more = w.Next() {
		w.AdvanceTo(at)
	}
}

func (w *World) handleAll(events []event) {
	for e := range preloaded(w, events, func(e event) *pod { return e.pod }) {
		w.handle(e)
	}
}

func (w *World) handle(e event) {
	switch e.kind {
	case podReady:
		if e.pod.phase == starting {
			e.pod.availableAt = w.now + e.pod.class.workload.minReady
			w.becomeReady(e.pod)
		}
	case podAvailable:
		w.createNext(&w.workloadStates[e.pod.class.workloadID])
	case podGone:
		w.remove(e.pod)
	case evictionRetry:
		w.retryEvictions(&w.budgetStates[e.index])
	case nodeJoins:
		w.Join(w.coming[e.index])
	case alarm:
	}
}

// retry empties a list of waiting pods, and gives each that still waits another try.
func (w *World) retry(list *[]*pod, try func(*pod)) {
	waiting := *list
	*list = nil
	for _, p := range waiting {
		if p.phase < ready {
			try(p)
		}
	}
}
