// Package pdb reports the PodDisruptionBudgets that would refuse an eviction now.
package pdb

import (
	"fmt"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks/advice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/fix"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Name is the check's name.
const Name finding.Check = "pdb"

const (
	azurePrecheck   finding.Reason = "azure_precheck"
	closesAtMinimum finding.Reason = "closes_at_minimum"
)

// Check declares the check. A closed budget's reason is its cause in the model.
func Check() checks.Check {
	cause := func(cause model.BudgetCause, level finding.Level) finding.Definition {
		return checks.Reason(finding.Reason(cause), level, "BudgetBlocksDrain")
	}
	return checks.Check{
		Name: Name,
		Reasons: []finding.Definition{
			cause(model.Overlapping, finding.Blocker),
			cause(model.SyncFailed, finding.Blocker),
			cause(model.UnmanagedPods, finding.Blocker),
			cause(model.SpecAllowsNone, finding.Blocker),
			cause(model.ReplacementPending, finding.Blocker),
			cause(model.UnhealthyPods, finding.Blocker),
			cause(model.TooFewReplicas, finding.Blocker),
			cause(model.OperatorManaged, finding.Info),
			// It passes by itself, so it alerts only when it blocks a drain.
			checks.Reason(finding.Reason(model.DisruptionInProgress), finding.Info, "DrainStuck"),
			checks.Reason(azurePrecheck, finding.Warning, "BudgetFailsPrecheck"),
			checks.Reason(closesAtMinimum, finding.Warning, "BudgetClosesAtMinimum"),
		},
		Feeds: checks.Feeds{
			Needed:   []state.Feed{state.FeedNodes, state.FeedPods, state.FeedBudgets},
			Optional: []state.Feed{state.FeedDeployments, state.FeedReplicaSets, state.FeedStatefulSets, state.FeedAutoscalers},
		},
		Namespaced: true,
		AnyTarget:  true,
		Run:        run,
		EachApp:    judgeBudgets,
	}
}

func run(in *checks.Input) *checks.Outcome {
	out := in.Begin()
	if out.NeedCluster() {
		guarded := func(g *model.PodGroup) bool { return len(g.Budgets) > 0 }
		out.WantOwners(func(o *model.Owner) bool { return slices.ContainsFunc(o.Groups, guarded) })
	}
	noPods := in.HasData(state.FeedPods) && !in.AnyGroup(model.Every)
	if in.State.Feeds[state.FeedPods].Partial || noPods {
		checkCoverage(in, out)
	} else if in.HasData(state.FeedPods) {
		checkCounted(in, out)
	}
	return out
}

func judgeBudgets(in *checks.Input, app *model.App) []*finding.Finding {
	var out checks.Outcome
	for _, b := range app.Budgets {
		if b.Closure != nil {
			out.Add(closedBudget(in, b))
		}
		out.Add(precheck(in, b), atMinimum(in, b))
	}
	return out.Findings
}

func budgetsWithoutPods(in *checks.Input) []*model.Budget {
	return in.Rare("budgets without their pods").Budgets(lacksItsPods)
}

func lacksItsPods(b *model.Budget) bool {
	expectsPods := b.ExpectedPods > 0 && b.SyncFailure == ""
	hasPods := b.CurrentHealthy > 0 || expectsPods
	return hasPods && len(b.Groups) == 0
}

// checkCounted holds data that is said to be complete to what the budgets have counted.
func checkCounted(in *checks.Input, out *checks.Outcome) {
	var unseen []string
	for _, b := range budgetsWithoutPods(in) {
		if b.CurrentHealthy > 0 {
			unseen = append(unseen, b.Ref().String())
		}
	}
	if unseen != nil {
		out.Unknown("the status of PodDisruptionBudget " + fix.List(unseen) + " counts healthy pods that the data lacks; read pods from all namespaces")
	}
}

// checkCoverage looks for signs that pods were saved without --all-namespaces.
func checkCoverage(in *checks.Input, out *checks.Outcome) {
	var unseen []string
	for _, b := range budgetsWithoutPods(in) {
		unseen = append(unseen, b.Ref().String())
	}
	if unseen != nil {
		slices.Sort(unseen)
		out.Unknown("the saved data does not have the pods of " + fix.List(unseen) + "; save pods with --all-namespaces")
	}
	groups := in.Groups(model.Every)
	if len(groups) == 0 {
		return
	}
	namespace := groups[0].Namespace
	if !slices.ContainsFunc(groups, func(g *model.PodGroup) bool { return g.Namespace != namespace }) {
		out.Gap("the saved pods are all in namespace " + namespace + ", so no other was checked; save with --all-namespaces, or pass --from.complete if you did")
	}
}

// precheck mirrors AKS's own validation, which looks at the spec alone and at every pool.
func precheck(in *checks.Input, b *model.Budget) *finding.Finding {
	if in.Platform != state.PlatformAKS || b.ExpectedPods == 0 {
		return nil
	}
	noneUnavailable := b.MaxUnavailable != "" && b.MaxUnavailable.Number() == 0
	allAvailable := b.MinAvailable != "" && b.MinAvailable.Of(b.ExpectedPods) >= b.ExpectedPods
	unsatisfiable := noneUnavailable || allAvailable
	hasReplica := func(g *model.PodGroup) bool { return slices.ContainsFunc(g.Pods, (*state.Pod).Active) }
	if !unsatisfiable || !slices.ContainsFunc(b.Groups, hasReplica) {
		return nil
	}
	f := finding.New(azurePrecheck, b.Ref(), nil, fmt.Sprintf("AKS may refuse to start an upgrade because of PodDisruptionBudget %s (UnsatisfiablePDB)", b.Ref()))
	f.Note("%s with %s expected. AKS has applied this test to the whole cluster, whichever pool is upgraded.",
		fix.BudgetRule(b.Budget), fix.Count(b.ExpectedPods, "pod"))
	if b.Closure != nil && b.Closure.Lasting {
		f.Suspect(advice.BudgetSuspect(b))
		f.Advise("The fix for this budget's %s finding fixes this too.", b.Closure.Cause)
	} else {
		f.AdviseChange(f.Object, "A drain would succeed. If AKS refuses, have the budget's owner relax it for the upgrade.")
	}
	return f
}
