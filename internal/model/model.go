// Package model joins a state into the facts that checks share: pools, owners, why a
// budget is closed, what blocks a drain. It holds no prose, and only Update changes its facts.
// A Model remembers its searches, so it is not safe for concurrent use.
package model

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/eviction"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/expression"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/support"
)

// Defaults for the grace periods.
const (
	DefaultGrace       = 5 * time.Minute
	DefaultCordonGrace = time.Hour
)

// Options are the user's choices that change facts. The zero value is usable.
type Options struct {
	RequestedTarget semver.Version
	// NodeImageOnly asks about an upgrade of the node images, in place of any version.
	NodeImageOnly bool
	PoolLabel     string
	// SelectedPools are those that were asked about; empty for all.
	SelectedPools []string
	// Grace is how long a passing state may last; slow ones get three times as long.
	Grace       time.Duration
	CordonGrace time.Duration
	// UpgradeBegan is set by a caller that has watched the upgrade from its start.
	UpgradeBegan time.Time
	// FirstImages is each pool's oldest node image when such a caller first saw it. It is nil for an upgrade of the version.
	FirstImages map[string]string

	// AzureTool limits the fixes to what it can say.
	AzureTool state.AzureTool

	// Calendar is AKS's. On AKS, nil stands for the built-in one.
	Calendar *support.Table

	RequestedEngine semver.Version
	// ExtraEngineSupport adds to and overrides the built-in table.
	ExtraEngineSupport EngineSupport
}

// Model is a State with its joins.
type Model struct {
	Options
	// State's pods, workloads, budgets, events and quotas are read through the model, which records that.
	State *state.State
	// Server is the API server's version.
	Server semver.Version
	Machines
	// Expressions evaluates the CEL of webhooks and policies.
	Expressions *expression.Evaluator

	now         time.Time
	autoscalers map[state.Ref]*state.Autoscaler
	// claimHoles has, for each claim, whether the data lacks the volume that it is bound to.
	claimHoles map[state.Ref]bool
	selectors  *eviction.Index
	// twins leads from a budget to the one with the same selector that is in the index.
	twins  map[state.Ref]state.Ref
	events map[state.Ref][]*state.Event

	apps []*App
	// links goes by digests: two names with the same one only make one app of two.
	links     map[digest]*App
	workloads map[state.Ref]*state.Workload
	jobs      map[state.Ref]*state.Job
	owners    map[state.Ref]*Owner
	budgets   map[state.Ref]*Budget
	sieves    map[string]*sieve
	// podsByNode is nil until it is needed.
	podsByNode map[string][]*state.Pod

	// reads is nil unless something is being recorded.
	reads *Reads
	// nodeReads is what the Machines rest on, and closureReads what each app's closed budgets do.
	nodeReads    Reads
	closureReads map[*App]*Reads
	touched      touched
	seed         maphash.Seed
}

// Machines is the facts outside the apps. An update finds them all again when one may have changed.
type Machines struct {
	Platform state.Platform
	// Current is Server, or else what other evidence shows.
	Current semver.Version
	// OldestKubelet and NewestKubelet leave out virtual nodes.
	OldestKubelet, NewestKubelet semver.Version
	Target                       Target

	// These are sorted. Cordoned includes the nodes that Karpenter is removing.
	Nodes    []*Node
	Cordoned []*Node
	Pools    []*Pool
	Webhooks []*Webhook

	nodes, cordoned map[string]*Node
}

// New joins st as of now. The order of st's slices changes no fact.
func New(st *state.State, now time.Time, options Options) *Model {
	options.Grace = cmp.Or(options.Grace, DefaultGrace)
	options.CordonGrace = cmp.Or(options.CordonGrace, DefaultCordonGrace)
	m := &Model{Options: options, State: st, now: judgedTime(st, now), seed: maphash.MakeSeed()}
	m.Expressions = expression.New(st.Verdicts)
	m.Server = semver.Parse(st.APIServerVersion)
	m.indexEvents()
	m.indexAutoscalers()
	m.indexClaims()
	m.Record(&m.nodeReads, func() {
		m.indexMachines(nil)
		m.indexApps()
		m.joinNodesWith(m.apps)
	})
	return m
}

// indexMachines finds the facts that rest on nodes and Azure alone. It takes the nodes as they were before an update.
func (m *Model) indexMachines(earlier map[string]*Node) {
	m.indexNodes(earlier)
	if m.Calendar == nil && m.Platform == state.PlatformAKS {
		m.Calendar = support.BuiltIn()
	}
	m.indexPools()
	m.indexBlueGreen()
	m.indexCordons()
	m.Current = cmp.Or(m.Server, m.ClaimedVersion(), m.NewestKubelet)
	m.indexImages()
	m.Target = m.chooseTarget()
}

// joinNodesWith finds the facts that rest on nodes and apps. It takes the apps whose closed budgets are yet to be explained.
func (m *Model) joinNodesWith(apps []*App) {
	m.indexHolds()
	m.indexWebhooks()
	m.findClosures(apps)
	m.indexDrains()
}

func (m *Model) indexApps() {
	st := m.State
	m.indexSelectors(st.Budgets)
	m.sieves = map[string]*sieve{}
	m.links = make(map[digest]*App, len(st.Workloads)+len(st.Budgets))
	m.workloads = make(map[state.Ref]*state.Workload, len(st.Workloads))
	m.owners = make(map[state.Ref]*Owner, len(st.Workloads)/2)
	m.budgets = make(map[state.Ref]*Budget, len(st.Budgets))
	m.closureReads = map[*App]*Reads{}
	m.jobs = make(map[state.Ref]*state.Job, len(st.Jobs))
	m.updateJobs(state.Difference[state.Job]{Came: st.Jobs})
	m.join(members{pods: st.Pods, workloads: st.Workloads, budgets: st.Budgets})
}

// SourceConfigured reports whether any feed of the source is asked for.
func (m *Model) SourceConfigured(source string) bool {
	for feed := range m.State.Feeds {
		if feed.Source() == source {
			return true
		}
	}
	return false
}

// Requested reports whether the feed is asked for, whatever came of that.
func (m *Model) Requested(feed state.Feed) bool {
	_, requested := m.State.Feeds[feed]
	return requested
}

// HasData reports whether there is data of the feed, even if it is failing now.
func (m *Model) HasData(feed state.Feed) bool { return m.State.Feeds[feed].HasData }

// Selected reports whether something in these pools, or in all if none is named, was asked about.
func (m *Model) Selected(pools ...string) bool {
	if len(m.SelectedPools) == 0 || len(pools) == 0 {
		return true
	}
	return slices.ContainsFunc(pools, func(pool string) bool { return pool == "" || slices.Contains(m.SelectedPools, pool) })
}

// Forced reports whether the force-upgrade override lets AKS ignore budgets.
func (m *Model) Forced() bool {
	cluster := m.State.Azure.Cluster
	return cluster != nil && !m.Reached(cluster.ForceUntil)
}

// ClusterName prefers Azure's name to the kubeconfig's.
func (m *Model) ClusterName() string {
	if c := m.State.Azure.Cluster; c != nil && c.ID != "" {
		return c.ID.Name()
	}
	return m.State.Cluster
}

// ClusterRef is the object of a finding about the whole cluster.
func (m *Model) ClusterRef() state.Ref {
	if name := m.ClusterName(); m.State.Azure.Cluster != nil && name != "" {
		return state.Ref{Kind: state.KindCluster, Name: name}
	}
	return state.Ref{Kind: state.KindCluster, Name: "cluster"}
}

// AcceptanceOf is what an object's annotations accept.
func (m *Model) AcceptanceOf(object state.Ref) state.Acceptance {
	if b := m.Budget(object); b != nil {
		return b.Acceptance
	}
	if n := m.nodes[object.Name]; n != nil && object.Kind == state.KindNode {
		return n.Acceptance
	}
	return state.Acceptance{}
}
