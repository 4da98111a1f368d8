// Package sim is a cluster in simulated time: its pods, their controllers, budgets, quotas and the scheduler's queue.
// It knows no pool. Its caller adds, drains and deletes the nodes.
package sim

import (
	"cmp"
	"slices"
	"weak"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Cluster is what all the parts of one state have in common.
type Cluster struct {
	// Model gives the joins, which no edit changes. Edited gives what edits have asked for since.
	Model     *model.Model
	Edited    state.Edited
	Admission Admission
	Setting   *schedule.Setting
	Services  Services
	Pulls     model.FailedPulls
	Timing    choice.Timing
	// AfterStep, unless nil, is called whenever a world has played out an instant.
	AfterStep func(*World)
}

// Member is a pod of the state, with its group.
type Member struct {
	*state.Pod
	Group *model.PodGroup
}

// Node is a node of the state.
type Node struct {
	schedule.Machine
	Subject  choice.Subject
	Cordoned bool
}

// Input is what every world of some nodes and pods starts from. Worlds change nothing of it but its caches, so they must take turns.
type Input struct {
	*Cluster
	catalogue *schedule.Catalogue

	nodes   []initialNode
	pods    []initialPod
	classes []*podClass
	// daemons has a class for each DaemonSet whose template is known, the highest priority first.
	daemons []*podClass
	// untemplated lists the pods of the other DaemonSets, and static pods.
	untemplated []*initialPod
	workloads   []*workload
	budgets     []*budget
	meters      []*meter
	// ended is the last world that was played, whose storage the next one takes.
	ended weak.Pointer[World]
}

type initialNode struct {
	Machine
	cordoned bool
}

// initialPod is a pod of the state.
type initialPod struct {
	*state.Pod
	class   *podClass
	subject choice.Subject
	// broken is set on a pod that has been unready for long; its replacements are taken to be no better.
	broken bool
	// settled is set on one that is Ready and stays, so that a world need not read the state's pod.
	settled bool
	// slot is its place in an ordered StatefulSet, and node that of its node in the input.
	slot, node int32
}

const noNode = -1

// NewInput compiles nodes and pods. The members are sorted, and include every pod that shares a workload, budget or quota with one of them.
func NewInput(c *Cluster, nodes []Node, members []Member) *Input {
	in := &Input{Cluster: c, pods: make([]initialPod, 0, len(members))}
	classes := newClassifier(in)
	for _, member := range members {
		broken := model.Unready(member.Pod) && c.Model.Lasts(c.Model.ProblemOf(member.Pod))
		in.pods = append(in.pods, initialPod{Pod: member.Pod, class: classes.classOf(member), broken: broken, settled: member.Ready && member.Deletion == nil})
	}
	classes.addDaemonSets()
	in.catalogue = classes.compileShapes()
	in.nodes = make([]initialNode, 0, len(nodes))
	for _, n := range nodes {
		in.nodes = append(in.nodes, initialNode{Machine{Host: in.NewHost(n.Machine), Subject: n.Subject}, n.Cordoned})
	}
	in.nameSubjects()
	for i := range in.pods {
		p := &in.pods[i]
		p.count()
		if class := p.class; class.comeback == withItsNode && class.shape != nil && !class.workload.templated {
			in.untemplated = append(in.untemplated, p)
		}
	}
	for _, w := range in.workloads {
		w.finish(c.Edited)
	}
	for _, b := range in.budgets {
		b.finish(c.Edited)
	}
	return in
}

// NewHost prepares a machine for the worlds of this input.
func (in *Input) NewHost(machine schedule.Machine) *schedule.Host {
	return in.catalogue.NewHost(machine)
}

// LabelKeys lists the labels that its worlds read of a machine.
func (in *Input) LabelKeys() []string { return in.catalogue.LabelKeys() }

// nameSubjects goes by each pod's place on its node, so that pods elsewhere change nothing. A workload goes by its first pod.
func (in *Input) nameSubjects() {
	nodes := make(map[string]int32, len(in.nodes))
	var next int32
	for _, n := range in.nodes {
		nodes[n.Host.Name] = next
		next++
	}
	pods := make([]int, len(in.nodes)+1)
	for i := range in.pods {
		p := &in.pods[i]
		var node choice.Subject
		p.node = noNode
		if at, known := nodes[p.Node]; known {
			p.node, node = at, in.nodes[at].Subject
		}
		place, given := in.Edited.Places[p.Pod]
		if !given {
			place = pods[p.node-noNode]
		}
		p.subject = node.Child(place)
		pods[p.node-noNode]++
		p.class.workload.subject = cmp.Or(p.class.workload.subject, p.subject)
	}
}

// count adds the pod to the figures of its workload and budget.
func (p *initialPod) count() {
	w := p.class.workload
	w.start.observe(p.Pod)
	if w.ordered {
		w.ordinals = append(w.ordinals, p)
	}
	if p.Active() {
		w.active++
		w.newest = p.class
	}
	if p.Active() && p.Ready {
		w.ready++
	}
	comesBack := p.Deletion == nil || p.class.comeback == afterItIsGone
	if comesBack && !p.broken && p.class.budget != nil {
		p.class.budget.reachable++
	}
}

func sortOrdinals(pods []*initialPod) {
	slices.SortStableFunc(pods, func(a, b *initialPod) int { return cmp.Compare(model.Ordinal(a.Name), model.Ordinal(b.Name)) })
	var slot int32
	for _, p := range pods {
		p.slot = slot
		slot++
	}
}

// AsksFor reports whether a pod that is evicted needs a node with one of these labels.
func (in *Input) AsksFor(keys []string) bool {
	return slices.ContainsFunc(in.classes, func(class *podClass) bool {
		if class.next.shape == nil || class.comeback == withItsNode {
			return false
		}
		return slices.ContainsFunc(class.next.shape.RequiredLabels(), func(key string) bool { return slices.Contains(keys, key) })
	})
}

// Guarded is what a search needs to know of a budget's pods.
type Guarded struct {
	Nodes     []choice.Subject
	Workloads []choice.Subject
}

// GuardedBy lists where a budget's pods are today, and whose they are.
func (in *Input) GuardedBy(ref state.Ref) Guarded {
	var guarded Guarded
	hosts := map[string]bool{}
	for i := range in.pods {
		p := &in.pods[i]
		if p.class.budget == nil || p.class.budget.Ref() != ref {
			continue
		}
		hosts[p.Node] = true
		if owner := p.class.workload.subject; !slices.Contains(guarded.Workloads, owner) {
			guarded.Workloads = append(guarded.Workloads, owner)
		}
	}
	for _, n := range in.nodes {
		if hosts[n.Host.Name] {
			guarded.Nodes = append(guarded.Nodes, n.Subject)
		}
	}
	return guarded
}

// Budgets lists those that guard its pods.
func (in *Input) Budgets() []state.Ref {
	var all []state.Ref
	for _, b := range in.budgets {
		all = append(all, b.Ref())
	}
	return all
}

// LoadWithout is what each node holds besides some of the members, which are given by their places.
func (in *Input) LoadWithout(members []bool) map[string]*schedule.Load {
	loads := make([]schedule.Load, len(in.nodes))
	for i := range in.pods {
		if p := &in.pods[i]; !members[i] && p.node != noNode && p.class.shape != nil {
			loads[p.node].Add(p.class.shape)
		}
	}
	byNode := make(map[string]*schedule.Load, len(loads))
	for i, n := range in.nodes {
		byNode[n.Host.Name] = &loads[i]
	}
	return byNode
}
