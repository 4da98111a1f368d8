package advice

import (
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// MoreAddresses says how to get room beyond a full subnet. A pool's subnet cannot be changed, so it takes a new pool.
func MoreAddresses(in *checks.Input) string {
	c := in.State.Azure.Cluster
	hasPodSubnet := slices.ContainsFunc(in.State.Azure.Pools, func(p state.AzurePool) bool { return p.PodSubnet != "" })
	podsInNodeSubnet := c != nil && c.NetworkPlugin == "azure" && !c.Overlay && !hasPodSubnet
	const newPool = "Free addresses in the subnet, or add a pool on a larger subnet and drain the old pool into it."
	switch {
	case hasPodSubnet:
		return newPool + " If the full one is the pod subnet, give the new pool a larger --pod-subnet-id."
	case podsInNodeSubnet:
		return newPool + " Each node also takes an address for every possible pod: a lasting fix is to move to Azure CNI Overlay, which cannot be undone."
	default:
		return newPool
	}
}

// MorePodCIDR says how to get room in the pod CIDR. Azure widens it only on an overlay cluster whose nodes are all Linux.
func MorePodCIDR(in *checks.Input) string {
	const fewerNodes = "Each node takes a /24 of the pod CIDR: run fewer nodes, or lower the autoscalers' maximum."
	c := in.State.Azure.Cluster
	switch {
	case c == nil:
		return fewerNodes
	case !c.Overlay:
		return fewerNodes + " With this network plugin the pod CIDR keeps its size."
	case hasWindows(in):
		return fewerNodes + " With Windows nodes the pod CIDR keeps its size."
	default:
		return fewerNodes + " Or widen the pod CIDR with `az aks update --pod-cidr`, to a range that contains it and overlaps no other network. That cannot be undone."
	}
}

func hasWindows(in *checks.Input) bool {
	inAzure := slices.ContainsFunc(in.State.Azure.Pools, func(p state.AzurePool) bool { return strings.EqualFold(p.OSType, "Windows") })
	return inAzure || slices.ContainsFunc(in.Nodes, func(n *model.Node) bool { return n.OSType == "windows" })
}
