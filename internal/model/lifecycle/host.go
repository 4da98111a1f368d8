package lifecycle

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/support"
)

// Host is the nodes of a pool that run the same system.
type Host struct {
	Pool *model.Pool
	// Nodes is empty for a pool without any.
	Nodes []*model.Node
	System
}

// System is what a node runs.
type System struct {
	Version semver.Version
	// OS is such as "Ubuntu 22.04", "Azure Linux 3" or "Windows 2019". It and the rest are empty where not known.
	OS, OSType, OSSKU string
	Image, Runtime    string
	FIPS              bool
}

// Hosts lists the hosts that the user upgrades, by pool.
func Hosts(m *model.Model) []Host {
	var hosts []Host
	for _, p := range m.Pools {
		for _, h := range hostsOf(p) {
			hosts = append(hosts, h.complete())
		}
	}
	return hosts
}

// hostsOf leaves out AKS Automatic's hosted nodes, which are Microsoft's to upgrade.
func hostsOf(p *model.Pool) []Host {
	if len(p.Nodes) == 0 && p.Azure != nil {
		return []Host{{Pool: p, System: System{Version: p.Goal, Image: p.Azure.NodeImage}}}
	}
	var hosts []Host
	places := map[System]int{}
	for _, n := range p.Nodes {
		if _, hosted := n.Taint("kubernetes.azure.com/hostedvm"); hosted {
			continue
		}
		system := systemOf(n)
		i, seen := places[system]
		if !seen {
			i = len(hosts)
			places[system] = i
			hosts = append(hosts, Host{Pool: p, System: system})
		}
		hosts[i].Nodes = append(hosts[i].Nodes, n)
	}
	return hosts
}

func systemOf(n *model.Node) System {
	return System{
		Version: cmp.Or(n.Version, n.Pool.Goal), Image: n.Image, Runtime: n.Runtime,
		OS: n.OSImage, OSType: n.OSType, OSSKU: n.OSSKU, FIPS: n.FIPS,
	}
}

// complete adds what Azure says, and what follows from the rest.
func (h Host) complete() Host {
	if azure := h.Pool.Azure; azure != nil {
		h.OSType = cmp.Or(azure.OSType, h.OSType)
		h.OSSKU = cmp.Or(azure.OSSKU, h.OSSKU)
		h.Image = cmp.Or(h.Image, azure.NodeImage)
		h.FIPS = h.FIPS || azure.FIPS
	}
	h.FIPS = h.FIPS || strings.Contains(h.Image, "fips")
	h.OS = cmp.Or(systemIn(h.OS), systemIn(h.Image), systemIn(h.OSSKU))
	// Windows is always pinned. A Linux that names no SKU is taken to follow AKS's default, which can give no blocker.
	switch family, release, _ := strings.Cut(h.OS, " "); family {
	case "Windows":
		h.OSType = family
		h.OSSKU = cmp.Or(h.OSSKU, family+release)
	case "Ubuntu", "Flatcar":
		h.OSType = cmp.Or(h.OSType, "Linux")
		h.OSSKU = cmp.Or(h.OSSKU, family)
	case "Azure":
		h.OSType = cmp.Or(h.OSType, "Linux")
		h.OSSKU = cmp.Or(h.OSSKU, "AzureLinux")
	}
	return h
}

var (
	ubuntuName     = regexp.MustCompile(`(?i)Ubuntu[ -]?(\d\d)\.?(\d\d)`)
	azureLinuxName = regexp.MustCompile(`(?i)(?:Azure ?Linux|Mariner)[ -]?V?(\d)`)
	windowsName    = regexp.MustCompile(`(?i)Windows(?: Server)?[ -]?(20\d\d)`)
)

// systemIn reads a node's osImage, a node image's name or a pinned OS SKU.
func systemIn(name string) string {
	if match := ubuntuName.FindStringSubmatch(name); match != nil {
		return "Ubuntu " + match[1] + "." + match[2]
	}
	if match := azureLinuxName.FindStringSubmatch(name); match != nil {
		return "Azure Linux " + match[1]
	}
	if match := windowsName.FindStringSubmatch(name); match != nil {
		return "Windows " + match[1]
	}
	if strings.Contains(name, "Flatcar") {
		return "Flatcar"
	}
	if strings.HasPrefix(name, "CBL-Mariner") {
		return "Azure Linux 2"
	}
	return ""
}

// SKUCeiling is a pool whose OS SKU ends before some version.
type SKUCeiling struct {
	Host
	SKU support.OSSKU
}

// SKUCeilings lists the pools that cannot reach a version. One that already runs past its SKU's end shows the table wrong, and is left out.
func SKUCeilings(m *model.Model, hosts []Host, version semver.Version) []SKUCeiling {
	var all []SKUCeiling
	for _, h := range hosts {
		sku, pinned := m.Calendar.PinnedSKU(h.OSSKU)
		if !pinned || version.MinorsAhead(sku.Last.Version) <= 0 {
			continue
		}
		runs := h.Pool.Newest
		if len(h.Nodes) == 0 && h.Pool.Azure.Succeeded() {
			runs = h.Version
		}
		listed := slices.ContainsFunc(all, func(c SKUCeiling) bool { return c.Pool == h.Pool })
		if !listed && runs.MinorsAhead(sku.Last.Version) <= 0 {
			all = append(all, SKUCeiling{h, sku})
		}
	}
	return all
}
