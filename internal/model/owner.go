package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// PodGroup is pods of one shape. What depends on labels alone is worked out once for each group.
type PodGroup struct {
	*state.PodShape
	Pods []*state.Pod
	// Top is nil for pods without a controller.
	Top *Owner
	Cover
}

// Subject is the object of a finding about one of the group's pods: its workload, or else the pod.
func (g *PodGroup) Subject(pod *state.Pod) state.Ref {
	if g.Top == nil {
		return pod.Ref()
	}
	return g.Top.Ref
}

// Owner is the workload at the top of some pods' chain of controllers.
type Owner struct {
	state.Ref
	APIGroup string
	// Workload is nil when the object itself is not known.
	Workload *state.Workload
	// Job is nil for another kind, and for a Job that has finished or was not read.
	Job    *state.Job
	Groups []*PodGroup
}

func (m *Model) indexAutoscalers() {
	m.autoscalers = make(map[state.Ref]*state.Autoscaler, len(m.State.Autoscalers))
	for _, a := range m.State.Autoscalers {
		if known := m.autoscalers[a.Target]; known == nil || a.Name < known.Name {
			m.autoscalers[a.Target] = a
		}
	}
}

func (m *Model) updateJobs(jobs state.Difference[state.Job]) {
	for _, job := range jobs.Gone {
		delete(m.jobs, job.Ref())
	}
	for _, job := range jobs.Came {
		m.jobs[job.Ref()] = job
	}
}

func groupPods(pods []*state.Pod) []*PodGroup {
	var groups []*PodGroup
	byShape := map[*state.PodShape]*PodGroup{}
	for rest := pods; len(rest) > 0; {
		run := leadingReplicas(rest)
		rest = rest[len(run):]
		shape := run[0].PodShape
		if byShape[shape] == nil {
			byShape[shape] = &PodGroup{PodShape: shape}
			groups = append(groups, byShape[shape])
		}
		// A part of the state's own slice would keep that alive, with the pods that have since gone.
		g := byShape[shape]
		g.Pods = append(g.Pods, run...)
	}
	return groups
}

func leadingReplicas(pods []*state.Pod) []*state.Pod {
	count := 1
	for count < len(pods) && pods[count].PodShape == pods[0].PodShape {
		count++
	}
	return pods[:count]
}

func (m *Model) addToOwner(g *PodGroup, app *App) {
	if g.Owner.Kind == "" {
		return
	}
	top := m.TopOwner(g.PodShape)
	ref := ownerRef(g.Namespace, top)
	g.Top = m.owners[ref]
	if g.Top == nil {
		g.Top = &Owner{Ref: ref, APIGroup: top.Group}
		switch top.Group {
		case "apps":
			g.Top.Workload = m.workloads[ref]
		case "batch":
			g.Top.Job = m.jobs[ref]
		}
		m.owners[ref] = g.Top
		app.Owners = append(app.Owners, g.Top)
	}
	g.Top.Groups = append(g.Top.Groups, g)
}

func ownerRef(namespace string, owner state.Owner) state.Ref {
	return state.Ref{Kind: owner.Kind, Namespace: namespace, Name: owner.Name}
}

// TopOwner looks through a ReplicaSet.
func (m *Model) TopOwner(shape *state.PodShape) state.Owner {
	direct := shape.Owner
	if direct.Kind != state.KindReplicaSet {
		return direct
	}
	if set := m.workloads[ownerRef(shape.Namespace, direct)]; set != nil {
		return cmp.Or(set.Owner, direct)
	}
	return ownerByName(shape)
}

// ownerByName is the Deployment that a ReplicaSet's name gives away, or else the pods' own controller.
func ownerByName(shape *state.PodShape) state.Owner {
	name, hashed := strings.CutSuffix(shape.Owner.Name, "-"+shape.Labels.Get("pod-template-hash"))
	if hashed && shape.Owner.Kind == state.KindReplicaSet {
		return state.Owner{Group: "apps", Kind: state.KindDeployment, Name: name}
	}
	return shape.Owner
}

// Scalable reports whether `kubectl scale` is known to work on the owner.
func (o *Owner) Scalable() bool {
	if o.APIGroup == "apps" {
		return o.Kind != state.KindDaemonSet
	}
	return o.APIGroup == "" && o.Kind == "ReplicationController"
}

// LacksScale reports whether the owner is known to have no scale subresource.
func (o *Owner) LacksScale() bool {
	if o.APIGroup == "apps" {
		return o.Kind == state.KindDaemonSet
	}
	return o.APIGroup == "batch"
}

func (o *Owner) String() string { return o.Kind + " " + o.Name }

// AutoscalerOf is nil for a workload that no HorizontalPodAutoscaler scales.
func (m *Model) AutoscalerOf(workload state.Ref) *state.Autoscaler { return m.autoscalers[workload] }

// ComparePods orders by namespace and name.
func ComparePods(a, b *state.Pod) int {
	if a.PodShape != b.PodShape && a.Namespace != b.Namespace {
		return strings.Compare(a.Namespace, b.Namespace)
	}
	return strings.Compare(a.Name, b.Name)
}

// PodsOf lists the groups' pods, sorted.
func PodsOf(groups []*PodGroup) []*state.Pod {
	var pods []*state.Pod
	for _, g := range groups {
		pods = append(pods, g.Pods...)
	}
	slices.SortFunc(pods, ComparePods)
	return pods
}

// PodsOwnedBy lists a workload's pods, sorted.
func (m *Model) PodsOwnedBy(w *state.Workload) []*state.Pod {
	m.noteObject(w.Ref())
	if o := m.owners[w.Ref()]; o != nil {
		return PodsOf(o.Groups)
	}
	return nil
}
