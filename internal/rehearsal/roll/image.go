package roll

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// image makes a pool's new and reimaged nodes, which have nothing that was set by hand.
type image struct {
	pool    *Pool
	setting *schedule.Setting
	// copies is set for AKS engine, which gives a new node the labels and taints of the old one.
	copies bool
	// labels and taints are the pool's own; common is what all its nodes have now.
	labels, common state.Labels
	taints         []state.Taint
	fates          map[string]fate
}

// fresh describes a new or reimaged node.
type fresh struct {
	name, zone string
	luck
}

func (p *Pool) imageIn(setting *schedule.Setting) *image {
	if p.image == nil {
		p.image = newImage(p, setting)
	}
	return p.image
}

// Inherit takes over the pool's image from before some edits, unless they have changed its labels.
func (p *Pool) Inherit(before *Pool) {
	if p.addedLabels == before.addedLabels && (p.Azure == nil || p.Azure.Labels == before.Azure.Labels) {
		p.image = before.image
	}
}

func newImage(pool *Pool, setting *schedule.Setting) *image {
	i := &image{pool: pool, setting: setting, copies: pool.Settings.Strategy == Engine, common: commonLabels(pool.Nodes), fates: map[string]fate{}}
	if pool.Azure == nil {
		i.labels, i.taints = pool.addedLabels, commonTaints(pool.Nodes)
		return i
	}
	// Azure does not list every taint that it sets, such as that of Spot.
	fromAzure := func(t state.Taint) bool { return strings.HasPrefix(t.Key, "kubernetes.azure.com/") }
	i.labels, i.taints = pool.Azure.Labels, slices.Concat(pool.Azure.Taints, state.Filter(commonTaints(pool.Nodes), fromAzure))
	return i
}

func commonLabels(nodes []*model.Node) state.Labels {
	if len(nodes) == 0 {
		return ""
	}
	common := maps.Collect(nodes[0].Labels.All())
	for _, n := range nodes[1:] {
		maps.DeleteFunc(common, func(key, value string) bool {
			own, set := n.Labels.Lookup(key)
			return !set || own != value
		})
	}
	return state.NewLabels(common)
}

func commonTaints(nodes []*model.Node) []state.Taint {
	if len(nodes) == 0 {
		return nil
	}
	return state.Filter(state.Filter(nodes[0].Taints, state.Taint.Lasts), func(t state.Taint) bool {
		return !slices.ContainsFunc(nodes, func(n *model.Node) bool {
			own, set := n.Taint(t.Key)
			return !set || own.Value != t.Value
		})
	})
}

// zonesOf has one empty name for a pool outside availability zones.
func zonesOf(m *model.Model, pool *model.Pool) []string {
	var zones []string
	for _, n := range pool.Nodes {
		zones = append(zones, n.Zone)
	}
	if pool.Azure != nil && m.State.Azure.Cluster != nil {
		region := strings.ToLower(strings.ReplaceAll(m.State.Azure.Cluster.Location, " ", ""))
		if len(zones) > 0 {
			region = zones[0][:max(0, strings.LastIndex(zones[0], "-"))]
		}
		for _, number := range pool.Azure.Zones {
			if region != "" {
				zones = append(zones, region+"-"+number)
			}
		}
	}
	if zones == nil {
		return []string{""}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

// current is a node of the pool before the upgrade.
func (i *image) current(n *model.Node) schedule.Machine {
	machine := i.setting.Machine(n.Node)
	if i.pool.addedLabels != "" {
		machine.Labels = machine.Labels.With(i.pool.addedLabels)
	}
	return machine
}

// machine is a fresh node. old is the one that it replaces, or nil for an extra one. Of its labels it has those with the keys.
func (i *image) machine(node fresh, old *model.Node, keys []string) schedule.Machine {
	like := i.modelFor(node, old)
	if like == nil {
		return i.unseenMachine(node)
	}
	machine := i.setting.Machine(like.Node)
	machine.Name = node.name
	machine.Labels = i.freshLabels(like, node, keys)
	machine.Taints = i.taints
	if i.copies {
		machine.Taints = state.Filter(like.Taints, state.Taint.Lasts)
	}
	return machine
}

// modelFor is the node to copy: the old one, or else a Ready one of the zone if there is one.
func (i *image) modelFor(node fresh, old *model.Node) *model.Node {
	if old != nil {
		return old
	}
	var like *model.Node
	for _, n := range i.pool.Nodes {
		if n.Ready && n.Zone == node.zone {
			return n
		}
		like = cmp.Or(like, n)
	}
	return like
}

// unseenMachine is for a pool that is scaled to zero. Its size is not known, so it has room for anything.
func (i *image) unseenMachine(node fresh) schedule.Machine {
	labels := map[string]string{
		"agentpool": i.pool.Name, "kubernetes.azure.com/agentpool": i.pool.Name, schedule.LabelHostname: node.name,
		corev1.LabelOSStable: strings.ToLower(cmp.Or(i.pool.Azure.OSType, "linux")), corev1.LabelArchStable: "amd64",
		schedule.LabelZone: cmp.Or(node.zone, "0"), "topology.disk.csi.azure.com/zone": node.zone,
	}
	return schedule.Machine{Name: node.name, Labels: state.NewLabels(labels).With(i.labels), Taints: i.taints}
}

// Machines lists the nodes that the pool has, and one of each kind that it can get. The keys are the labels that matter.
func (p *Pool) Machines(setting *schedule.Setting, keys []string) []schedule.Machine {
	i := p.imageIn(setting)
	var all []schedule.Machine
	for _, n := range p.members {
		all = append(all, i.current(n))
	}
	if !p.Rolls() && p.scalerRoom() <= 0 {
		return all
	}
	for _, zone := range p.Zones {
		for _, l := range []luck{{mayGo: true, assumed: true}, {assumed: true}, {}} {
			all = append(all, i.machine(fresh{p.Name + "-new", zone, l}, nil, keys))
		}
	}
	return all
}
