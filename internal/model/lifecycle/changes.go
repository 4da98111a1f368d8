package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/support"
)

// Impact is an entry of the calendar with what it touches here. With no pools and no objects, that is the cluster.
type Impact struct {
	Name string
	support.Change
	// Pools are those that it touches, or that its workloads run in. Objects are workloads, volumes and APIs. Both are sorted.
	Pools   []string
	Objects []state.Ref
}

// ChangesUpTo lists the changes that some part of the cluster meets on its way to a version, the earliest first.
func ChangesUpTo(m *model.Model, hosts []Host, goal semver.Version) []Impact {
	return impacts(m, hosts, m.Calendar.Changes, func(c support.Change, at semver.Version) bool {
		return at.Known() && c.Version.MinorsAhead(at) > 0 && c.Version.MinorsAhead(goal) <= 0
	})
}

// Retirements lists those that touch the cluster.
func Retirements(m *model.Model, hosts []Host) []Impact {
	return impacts(m, hosts, m.Calendar.Retirements, func(c support.Change, at semver.Version) bool {
		return c.Date.Known() || at.MinorsAhead(c.Version.Version) >= 0
	})
}

func impacts(m *model.Model, hosts []Host, changes map[string]support.Change, applies func(support.Change, semver.Version) bool) []Impact {
	var all []Impact
	for name, change := range changes {
		s := searchFor(m, hosts, change.When, func(at semver.Version) bool { return applies(change, at) })
		if s.found() && !exempt(m, hosts, change) {
			all = append(all, Impact{name, change, slices.Sorted(maps.Keys(s.pools)), slices.SortedFunc(maps.Keys(s.objects), state.Ref.Compare)})
		}
	}
	slices.SortFunc(all, func(a, b Impact) int {
		return cmp.Or(semver.Compare(a.Version.Version, b.Version.Version), cmp.Compare(a.Name, b.Name))
	})
	return all
}

func exempt(m *model.Model, hosts []Host, change support.Change) bool {
	return searchFor(m, hosts, change.Unless, func(semver.Version) bool { return true }).found()
}

func searchFor(m *model.Model, hosts []Host, matches []support.Match, applies func(semver.Version) bool) *impactSearch {
	s := &impactSearch{Model: m, hosts: hosts, applies: applies, pools: map[string]bool{}, objects: map[state.Ref]bool{}}
	for _, match := range matches {
		s.try(match)
	}
	return s
}

// impactSearch gathers what one change touches.
type impactSearch struct {
	*model.Model
	hosts []Host
	// applies says whether something at that version meets the change.
	applies func(semver.Version) bool

	cluster bool
	pools   map[string]bool
	objects map[state.Ref]bool
}

func (s *impactSearch) found() bool { return s.cluster || len(s.pools)+len(s.objects) > 0 }

func (s *impactSearch) try(match support.Match) {
	switch {
	case !s.clusterMatches(match.ClusterMatch):
	case match.PodMatch.Set():
		s.findWorkloads(match)
	case match.NodeMatch.Set():
		for i := range s.hosts {
			if h := &s.hosts[i]; s.applies(h.Version) && h.matches(&match.NodeMatch) {
				s.pools[h.Pool.Name] = true
			}
		}
	case !s.applies(s.Current):
	case match.BetaAPI:
		for _, api := range s.State.DeprecatedAPIs {
			if strings.Contains(api.Version, "beta") {
				s.objects[state.Ref{Kind: "API", Name: api.Resource + "." + api.Version + "." + api.Group}] = true
			}
		}
	default:
		s.cluster = true
	}
}

func unsetOr(wanted, have string) bool { return wanted == "" || strings.EqualFold(wanted, have) }

func among(names []string, name string) bool {
	return slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
}

func (s *impactSearch) clusterMatches(match support.ClusterMatch) bool {
	c := cmp.Or(s.State.Azure.Cluster, &state.AzureCluster{})
	if !unsetOr(match.SupportPlan, c.SupportPlan) || match.Addon != "" && !among(strings.Fields(c.Addons), match.Addon) {
		return false
	}
	return unsetOr(match.NetworkPlugin, c.NetworkPlugin) && unsetOr(match.NetworkPolicy, c.NetworkPolicy) && unsetOr(match.LoadBalancerSKU, c.LoadBalancerSKU)
}

func (h *Host) matches(match *support.NodeMatch) bool {
	azure := h.Pool.Azure
	if azure == nil {
		azure = &state.AzurePool{}
	}
	switch {
	case !unsetOr(match.OSType, h.OSType), !unsetOr(match.PoolType, azure.Type):
	case match.CustomCATrust && !azure.CustomCATrust, match.NoCertificateRotation && !azure.NoCertificateRotation:
	case match.OSSKU != nil && !among(match.OSSKU, h.OSSKU):
	case match.OS != nil && !among(match.OS, h.OS), among(match.NotOS, h.OS):
	case match.NotRuntime != "" && strings.HasPrefix(h.Runtime, match.NotRuntime):
	case match.FIPS != nil && *match.FIPS != h.FIPS:
	case match.LocalDNSSet != nil && *match.LocalDNSSet != (azure.LocalDNS != ""):
	default:
		return match.NodeLabel == "" || len(h.labelled(match)) > 0
	}
	return false
}

// labelled lists the nodes that have the label, if the match asks for one.
func (h *Host) labelled(match *support.NodeMatch) []*model.Node {
	if match.NodeLabel == "" {
		return h.Nodes
	}
	key, value, _ := strings.Cut(match.NodeLabel, "=")
	return state.Filter(h.Nodes, func(n *model.Node) bool { return n.Labels.Get(key) == value })
}

func (s *impactSearch) findWorkloads(match support.Match) {
	anywhere := !match.NodeMatch.Set() && s.applies(s.Current)
	if !anywhere && !slices.ContainsFunc(s.hosts, func(h Host) bool { return s.applies(h.Version) }) {
		return
	}
	claims := s.findVolumes(match, anywhere)
	var nodes map[string]*model.Pool
	matching := func(g *model.PodGroup) bool { return groupMatches(g, &match.PodMatch, claims) }
	for _, g := range s.Rare(fmt.Sprintf("pods like %#v", match.PodMatch)).Groups(matching) {
		if nodes == nil {
			nodes = s.nodesMatching(&match.NodeMatch)
		}
		for _, pod := range g.Pods {
			pool := nodes[pod.Node]
			unplaced := anywhere && s.Node(pod.Node) == nil
			if pod.Finished() || pool == nil && !unplaced {
				continue
			}
			s.objects[g.Subject(pod)] = true
			if pool != nil {
				s.pools[pool.Name] = true
			}
		}
	}
	if !anywhere || match.DaemonSet == "" {
		return
	}
	// A DaemonSet that prepares new nodes may have no pod now.
	named := func(w *state.Workload) bool {
		return w.Kind == state.KindDaemonSet && w.Name == match.DaemonSet && unsetOr(match.Namespace, w.Namespace)
	}
	for _, w := range s.Rare(fmt.Sprintf("DaemonSets like %#v", match.PodMatch)).Workloads(named) {
		s.objects[w.Ref()] = true
	}
}

func (s *impactSearch) nodesMatching(match *support.NodeMatch) map[string]*model.Pool {
	nodes := map[string]*model.Pool{}
	for i := range s.hosts {
		h := &s.hosts[i]
		if !s.applies(h.Version) || !h.matches(match) {
			continue
		}
		for _, n := range h.labelled(match) {
			nodes[n.Name] = h.Pool
		}
	}
	return nodes
}

// findVolumes returns the claims of the PersistentVolumes that match. The volumes count themselves where no node has to match.
func (s *impactSearch) findVolumes(match support.Match, count bool) map[state.Ref]bool {
	volumes := map[string]bool{}
	for _, v := range s.State.Volumes {
		if v.Trait == "" || !slices.Contains(match.Volume, v.Trait) {
			continue
		}
		volumes[v.Name] = true
		if count {
			s.objects[v.Ref()] = true
		}
	}
	claims := map[state.Ref]bool{}
	if len(volumes) == 0 {
		return claims
	}
	for _, c := range s.State.Claims {
		if volumes[c.Volume] {
			claims[c.Ref()] = true
		}
	}
	return claims
}

func groupMatches(g *model.PodGroup, match *support.PodMatch, claims map[state.Ref]bool) bool {
	ownedAsAsked := g.Owner.Kind == state.KindDaemonSet && g.Owner.Name == match.DaemonSet
	switch {
	case match.DaemonSet != "" && !ownedAsAsked, !unsetOr(match.Namespace, g.Namespace), !strings.Contains(g.Images, match.Image):
		return false
	case match.Volume == nil:
		return true
	case g.Spec != nil && slices.ContainsFunc(g.Spec.VolumeTraits, func(trait string) bool { return slices.Contains(match.Volume, trait) }):
		return true
	default:
		return len(claims) > 0 && slices.ContainsFunc(strings.Fields(g.Claims), func(name string) bool {
			return claims[state.Ref{Kind: state.KindClaim, Namespace: g.Namespace, Name: name}]
		})
	}
}
