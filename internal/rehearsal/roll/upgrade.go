package roll

import (
	"fmt"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
)

// Upgrade is some pools with their pods, compiled for any number of plays, one at a time.
type Upgrade struct {
	Input *sim.Input
	// Parallel is set when the pools roll side by side.
	Parallel bool

	pools []*Pool
	// loadLasts is set when it plays a few pods alone, and so shows nothing of how long a node takes.
	loadLasts bool
	// factories has one for each pool.
	factories []*factory
}

// factory makes a pool's nodes for the worlds of one input.
type factory struct {
	*image
	input   *sim.Input
	subject choice.Subject
	daemons sim.Daemons
	hosts   map[fresh]*schedule.Host
	load    Load
}

// Load is the pods that an upgrade does not play. The zero value has none.
type Load struct {
	ByNode map[string]*schedule.Load
	// Lasts is set when a fresh node gets the load of the one that it replaces, which then stands for its DaemonSets too.
	Lasts bool
}

// The places of a pool's nodes, which their subjects go by: those that it has come first, then those that an edit adds.
const (
	firstMade       = 1 << 20
	firstAutoscaled = 2 << 20
)

// NewUpgrade takes pools and pods that nothing else in the cluster can affect.
func NewUpgrade(c *sim.Cluster, pools []*Pool, members []sim.Member, load Load, parallel bool) *Upgrade {
	u := &Upgrade{Parallel: parallel, pools: pools, loadLasts: load.Lasts}
	var nodes []sim.Node
	for place, p := range pools {
		nodes = slices.Grow(nodes, len(p.members))
		f := &factory{image: p.imageIn(c.Setting), load: load, subject: choice.Subject(0).Child(place), hosts: map[fresh]*schedule.Host{}}
		u.factories = append(u.factories, f)
		for place, n := range p.members {
			machine := f.current(n)
			machine.Load = load.ByNode[n.Name]
			nodes = append(nodes, sim.Node{Machine: machine, Subject: f.subject.Child(place), Cordoned: n.Unschedulable})
		}
	}
	u.Input = sim.NewInput(c, nodes, members)
	for i, f := range u.factories {
		f.input = u.Input
		if !load.Lasts && (pools[i].Rolls() || pools[i].scalerRoom() > 0) {
			f.daemons = u.Input.DaemonsOf(f.pool.Nodes)
		}
	}
	return u
}

// With is the upgrade of the same pools under other settings. Their labels must be the same.
func (u *Upgrade) With(pools []*Pool) *Upgrade {
	other := *u
	other.pools = pools
	return &other
}

// newMachine is the fresh node for a member.
func (f *factory) newMachine(m *member, l luck) sim.Machine {
	node := fresh{m.name, m.zone, l}
	if f.hosts[node] == nil {
		machine := f.machine(node, m.source, f.input.LabelKeys())
		if like := f.modelFor(node, m.source); like != nil && f.load.Lasts {
			machine.Load = f.load.ByNode[like.Name]
		}
		f.hosts[node] = f.input.NewHost(machine)
	}
	return sim.Machine{Host: f.hosts[node], Subject: m.subject, Daemons: f.daemons}
}

func (f *factory) extra(kind string, number, place int, zone string) *member {
	return &member{name: fmt.Sprintf("%s-%s-%d", f.pool.Name, kind, number), zone: zone, subject: f.subject.Child(place)}
}

func (f *factory) nodeGroup(p *Pool, l luck) sim.NodeGroup {
	return sim.NodeGroup{Room: p.scalerRoom(), Zones: len(p.Zones), Machine: func(number, zone int) sim.Machine {
		return f.newMachine(f.extra("autoscaled", number, firstAutoscaled+number, p.Zones[zone]), l)
	}}
}

// existing gives some of the pool's nodes, which are in its order, their places in a play.
func (f *factory) existing(nodes []*model.Node) []*member {
	members, all := make([]*member, 0, len(nodes)), make([]member, len(nodes))
	for place, n := range f.pool.members {
		if i := len(members); i < len(nodes) && n == nodes[i] {
			all[i] = member{name: n.Name, zone: n.Zone, subject: f.subject.Child(place), source: n}
			members = append(members, &all[i])
		}
	}
	return members
}

// Freedom is what can be chosen for one pool.
type Freedom struct {
	Pool choice.Subject
	// Nodes may be drained in any order.
	Nodes []choice.Subject
	// Zones is how many can get the first surge node.
	Zones int
}

// Freedoms has one for each pool that rolls.
func (u *Upgrade) Freedoms() []Freedom {
	var all []Freedom
	for i, p := range u.pools {
		if !p.Rolls() {
			continue
		}
		f := u.factories[i]
		freedom := Freedom{Pool: f.subject, Zones: 1}
		if p.Settings.Strategy == Rolling || p.Settings.Strategy == Engine {
			freedom.Zones = len(p.Zones)
		}
		for _, m := range slices.Concat(f.existing(p.Old), f.added(p)) {
			freedom.Nodes = append(freedom.Nodes, m.subject)
		}
		all = append(all, freedom)
	}
	return all
}

// added puts the nodes that an edit adds in the emptiest zones, as a scale set does.
func (f *factory) added(p *Pool) []*member {
	var members []*member
	for i, zone := range emptiestZones(p.Zones, p.Nodes, p.Added) {
		members = append(members, f.extra("added", i+1, len(p.members)+i, zone))
	}
	return members
}

func emptiestZones(zones []string, nodes []*model.Node, count int) []string {
	sizes := map[string]int{}
	for _, n := range nodes {
		sizes[n.Zone]++
	}
	var picked []string
	for range count {
		zone := slices.MinFunc(zones, func(a, b string) int { return sizes[a] - sizes[b] })
		sizes[zone]++
		picked = append(picked, zone)
	}
	return picked
}
