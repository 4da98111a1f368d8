package model

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

const (
	systemNamespace = "kube-system"
	// Nearly everything is down when downForEachUp workloads are for each that is up. Fewer than fewestDown say nothing of the cluster.
	downForEachUp = 9
	fewestDown    = 3
)

// DNSRef is the Service that stands for the cluster's DNS.
func DNSRef() state.Ref {
	return state.Ref{Kind: state.KindService, Namespace: systemNamespace, Name: "kube-dns"}
}

// ServesDNS reports whether pods of that shape are the cluster's DNS.
func ServesDNS(shape *state.PodShape) bool {
	if shape.Namespace != systemNamespace {
		return false
	}
	return shape.Labels.Get("k8s-app") == "kube-dns" || ownerByName(shape).Name == "coredns"
}

// Breakdown is a workload that has no Ready pod, and is not merely starting.
type Breakdown struct {
	Object state.Ref
	// Problem is the first that lasts. It is nil for a workload without pods, and Workload is then set.
	Problem  *PodProblem
	Workload *state.Workload
}

// DNSDown is nil while a pod of the cluster's DNS is Ready, or the data does not show it.
func (m *Model) DNSDown() *Breakdown {
	if m.clusterSwitchedOff() {
		return nil
	}
	groups := m.Rare("DNS pods").Groups(func(g *PodGroup) bool { return ServesDNS(g.PodShape) })
	if slices.ContainsFunc(groups, hasReadyPod) {
		return nil
	}
	if problem := m.lastingProblem(groups, Every); problem != nil {
		return &Breakdown{Object: DNSRef(), Problem: problem}
	}
	for _, w := range m.Rare("DNS without replicas").Workloads(isDNSWithoutReplicas) {
		if s := m.shortfallOf(w); s.Problems == nil && s.Lasting {
			return &Breakdown{Object: DNSRef(), Workload: w}
		}
	}
	return nil
}

func isDNSWithoutReplicas(w *state.Workload) bool {
	return w.Namespace == systemNamespace && w.Name == "coredns" && w.Ready == 0 && Short(w)
}

// NearlyAllDown lists the workloads that are down, sorted, if few others are up; else nil.
func (m *Model) NearlyAllDown() []Breakdown {
	if m.clusterSwitchedOff() {
		return nil
	}
	owners := search(m, sift(m, "workloads without a Ready pod", ownersOf, isDown), ownersOf, func(o *Owner) bool { return m.downBy(o) != nil })
	if len(owners) < fewestDown || !widespread(owners) || exceeds(m, ownersOf, isUp, len(owners)/downForEachUp) {
		return nil
	}
	var down []Breakdown
	for _, o := range owners {
		down = append(down, Breakdown{Object: o.Ref, Problem: m.downBy(o)})
	}
	slices.SortFunc(down, func(a, b Breakdown) int { return a.Object.Compare(b.Object) })
	return down
}

// widespread is false for one or two teams' trouble, which is their own and may be all that was saved.
func widespread(down []*Owner) bool {
	namespaces := map[string]bool{}
	for _, o := range down {
		namespaces[o.Namespace] = true
	}
	return len(namespaces) >= fewestDown || namespaces[systemNamespace] && len(namespaces) > 1
}

// isService leaves out Jobs, which need not be Ready, and DaemonSets, whose pods on the host's network outlive most faults.
func isService(o *Owner) bool { return !o.LacksScale() }

func isUp(o *Owner) bool { return isService(o) && slices.ContainsFunc(o.Groups, hasReadyPod) }

func isDown(o *Owner) bool { return isService(o) && !isUp(o) }

func hasReadyPod(g *PodGroup) bool {
	return slices.ContainsFunc(g.Pods, func(pod *state.Pod) bool { return pod.Ready && pod.Active() })
}

// downBy passes over pods without a running node: a pool may be scaled to zero on purpose.
func (m *Model) downBy(o *Owner) *PodProblem {
	if !isDown(o) {
		return nil
	}
	return m.lastingProblem(o.Groups, func(pod *state.Pod) bool {
		n := m.nodes[pod.Node]
		return n != nil && !m.Parked(n)
	})
}

func (m *Model) lastingProblem(groups []*PodGroup, counts func(*state.Pod) bool) *PodProblem {
	for _, pod := range state.Filter(PodsOf(groups), Unready) {
		if problem := m.ProblemOf(pod); counts(pod) && m.Lasts(problem) {
			return &problem
		}
	}
	return nil
}
