package sim

import (
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// What a pod's start is assumed to take when none of its workload's pods shows it, and what a new node's image pull adds.
const (
	assumedStart = 5 * time.Second
	imagePull    = 30 * time.Second
)

// longestWait is more than any drain waits. It stands for whatever longer time a pod states.
const longestWait = 48 * time.Hour

// MostAddedReplicas is how many more pods a workload can be tried with.
const MostAddedReplicas = 100

// Workload is a top owner, or a pod without one, as it is before the upgrade.
type Workload struct {
	state.Ref
	// Ready counts its Ready pods, and Start is how long one takes from being scheduled to being Ready.
	Ready int
	Start choice.Range
}

// workload has first what each move of a pod reads.
type workload struct {
	start startTime
	// minReady is how long an ordered StatefulSet's pod must be Ready before the next is created.
	minReady time.Duration
	// job is nil for any other kind, and for a Job that was not read.
	job *state.Job
	// nodeName is set when its template bypasses the scheduler.
	nodeName string
	// system is empty unless its pods are the voters of one.
	system  string
	ordered bool
	// serves is set when having no Ready pod is an outage.
	serves bool
	// deleting is set when it is about to go.
	deleting bool
	// templated is set on a DaemonSet whose next pod is known.
	templated bool
	id        int32

	state.Ref
	subject choice.Subject
	// desired is its replicas, where its object was read. active and ready count its pods at the beginning.
	desired, active, ready int
	voters                 int
	// added is how many pods an edit adds, which are of the class newest.
	added  int
	newest *podClass
	// ordinals lists an ordered StatefulSet's pods.
	ordinals []*initialPod
}

func newWorkload(id int32, member Member) *workload {
	top := member.Group.Top
	w := &workload{Ref: member.Group.Subject(member.Pod), id: id}
	w.serves = top != nil && !top.LacksScale() && !member.Mirror
	if top == nil {
		return w
	}
	w.job = top.Job
	w.system, w.voters = top.QuorumSystem(), top.Size()
	if top.Workload == nil {
		return w
	}
	w.desired = top.Workload.Desired
	w.ordered = top.Workload.Ordered
	w.minReady = seconds(int64(top.Workload.MinReadySeconds))
	w.deleting = top.Workload.Deleting
	if template := top.Workload.Template; template != nil {
		w.nodeName = template.NodeName
	}
	return w
}

// finish is for when all its pods have been counted.
func (w *workload) finish(edited state.Edited) {
	w.start = w.start.orAssumed()
	sortOrdinals(w.ordinals)
	wanted, scaled := edited.Replicas[w.Ref]
	if !scaled || w.newest == nil {
		return
	}
	w.added = min(max(0, wanted-max(w.desired, w.active)), MostAddedReplicas)
	if b := w.newest.budget; b != nil {
		b.added += w.added
	}
}

func (w *workload) describe() Workload {
	return Workload{Ref: w.Ref, Ready: w.ready, Start: w.start.Range}
}

type startTime struct {
	choice.Range
	probeDelay time.Duration
}

func (s *startTime) observe(pod *state.Pod) {
	if pod.Spec != nil {
		s.probeDelay = max(s.probeDelay, seconds(int64(pod.Spec.ProbeDelaySeconds)))
	}
	if pod.StartSeconds > 0 {
		s.Range = s.Including(seconds(int64(pod.StartSeconds)))
	}
}

func (s startTime) orAssumed() startTime {
	if s.Max == 0 {
		s.Min = assumedStart
	}
	s.Min = max(s.Min, s.probeDelay)
	s.Max = max(s.Min, s.Max) + imagePull
	return s
}

func seconds(count int64) time.Duration {
	return time.Duration(min(max(0, count), int64(longestWait/time.Second))) * time.Second
}
