package argocd

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

const argoSecretInit = "redis-secret-init"

// A CronJob names each Job after the minute at which it was due.
var scheduledJob = regexp.MustCompile(`-\d{8,}$`)

// findStuckHooks lists the Jobs of Argo CD's chart that do not finish, sorted. Helm installs or
// upgrades nothing before they do, so on a first install they are all that there is to find.
func findStuckHooks(m *model.Model) []*workload {
	var stuck []*workload
	for _, owner := range m.Rare("Argo CD's hooks").Owners(func(o *model.Owner) bool { return argoHookComponent(o) != "" }) {
		hook := workloadFromPods(owner.Ref, model.PodsOf(owner.Groups))
		hook.Component = argoHookComponent(owner)
		hook.Fault = hookFault(m, hook)
		if hook.Fault != nil {
			stuck = append(stuck, hook)
		}
	}
	slices.SortFunc(stuck, func(a, b *workload) int { return a.Ref().Compare(b.Ref()) })
	return stuck
}

func argoHookComponent(owner *model.Owner) string {
	if owner.Kind != state.KindJob {
		return ""
	}
	// The groups have no order, and the answer must not depend on it.
	component := ""
	for _, g := range owner.Groups {
		component = max(component, hookComponent(owner.Name, g.Labels))
	}
	return component
}

func hookComponent(job string, labels state.Labels) string {
	partOfArgo := labels.Get("app.kubernetes.io/part-of") == "argocd"
	component := labels.Get("app.kubernetes.io/component")
	switch {
	case labels.Get("app.kubernetes.io/name") == "argocd-"+argoSecretInit, strings.HasSuffix(job, "argocd-"+argoSecretInit):
		return argoSecretInit
	case !partOfArgo, scheduledJob.MatchString(job):
		return ""
	case component == argoSecretInit, labels.Get("app.kubernetes.io/managed-by") == "Helm":
		return cmp.Or(component, job)
	default:
		return ""
	}
}

func hookFault(m *model.Model, hook *workload) *workloadFault {
	if slices.ContainsFunc(hook.Pods, func(pod *state.Pod) bool { return pod.Phase == state.PhaseSucceeded }) {
		return nil
	}
	if problem, found := earliestProblem(m, hook); found {
		return podFault(m, hook, problem)
	}
	// With restartPolicy: Never, each try leaves a failed pod.
	failed := state.Filter(hook.Pods, (*state.Pod).Finished)
	stillTrying := hook.ActivePods() > 0 && len(failed) < state.CrashLoopRestarts
	if stillTrying || !slices.ContainsFunc(failed, func(pod *state.Pod) bool { return m.Outlasts(pod.Created, m.Grace) }) {
		return nil
	}
	last := slices.MaxFunc(failed, func(a, b *state.Pod) int { return a.Created.Compare(b.Created) })
	return podFault(m, hook, model.PodProblem{Pod: last, Kind: model.Failed, Cause: "crash_loop", Since: last.Created})
}
