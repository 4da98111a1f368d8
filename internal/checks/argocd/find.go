package argocd

import (
	"slices"
	"strings"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// workload is one of Argo CD's workloads. Where only its pods are known, the Workload is made up from them.
type workload struct {
	*state.Workload
	Component string
	// Pods leaves out those that have finished.
	Pods []*state.Pod
	// Fault is nil for a workload that has its replicas and room to replace them.
	Fault *workloadFault
}

// findWorkloads finds the workloads of every Argo CD, sorted.
func findWorkloads(m *model.Model) []*workload {
	var own, redis []*workload
	for _, w := range findCandidates(m) {
		w.Component = argoComponent(w.Workload)
		if w.Component != "" {
			own = append(own, w)
			continue
		}
		w.Component = redisComponent(w.Workload)
		if w.Component != "" {
			redis = append(redis, w)
		}
	}
	// The Redis HA chart labels its objects as its own, so only their company gives them away.
	redis = state.Filter(redis, func(r *workload) bool { return slices.ContainsFunc(own, r.installedWith) })
	all := slices.Concat(own, redis)
	for _, w := range all {
		w.Pods = state.Filter(w.Pods, func(pod *state.Pod) bool { return !pod.Finished() })
		w.Fault = faultOf(m, w)
	}
	all = state.Filter(all, func(w *workload) bool { return w.Kind != state.KindPod || len(w.Pods) > 0 })
	slices.SortFunc(all, func(a, b *workload) int { return a.Ref().Compare(b.Ref()) })
	return all
}

func findCandidates(m *model.Model) []*workload {
	var candidates []*workload
	for _, w := range m.Rare("Argo CD's workloads").Workloads(mayRunArgo) {
		candidates = append(candidates, &workload{Workload: w, Pods: m.PodsOwnedBy(w)})
	}
	seen := map[*model.Owner]bool{}
	for _, g := range m.Rare("Argo CD's pods").Groups(func(g *model.PodGroup) bool { return mayBeArgo(g.Labels) }) {
		workloadKnown := g.Top != nil && g.Top.Workload != nil
		switch {
		case workloadKnown:
		case g.Top == nil:
			for _, pod := range g.Pods {
				candidates = append(candidates, workloadFromPods(pod.Ref(), []*state.Pod{pod}))
			}
		case !g.Top.LacksScale() && !seen[g.Top]:
			seen[g.Top] = true
			candidates = append(candidates, workloadFromPods(g.Top.Ref, model.PodsOf(g.Top.Groups)))
		}
	}
	return candidates
}

func mayRunArgo(w *state.Workload) bool {
	if w.Template == nil || w.Kind == state.KindDaemonSet || w.Kind == state.KindReplicaSet {
		return false
	}
	return mayBeArgo(w.Template.Labels) || mayBeArgo(w.Labels)
}

// mayBeArgo is a quick test that spares nearly every workload the exact one.
func mayBeArgo(l state.Labels) bool {
	return strings.Contains(string(l), "argocd") || strings.Contains(string(l), "redis-ha")
}

func argoComponent(w *state.Workload) string {
	if component := state.ArgoComponent(w.Template.Labels); component != "" {
		return component
	}
	return state.ArgoComponent(w.Labels)
}

func redisComponent(w *state.Workload) string {
	for _, labels := range []state.Labels{w.Template.Labels, w.Labels} {
		if app := labels.Get("app"); app == "redis-ha" || app == "redis-ha-haproxy" {
			return app
		}
	}
	return ""
}

func (w *workload) installedWith(argo *workload) bool {
	release := w.Template.Labels.Get("release")
	instance := argo.Template.Labels.Get("app.kubernetes.io/instance")
	sameRelease := release == "" || instance == "" || release == instance
	return w.Namespace == argo.Namespace && sameRelease
}

// ActivePods counts the pods that are replicas.
func (w *workload) ActivePods() int { return len(state.Filter(w.Pods, (*state.Pod).Active)) }

// Short reports whether the workload has lacked a pod for longer than the grace period.
func (w *workload) Short() bool { return w.Fault != nil && w.Fault.Cause != "" }

func workloadFromPods(ref state.Ref, pods []*state.Pod) *workload {
	active := state.Filter(pods, (*state.Pod).Active)
	var created time.Time
	ready := 0
	for _, pod := range active {
		created = state.Earliest(created, pod.Created)
		if pod.Ready {
			ready++
		}
	}
	return &workload{Pods: pods, Workload: &state.Workload{
		Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Labels: pods[0].Labels,
		Template: &state.Template{Labels: pods[0].Labels, ServiceAccount: pods[0].ServiceAccount},
		Created:  created, Desired: len(active), Ready: ready,
	}}
}
