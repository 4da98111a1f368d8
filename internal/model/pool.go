package model

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Pools for nodes that no pool label covers.
const (
	PoolControlPlane = "control-plane"
	PoolNone         = "none"
)

// DefaultDrainTimeout is AKS's.
const DefaultDrainTimeout = 30 * time.Minute

// MaxPoolNodes is the most nodes that a pool may have, surge included.
const MaxPoolNodes = 1000

// DefaultMaxSurge is AKS's.
const DefaultMaxSurge state.Amount = "10%"

// Pool is a node pool, as its nodes and Azure show it.
type Pool struct {
	Name string
	// Azure is nil when Azure does not know the pool, or is not asked.
	Azure *state.AzurePool
	// Nodes is sorted and leaves out virtual nodes.
	Nodes    []*Node
	Cordoned []*Node
	// Oldest and Newest are of the kubelets.
	Oldest, Newest semver.Version
	// Goal and GoalImage are what the pool is heading for.
	Goal      semver.Version
	GoalImage string
	// LatestImage is empty unless Azure has said what an upgrade would bring.
	LatestImage string
	// ImageStanding compares GoalImage with that, or else with the other pools' images.
	ImageStanding ImageStanding
	// Lagging lists the nodes that are not there yet; FirstUpgraded is when the oldest of the rest was made.
	Lagging       []*Node
	FirstUpgraded time.Time
	// LastProgress is the newest node or cordon.
	LastProgress time.Time

	// SpansZones is set when its nodes are in several availability zones.
	SpansZones bool

	// soaking is set while a blue-green upgrade has both sets of nodes, and is within its time.
	soaking bool
}

func (m *Model) indexPools() {
	byName := map[string]*Pool{}
	named := func(name string) *Pool {
		if byName[name] == nil {
			byName[name] = &Pool{Name: name}
		}
		return byName[name]
	}
	for i := range m.State.Azure.Pools {
		pool := &m.State.Azure.Pools[i]
		named(pool.Name).Azure = pool
	}
	agentPools := m.agentPoolNames()
	for _, n := range m.Nodes {
		n.Pool = named(m.poolNameOf(n, agentPools))
		if !n.Virtual {
			n.Pool.add(n)
			m.OldestKubelet = semver.Older(m.OldestKubelet, n.Version)
			m.NewestKubelet = semver.Newer(m.NewestKubelet, n.Version)
		}
	}
	m.Pools = slices.SortedFunc(maps.Values(byName), func(a, b *Pool) int { return cmp.Compare(a.Name, b.Name) })
	for _, p := range m.Pools {
		p.findGoal()
		p.SpansZones = spanZones(p.Nodes)
	}
}

// AKS Arc labels a node with CLUSTER-HASH-POOL.
var arcPoolLabel = regexp.MustCompile(`^.+-[0-9a-f]{8}-(.+)$`)

func (m *Model) poolNameOf(n *Node, agentPools map[string]bool) string {
	if m.PoolLabel != "" && n.Labels.Get(m.PoolLabel) != "" {
		return n.Labels.Get(m.PoolLabel)
	}
	if n.controlPlane {
		return PoolControlPlane
	}
	label := n.arcPool
	if label == "" {
		return cmp.Or(n.agentPool, n.karpenterPoolName(agentPools), PoolNone)
	}
	if match := arcPoolLabel.FindStringSubmatch(label); match != nil {
		return match[1]
	}
	longest := ""
	for _, p := range m.State.Azure.Pools {
		if strings.HasSuffix("-"+label, "-"+p.Name) && len(p.Name) > len(longest) {
			longest = p.Name
		}
	}
	return cmp.Or(longest, label)
}

func (p *Pool) add(n *Node) {
	p.Nodes = append(p.Nodes, n)
	p.Oldest = semver.Older(p.Oldest, n.Version)
	p.Newest = semver.Newer(p.Newest, n.Version)
	p.LastProgress = state.Latest(p.LastProgress, n.Created)
}

func spanZones(nodes []*Node) bool {
	first := ""
	for _, n := range nodes {
		zone := n.Zone
		first = cmp.Or(first, zone)
		if zone != "" && zone != first {
			return true
		}
	}
	return false
}

func (p *Pool) findGoal() {
	p.Goal = p.Newest
	if p.Azure != nil {
		p.Goal = semver.Newer(p.Goal, semver.Parse(p.Azure.Version))
		p.GoalImage = p.Azure.NodeImage
	}
	var images []string
	for _, n := range p.Nodes {
		if !slices.Contains(images, n.Image) {
			images = append(images, n.Image)
		}
	}
	for _, image := range images {
		if p.GoalImage == "" || imageBehind(p.GoalImage, image) {
			p.GoalImage = image
		}
	}
	oldImages := state.Filter(images, func(image string) bool { return imageBehind(image, p.GoalImage) })
	for _, n := range p.Nodes {
		n.Upgraded = !n.Version.Behind(p.Goal) && !slices.Contains(oldImages, n.Image)
		if n.Upgraded {
			p.FirstUpgraded = state.Earliest(p.FirstUpgraded, n.Created)
		} else {
			p.Lagging = append(p.Lagging, n)
		}
	}
}

// Ref is the pool as a finding's object.
func (p *Pool) Ref() state.Ref { return state.Ref{Kind: state.KindPool, Name: p.Name} }

// Upgrading reports whether Azure is replacing the pool's nodes. A reconcile
// that takes up a failed upgrade shows only as Updating.
func (p *Pool) Upgrading() bool {
	if p.Azure == nil || p.Azure.Stopped {
		return false
	}
	resumed := strings.EqualFold(p.Azure.State, "Updating") && len(p.Lagging) > 0
	return p.Azure.Upgrading() || resumed || p.soaking
}

// DrainTimeout is how long AKS waits for one of the pool's nodes.
func (p *Pool) DrainTimeout() time.Duration {
	if p.Azure != nil && p.Azure.DrainMinutes > 0 {
		return state.Minutes(p.Azure.DrainMinutes)
	}
	return DefaultDrainTimeout
}

// BehindAzure lists the nodes that are older than Azure says the pool is.
func (p *Pool) BehindAzure() []*Node {
	claimed := semver.Parse(p.Azure.Version)
	return state.Filter(p.Nodes, func(n *Node) bool {
		oldKubelet := n.Version.Known() && n.Version.Behind(claimed)
		return oldKubelet || imageBehind(n.Image, p.Azure.NodeImage)
	})
}

// PoolsOf lists the pools that the pods run in.
func (m *Model) PoolsOf(pods []*state.Pod) []string {
	var names []string
	for _, pod := range pods {
		if n := m.nodes[pod.Node]; n != nil && !slices.Contains(names, n.Pool.Name) {
			names = append(names, n.Pool.Name)
		}
	}
	slices.Sort(names)
	return names
}

// PoolNameAt is empty for a node that is not known.
func (m *Model) PoolNameAt(nodeName string) string {
	if n := m.nodes[nodeName]; n != nil {
		return n.Pool.Name
	}
	return ""
}

// DrainTimeoutAt is the drain timeout of a node's pool.
func (m *Model) DrainTimeoutAt(nodeName string) time.Duration {
	if n := m.nodes[nodeName]; n != nil {
		return n.Pool.DrainTimeout()
	}
	return DefaultDrainTimeout
}
