package rehearsed

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/fix"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// impacts weighs the outages of one rehearsal.
type impacts struct {
	in *checks.Input
	// selectors has those of each namespace's Services. A live cluster's are read only in some namespaces.
	selectors map[string][]state.Labels
	webhooks  map[*model.Owner]bool
}

func newImpacts(in *checks.Input) impacts {
	all := impacts{in, map[string][]state.Labels{}, map[*model.Owner]bool{}}
	for _, s := range in.State.Services {
		if s.Selector != "" {
			all.selectors[s.Namespace] = append(all.selectors[s.Namespace], s.Selector)
		}
	}
	for _, w := range in.Webhooks {
		for _, g := range w.BackendGroups {
			all.webhooks[g.Top] = true
		}
	}
	return all
}

func (all impacts) of(o *rehearsal.Outage) finding.Impact {
	impact := finding.Impact{MaxSeconds: int(o.Duration.Max.Seconds())}
	pod := &state.PodShape{}
	owner := all.in.Owner(o.Object)
	if owner != nil && len(owner.Groups) > 0 {
		pod = owner.Groups[0].PodShape
	}
	described := descriptionOf(o.Object.Name, pod)
	controller := isController(described, pod)
	selectors := all.selectors[o.Object.Namespace]
	switch {
	// Only the webhooks for pods and nodes are read, so the others are known by name.
	case owner != nil && all.webhooks[owner], described.has("webhook", "webhooks", "admission"):
		impact.Role = "is a webhook"
	case pod.Claims != "":
		impact.Role = "holds data"
	case !controller && slices.ContainsFunc(selectors, pod.Labels.Contains):
		impact.Role = "serves traffic"
	}
	long := o.Duration.Max > finding.BriefOutage
	if long && !o.Lasting {
		impact.Why = whySoLong(o, pod, all.in.Rehearsal.Timing)
	}
	mayServe := !controller && selectors == nil
	switch {
	case o.Lasting:
		impact.Weight, impact.MaxSeconds = finding.Lasting, 0
	case all.in.ManagedBy(o.Object).Tool == state.ManagedByAKS:
		impact.Weight = finding.Minor
	case long, impact.Role != "", mayServe:
		impact.Weight = finding.Felt
	case controller:
		impact.Weight = finding.Minor
	}
	return impact
}

// description is the words of a workload's name and of the labels that say what it is.
// No field tells a controller, so its name must; that only decides what is folded.
type description []string

func descriptionOf(name string, pod *state.PodShape) description {
	text := name + " " + pod.Labels.Get("app.kubernetes.io/component") + " " + pod.Labels.Get("control-plane")
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

func (d description) has(wanted ...string) bool {
	return slices.ContainsFunc(d, func(word string) bool { return slices.Contains(wanted, word) })
}

func isController(d description, pod *state.PodShape) bool {
	ownAccount := pod.ServiceAccount != "" && pod.ServiceAccount != "default"
	return ownAccount && d.has("controller", "controllers", "operator", "autoscaler", "exporter") && !d.has("ingress", "gateway", "proxy")
}

// whySoLong names the steps between an eviction and a Ready pod, each at its slowest.
func whySoLong(o *rehearsal.Outage, pod *state.PodShape, timing rehearsal.Timing) string {
	var steps []string
	rest := o.Duration.Max
	add := func(format string, most time.Duration) {
		if most > 0 {
			steps = append(steps, fmt.Sprintf(format, fix.Estimate(most)))
			rest -= most
		}
	}
	if o.Object.Kind == state.KindStatefulSet {
		add("the old pod takes its grace period of %s to stop", time.Duration(pod.GraceSeconds)*time.Second)
	}
	awaited := "a node with room"
	if pod.Claims != "" {
		add("its disk takes %s to move", timing.DiskMove.Max)
		awaited += " that can attach its disk"
	}
	add("the new pod takes %s to start", o.Start.Max)
	if rest >= time.Minute {
		steps = append(steps, "the rest is waiting, such as for "+awaited)
	}
	return "At worst, " + strings.Join(steps, "; ") + "."
}
