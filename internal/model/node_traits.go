package model

import (
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Traits is what a node's own object says of it. Its labels are slow to read, so this is kept for as long as that stays as it is.
type Traits struct {
	Version semver.Version
	Image   string
	// Zone is empty for a node outside availability zones.
	Zone string
	// OSType and OSSKU are as its labels have them.
	OSType, OSSKU string
	FIPS          bool
	// Virtual nodes have no kubelet, and no upgrade drains them.
	Virtual bool

	controlPlane, ofKarpenter, quarantined, spot bool
	agentPool, arcPool                           string
}

func traitsOf(n *state.Node) *Traits {
	_, virtualTaint := n.Taint("virtual-kubelet.io/provider")
	priority := n.Labels.First("kubernetes.azure.com/priority", "kubernetes.azure.com/scalesetpriority")
	return &Traits{
		Version:      semver.Parse(n.KubeletVersion),
		Image:        n.Labels.Get("kubernetes.azure.com/node-image-version"),
		Zone:         zoneOf(n),
		OSType:       n.Labels.Get("kubernetes.io/os"),
		OSSKU:        n.Labels.First("kubernetes.azure.com/os-sku-requested", "kubernetes.azure.com/os-sku"),
		FIPS:         n.Labels.Get("kubernetes.azure.com/fips_enabled") == "true",
		Virtual:      virtualTaint || strings.Contains(n.KubeletVersion, "-vk-") || n.Labels.Get("type") == "virtual-kubelet",
		controlPlane: inControlPlane(n),
		ofKarpenter:  n.Labels.Has("karpenter.sh/nodepool") || n.Labels.Has("karpenter.sh/provisioner-name"),
		quarantined:  strings.EqualFold(n.Labels.Get("kubernetes.azure.com/upgrade-status"), "Quarantined"),
		spot:         priority == "spot" && n.Labels.Get(labelAKSPool) != "",
		agentPool:    n.AgentPool(),
		arcPool:      n.Labels.Get(labelArcPool),
	}
}

func inControlPlane(n *state.Node) bool {
	return n.Labels.Has("node-role.kubernetes.io/control-plane") || n.Labels.Has("node-role.kubernetes.io/master") ||
		n.Labels.First("kubernetes.azure.com/role", "kubernetes.io/role") == "master"
}

func zoneOf(n *state.Node) string {
	zone := n.Labels.First("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone")
	if len(zone) <= 1 {
		return "" // Without zones, Azure puts the fault domain's number here.
	}
	return zone
}
