// Package rehearsed reports what the rehearsal of the upgrade has shown: where it gets stuck, what goes down, and what is lost.
package rehearsed

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/roll"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Name is the check's name.
const Name finding.Check = "rehearsal"

// Outage is the reason of a workload that has no Ready pod for a time.
const Outage finding.Reason = "outage"

const (
	sticks        finding.Reason = "sticks"
	mayStick      finding.Reason = "may_stick"
	stranded      finding.Reason = "stranded"
	dataLoss      finding.Reason = "data_loss"
	exceedsWindow finding.Reason = "exceeds_window"
	podLost       finding.Reason = "pod_lost"
	quorumLost    finding.Reason = "quorum_lost"
	skipsWebhook  finding.Reason = "skips_webhook"
	assumption    finding.Reason = "assumption"
)

// Check declares the check.
func Check() checks.Check {
	return checks.Check{
		Name: Name,
		Reasons: []finding.Definition{
			checks.Reason(sticks, finding.Blocker, "WouldStick"),
			checks.Reason(mayStick, finding.Warning, "WouldStick"),
			checks.Reason(stranded, finding.Warning, "WouldStrandWorkload"),
			checks.Reason(dataLoss, finding.Warning, "WouldLoseData"),
			checks.Reason(quorumLost, finding.Warning, "WouldLoseQuorum"),
			checks.Reason(skipsWebhook, finding.Warning, "WouldSkipWebhook"),
			checks.Reason(exceedsWindow, finding.Warning, "ExceedsWindow"),
			checks.Reason(Outage, finding.Info, "WouldStrandWorkload"),
			checks.Reason(podLost, finding.Info, "WouldStrandWorkload"),
			checks.Reason(assumption, finding.Info, "WouldStick"),
		},
		Feeds: checks.Feeds{
			Needed:      []state.Feed{state.FeedNodes, state.FeedPods, state.FeedBudgets},
			Optional:    []state.Feed{state.FeedDeployments, state.FeedStatefulSets},
			Conditional: slices.Concat(admissionFeeds(), volumeFeeds(), policyFeeds(), []state.Feed{state.FeedJobs, state.FeedRuntimeClasses, state.FeedMaintenance}),
		},
		Namespaced: true,
		AnyTarget:  true,
		Run:        run,
		EachApp:    obstacles,
	}
}

// IsObstacle reports whether a finding is of a budget on which the upgrade sticks, or may.
func IsObstacle(f *finding.Finding) bool {
	return f.Check == Name && (f.Reason == sticks || f.Reason == mayStick)
}

func admissionFeeds() []state.Feed {
	return []state.Feed{state.FeedNamespaces, state.FeedServiceAccounts, state.FeedPriorityClasses, state.FeedResourceQuotas, state.FeedLimitRanges}
}

func policyFeeds() []state.Feed { return []state.Feed{state.FeedPolicies, state.FeedPolicyBindings} }

func volumeFeeds() []state.Feed {
	return []state.Feed{state.FeedClaims, state.FeedVolumes, state.FeedCSINodes}
}

func run(in *checks.Input) *checks.Outcome {
	out := in.Begin()
	if in.State.NoPodSpecs {
		return out.Skip("a snapshot of format 1 has no pod specs; take a new one")
	}
	if !out.NeedCluster() {
		return out
	}
	if in.Platform == "" {
		return out.Skip("the nodes are not those of AKS, AKS Arc or AKS engine")
	}
	if in.Rehearsal == nil || in.Rehearsal.Scenarios == 0 {
		out.Unknown("the first rehearsal is still running")
		return out
	}
	out.Want(wantedFeeds(in)...)
	out.Want(wantedRecentFeeds(in)...)
	out.WantOwners(func(*model.Owner) bool { return true })
	contradictions := in.Contradictions()
	for _, p := range in.Rehearsal.Pools {
		switch doubts := contradictionsIn(contradictions, p.Name); {
		case !in.Selected(p.Name):
		case p.Unexplained != nil:
			out.Unknown(unexplained(p))
		case p.Omission == roll.AutoProvisioned, p.Omission == roll.NodesUnseen:
			out.Gap("pool " + p.Name + " is not rehearsed: " + omission(p.Omission))
		case p.Nodes > 0:
			out.Unknowns = append(out.Unknowns, doubts...)
		}
	}
	for _, s := range in.Rehearsal.Stranded {
		out.Add(strandedWorkload(in, s))
	}
	impacts := newImpacts(in)
	for _, o := range in.Rehearsal.Outages {
		out.Add(outageOf(o, impacts.of(o)))
	}
	for _, q := range in.Rehearsal.LostQuorums {
		out.Add(lostQuorum(in, q))
	}
	for _, s := range in.Rehearsal.SkippedWebhooks {
		out.Add(skippedWebhook(s))
	}
	for _, a := range in.Rehearsal.Assumptions {
		out.Add(assumptionOf(in, a))
	}
	for _, loss := range in.Rehearsal.Losses {
		out.Add(lossOf(loss))
	}
	out.Add(windows(in)...)
	return out
}

// wantedFeeds leaves out the volumes' kinds where no pod has a claim.
func wantedFeeds(in *checks.Input) []state.Feed {
	if in.Rare("pods with claims").AnyGroup(func(g *model.PodGroup) bool { return g.Claims != "" || g.EphemeralClaims != "" }) {
		return slices.Concat(admissionFeeds(), volumeFeeds())
	}
	return admissionFeeds()
}

// wantedRecentFeeds lists those that can matter to this cluster. An older snapshot is judged without them, as it was.
func wantedRecentFeeds(in *checks.Input) []state.Feed {
	const firstMinorWithPolicies = 30
	if in.State.NoTemplates {
		return nil
	}
	var feeds []state.Feed
	if in.Rare("Jobs' pods").AnyGroup(func(g *model.PodGroup) bool { return g.Spec != nil && g.Owner.Group == "batch" }) {
		feeds = append(feeds, state.FeedJobs)
	}
	namesRuntime := func(pod *state.PodShape) bool { return pod != nil && pod.Spec != nil && pod.Spec.RuntimeClass != "" }
	if in.Rare("pods with a RuntimeClass").AnyGroup(func(g *model.PodGroup) bool { return namesRuntime(g.PodShape) }) ||
		in.Rare("templates with a RuntimeClass").AnyOwner(func(o *model.Owner) bool { return o.Workload != nil && namesRuntime(o.Workload.Template.Described()) }) {
		feeds = append(feeds, state.FeedRuntimeClasses)
	}
	if in.Current.Minor >= firstMinorWithPolicies {
		feeds = append(feeds, policyFeeds()...)
	}
	return feeds
}
