package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

const (
	labelAKSPool = "kubernetes.azure.com/agentpool"
	labelArcPool = "msft.microsoft/nodepool-name"
)

// Node is a node in its pool.
type Node struct {
	*state.Node
	*Traits
	Pool *Pool
	// Upgraded is set when it has the version and image that its pool is heading for.
	Upgraded bool
	// Hold is empty on a node that is not Karpenter's.
	Hold Hold

	// The rest is set only on a cordoned node.
	CordonedAt time.Time
	CordonedBy CordonActor
	Drain      Drain
	pods       []*state.Pod
}

func (m *Model) indexNodes(earlier map[string]*Node) {
	m.nodes = make(map[string]*Node, len(m.State.Nodes))
	m.Nodes = slices.Grow(m.Nodes, len(m.State.Nodes))
	for _, n := range m.State.Nodes {
		node := &Node{Node: n}
		if was := earlier[n.Name]; was != nil && was.Node == n {
			node.Traits = was.Traits
		} else {
			node.Traits = traitsOf(n)
		}
		m.nodes[n.Name] = node
		m.Nodes = append(m.Nodes, node)
	}
	slices.SortFunc(m.Nodes, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
	m.Platform = m.detectPlatform()
}

// Node is nil for a name that is not known.
func (m *Model) Node(name string) *Node { return m.nodes[name] }

var engineNodeName = regexp.MustCompile(`^k8s-[a-z0-9]+-\d{8}-`)

func (m *Model) detectPlatform() state.Platform {
	namedByEngine := func(n *Node) bool { return strings.HasPrefix(n.Name, "k8s-") && engineNodeName.MatchString(n.Name) }
	switch {
	case m.State.Azure.Cluster != nil:
		return m.State.Azure.Cluster.Platform
	case m.State.APIModel != nil, m.RequestedEngine.Known(), slices.ContainsFunc(m.Nodes, namedByEngine):
		return state.PlatformEngine
	case slices.ContainsFunc(m.Nodes, func(n *Node) bool { return n.arcPool != "" }):
		return state.PlatformArc
	case slices.ContainsFunc(m.Nodes, func(n *Node) bool { return n.Labels.Has(labelAKSPool) }):
		return state.PlatformAKS
	default:
		return ""
	}
}

// Quarantined reports whether AKS gave up on draining the node and went on without it.
func (n *Node) Quarantined() bool { return n.quarantined }

// Spot reports whether the node is in an AKS Spot pool.
func (n *Node) Spot() bool {
	return n.spot || n.Pool.Azure != nil && n.Pool.Azure.Spot
}

// DrainedByUpgrade is false for pods on nodes that AKS replaces, or leaves, without a drain.
func (m *Model) DrainedByUpgrade(pod *state.Pod) bool {
	n := m.nodes[pod.Node]
	if n == nil {
		return true
	}
	return !n.Spot() && !n.Virtual
}

// Behind reports whether the node has yet to reach that version, or its pool's.
func (n *Node) Behind(version semver.Version) bool { return n.Version.Behind(version) || !n.Upgraded }

// NodesAccepting counts the nodes on which the scheduler could place a pod of that template.
func (m *Model) NodesAccepting(t *state.Template) int {
	spec := t.Placement()
	return len(state.Filter(m.Nodes, func(n *Node) bool { return n.accepts(spec) }))
}

// SteadyNodesAccepting is NodesAccepting with the nodes that are only briefly away.
func (m *Model) SteadyNodesAccepting(t *state.Template) int {
	spec := t.Placement()
	return len(state.Filter(m.Nodes, func(n *Node) bool {
		justCordoned := n.Unschedulable && !m.Outlasts(n.CordonedAt, m.CordonGrace)
		justNotReady := !n.Ready && !m.Outlasts(n.ReadyChanged, m.LongGrace())
		if !justCordoned && !justNotReady {
			return n.accepts(spec)
		}
		lasting := state.Filter(n.Taints, func(taint state.Taint) bool { return !strings.HasPrefix(taint.Key, "node.kubernetes.io/") })
		return !n.Virtual && schedule.Suits(spec, n.Node, lasting)
	}))
}

func (n *Node) accepts(spec *state.PodSpec) bool {
	return n.Ready && !n.Unschedulable && !n.Virtual && schedule.Suits(spec, n.Node, n.Taints)
}
