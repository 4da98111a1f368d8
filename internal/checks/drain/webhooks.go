package drain

import (
	"fmt"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks/advice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/edit"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/eviction"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/fix"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

const coversNodes = "It must approve changes to Nodes, and its namespaceSelector does not apply to those."

// webhookFindings gives each configuration its worst finding.
func webhookFindings(in *checks.Input) []*finding.Finding {
	var findings []*finding.Finding
	reported := map[*state.WebhookSet]bool{}
	for _, judge := range []func(*checks.Input, *model.Webhook) *finding.Finding{down, deadlock, nodeDeadlock, targetsEvictions, seesEvictions} {
		for _, w := range in.Webhooks {
			if reported[w.Configuration] {
				continue
			}
			if f := judge(in, w); f != nil {
				reported[w.Configuration] = true
				f.Blame(w.Service.Namespace)
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// coversAny reports whether some pod that matches is covered.
func coversAny(in *checks.Input, covers func(*state.PodShape) bool, match func(*state.Pod) bool) bool {
	return in.AnyGroup(func(g *model.PodGroup) bool { return covers(g.PodShape) && slices.ContainsFunc(g.Pods, match) })
}

func down(in *checks.Input, w *model.Webhook) *finding.Finding {
	recreated := func(pod *state.Pod) bool { return !pod.Mirror && !pod.Finished() }
	if !w.Down {
		return nil
	}
	var refused []string
	// Conditions are evaluated only for the creation of pods.
	conditionsMet := w.Conditional && coversAny(in, w.Covers, recreated)
	switch {
	case !coversAny(in, w.MayCover, recreated):
	case w.OnEviction && !conditionsMet:
		refused = append(refused, "pods cannot be evicted")
	default:
		refused = append(refused, "pods cannot be created")
	}
	if w.CoversNodes {
		refused = append(refused, "nodes cannot be replaced")
	}
	if refused == nil {
		return nil
	}
	f := finding.New(webhookDown, w.Configuration.Ref(), nil, fmt.Sprintf("Webhook %s is down and has failurePolicy: Fail, so %s", w.Name, fix.List(refused)))
	f.Note("Service %s has had no ready endpoint%s.", w.Service, advice.ForAge(in, w.DownSince))
	if unready := state.Filter(w.Backends, model.Unready); unready != nil {
		problem := in.ProblemOf(unready[0])
		f.Note("%s", advice.PodProblem(in, problem))
		f.Suspect(advice.BreakdownSuspects(in, problem)...)
	}
	if w.CoversNodes {
		f.Note(coversNodes)
	}
	if w.Conditional && !conditionsMet {
		f.Level = finding.Warning
		f.Note("Its matchConditions, which are not evaluated here, may exempt these requests.")
	}
	f.Fix = webhookFix(in, w)
	f.HoldsDrain = slices.ContainsFunc(in.Cordoned, func(n *model.Node) bool { return n.Drain.Blocked() && slices.Contains(n.Drain.Webhooks, w) })
	return f
}

func webhookFix(in *checks.Input, w *model.Webhook) []finding.Step {
	siblings := state.Filter(in.Webhooks, func(other *model.Webhook) bool { return other.Configuration == w.Configuration && other.Down })
	var names []string
	for _, sibling := range siblings {
		names = append(names, sibling.Name)
	}
	const bypass = "If they cannot start, let requests pass while it is down; its policies are not enforced during that time."
	return []finding.Step{
		{Text: "Bring back the pods behind Service " + w.Service.String() + "."},
		in.Commands.Step(bypass, edit.FailOpen(w.Configuration.Ref(), names)),
	}
}

// deadlock warns of a webhook that must be up for the pods that it needs to come up.
func deadlock(in *checks.Input, w *model.Webhook) *finding.Finding {
	if !w.FailsClosed || !w.OnCreate || w.Service.Name == "" || w.Configuration.Manager == state.ManagedByAKS {
		return nil
	}
	needed := state.Filter(w.Backends, func(pod *state.Pod) bool { return w.Covers(pod.PodShape) })
	if needed == nil {
		agents := in.Rare("the system's DaemonSets").Groups(func(g *model.PodGroup) bool {
			return g.Namespace == "kube-system" && g.Owner.Kind == state.KindDaemonSet
		})
		needed = model.PodsOf(state.Filter(agents, func(g *model.PodGroup) bool { return w.Covers(g.PodShape) }))
	}
	if needed == nil {
		return nil
	}
	f := finding.New(webhookDeadlock, w.Configuration.Ref(), nil, fmt.Sprintf("Webhook %s has failurePolicy: Fail and must admit pods that it depends on", w.Name))
	f.Blame(w.Service.Namespace) // First, since its owner is the finding's.
	f.Blame(needed[0].Namespace)
	f.Note("One such pod is %s. If Service %s loses its last pod in the upgrade, neither can come back.", needed[0].Ref(), w.Service)
	f.Advise("Exempt namespace %s with the webhook's namespaceSelector.", needed[0].Namespace)
	if gatesNodes(w) {
		explainNodeDeadlock(w, f)
	}
	return f
}

func gatesNodes(w *model.Webhook) bool {
	return w.InCluster && w.CoversNodes && w.OnNodeWrite && !w.Conditional && w.Configuration.Manager != state.ManagedByAKS
}

// nodeDeadlock warns of a webhook that must be up for the nodes that it runs on to come up.
func nodeDeadlock(_ *checks.Input, w *model.Webhook) *finding.Finding {
	if !gatesNodes(w) {
		return nil
	}
	f := finding.New(webhookDeadlock, w.Configuration.Ref(), nil, fmt.Sprintf("Webhook %s has failurePolicy: Fail and must admit the nodes that it runs on", w.Name))
	explainNodeDeadlock(w, f)
	return f
}

func explainNodeDeadlock(w *model.Webhook, f *finding.Finding) {
	f.Note(coversNodes)
	f.Note("While Service %s has no ready pod, those changes are refused, so a node may fail to join, to get its pod CIDR or to be cordoned.", w.Service)
	f.Advise("Leave nodes out of its rules, or give its rule for nodes failurePolicy: Ignore; that rule is then not enforced while it is down.")
}

// targetsEvictions comes before seesEvictions, so that a wildcard's information hides no warning in its configuration.
func targetsEvictions(in *checks.Input, w *model.Webhook) *finding.Finding {
	if w.Wildcard {
		return nil
	}
	return seesEvictions(in, w)
}

func seesEvictions(in *checks.Input, w *model.Webhook) *finding.Finding {
	if !w.OnEviction || !coversAny(in, w.MayCover, eviction.Drained) {
		return nil
	}
	f := finding.New(evictionWebhook, w.Configuration.Ref(), nil, fmt.Sprintf("Webhook %s can refuse evictions, whatever budgets allow", w.Name))
	f.Note("It is called for pods/eviction. Its answers cannot be known without trying one.")
	if w.Wildcard && !w.Down {
		f.Level = finding.Info
		f.Note("It is called for every resource, as a policy engine is, and such a webhook seldom refuses an eviction.")
	}
	f.Advise("Check that it allows evictions or moves the pods itself, then accept this finding.")
	return f
}
