package state

import "slices"

// The kinds that are read.
const (
	KindNode               = "Node"
	KindPod                = "Pod"
	KindBudget             = "PodDisruptionBudget"
	KindDeployment         = "Deployment"
	KindReplicaSet         = "ReplicaSet"
	KindStatefulSet        = "StatefulSet"
	KindDaemonSet          = "DaemonSet"
	KindJob                = "Job"
	KindAutoscaler         = "HorizontalPodAutoscaler"
	KindNamespace          = "Namespace"
	KindService            = "Service"
	KindServiceAccount     = "ServiceAccount"
	KindEvent              = "Event"
	KindQuota              = "ResourceQuota"
	KindLimitRange         = "LimitRange"
	KindPriorityClass      = "PriorityClass"
	KindRuntimeClass       = "RuntimeClass"
	KindPolicy             = "ValidatingAdmissionPolicy"
	KindPolicyBinding      = "ValidatingAdmissionPolicyBinding"
	KindClaim              = "PersistentVolumeClaim"
	KindVolume             = "PersistentVolume"
	KindCSINode            = "CSINode"
	KindValidatingWebhooks = "ValidatingWebhookConfiguration"
	KindMutatingWebhooks   = "MutatingWebhookConfiguration"
	KindEndpointSlice      = "EndpointSlice"
	KindCRD                = "CustomResourceDefinition"
)

// Kind is a kind of Kubernetes object that is read. Its feed is named after its resource.
type Kind struct {
	Name, Group string
	Feed        Feed
	// SavedAs is its name in the kubectl command that saves a cluster; empty to leave it out.
	SavedAs string
	Traits  Trait

	objects func(*State) list
}

// Trait is a set of the ways in which a kind is special.
type Trait int

// The traits.
const (
	// ClusterScoped kinds have no namespace.
	ClusterScoped Trait = 1 << iota
	// Essential kinds are those without which a cluster has no verdict.
	Essential
	// RehearsalOnly kinds are read by nothing else. An older role or dump lacks them.
	RehearsalOnly
	// OnDemand kinds are many and mostly of no use, so they are watched only where they matter. No rehearsal reads them.
	OnDemand
	// Recent kinds were not in the first commands that saved a cluster, so files that lack one never show that there is none.
	Recent
)

// Is reports whether the kind has the trait.
func (k Kind) Is(trait Trait) bool { return k.Traits&trait != 0 }

// kinds is the one table of what is read, and of where a State keeps it. Each row needs a conversion in package kubeobj.
func kinds(yield func(Kind) bool) {
	const admission = "admissionregistration.k8s.io"
	for _, kind := range [...]Kind{
		{KindNode, "", FeedNodes, "nodes", Essential | ClusterScoped, func(s *State) list { return of(&s.Nodes) }},
		{KindPod, "", FeedPods, "pods", Essential, func(s *State) list { return of(&s.Pods) }},
		{KindBudget, "policy", FeedBudgets, "pdb", Essential, func(s *State) list { return of(&s.Budgets) }},
		{KindDeployment, "apps", FeedDeployments, "deploy", 0, func(s *State) list { return of(&s.Workloads) }},
		{KindReplicaSet, "apps", FeedReplicaSets, "rs", 0, func(s *State) list { return of(&s.Workloads) }},
		{KindStatefulSet, "apps", FeedStatefulSets, "sts", 0, func(s *State) list { return of(&s.Workloads) }},
		{KindDaemonSet, "apps", FeedDaemonSets, "ds", 0, func(s *State) list { return of(&s.Workloads) }},
		{KindJob, "batch", FeedJobs, "jobs", RehearsalOnly | Recent, func(s *State) list { return of(&s.Jobs) }},
		{KindAutoscaler, "autoscaling", FeedAutoscalers, "hpa", 0, func(s *State) list { return of(&s.Autoscalers) }},
		{KindNamespace, "", FeedNamespaces, "ns", ClusterScoped, func(s *State) list { return of(&s.Namespaces) }},
		{KindService, "", FeedServices, "svc", OnDemand, func(s *State) list { return of(&s.Services) }},
		{KindServiceAccount, "", FeedServiceAccounts, "sa", 0, func(s *State) list { return of(&s.ServiceAccounts) }},
		{KindEvent, "", FeedEvents, "events", OnDemand, func(s *State) list { return of(&s.Events) }},
		{KindQuota, "", FeedResourceQuotas, "quota", RehearsalOnly, func(s *State) list { return of(&s.Quotas) }},
		{KindLimitRange, "", FeedLimitRanges, "limits", RehearsalOnly, func(s *State) list { return of(&s.LimitRanges) }},
		{KindPriorityClass, "scheduling.k8s.io", FeedPriorityClasses, "pc", RehearsalOnly | ClusterScoped, func(s *State) list { return of(&s.PriorityClasses) }},
		{KindClaim, "", FeedClaims, "pvc", RehearsalOnly, func(s *State) list { return of(&s.Claims) }},
		{KindVolume, "", FeedVolumes, "pv", RehearsalOnly | ClusterScoped, func(s *State) list { return of(&s.Volumes) }},
		{KindCSINode, "storage.k8s.io", FeedCSINodes, "csinodes", RehearsalOnly | ClusterScoped, func(s *State) list { return of(&s.CSINodes) }},
		{KindRuntimeClass, "node.k8s.io", FeedRuntimeClasses, FeedRuntimeClasses.Name(), RehearsalOnly | Recent | ClusterScoped, func(s *State) list { return of(&s.RuntimeClasses) }},
		{KindValidatingWebhooks, admission, FeedValidatingWebhooks, FeedValidatingWebhooks.Name(), ClusterScoped, func(s *State) list { return of(&s.WebhookSets) }},
		{KindMutatingWebhooks, admission, FeedMutatingWebhooks, FeedMutatingWebhooks.Name(), ClusterScoped, func(s *State) list { return of(&s.WebhookSets) }},
		{KindPolicy, admission, FeedPolicies, FeedPolicies.Name(), RehearsalOnly | Recent | ClusterScoped, func(s *State) list { return of(&s.Policies) }},
		{KindPolicyBinding, admission, FeedPolicyBindings, FeedPolicyBindings.Name(), RehearsalOnly | Recent | ClusterScoped, func(s *State) list { return of(&s.PolicyBindings) }},
		{KindEndpointSlice, "discovery.k8s.io", FeedEndpoints, "", OnDemand, func(s *State) list { return of(&s.Endpoints) }},
		{KindCRD, "apiextensions.k8s.io", FeedCRDs, "", OnDemand | ClusterScoped, func(s *State) list { return of(&s.CRDs) }},
	} {
		if !yield(kind) {
			return
		}
	}
}

// Kinds lists the kinds that are read.
func Kinds() []Kind { return slices.Collect(kinds) }

// KindNamed is zero for one that is not read.
func KindNamed(name string) Kind { return kindThat(func(k Kind) bool { return k.Name == name }) }

// Kind is zero for a feed that is not of Kubernetes objects.
func (f Feed) Kind() Kind { return kindThat(func(k Kind) bool { return k.Feed == f }) }

func kindThat(matches func(Kind) bool) Kind {
	for kind := range kinds {
		if matches(kind) {
			return kind
		}
	}
	return Kind{}
}

// EssentialFeeds lists those of the Essential kinds.
func EssentialFeeds() []Feed { return feedsThatAre(Essential) }

// RehearsalFeeds lists those of the RehearsalOnly kinds.
func RehearsalFeeds() []Feed { return feedsThatAre(RehearsalOnly) }

func feedsThatAre(trait Trait) []Feed {
	var feeds []Feed
	for kind := range kinds {
		if kind.Is(trait) {
			feeds = append(feeds, kind.Feed)
		}
	}
	return feeds
}
