package rehearsal

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// knot is the pods that affect each other wherever they run: through a workload, budget, quota, service or rule of the scheduler.
// Two knots affect each other only through the room on nodes, and the time that a drain takes.
type knot struct {
	// homes are the pools that it runs in, and reach has those too whose nodes can matter to it.
	homes, reach poolSet
	// hasDaemons is set when some of its pods come and go with their node.
	hasDaemons bool
}

// poolSet is sorted indexes of a rehearsal's pools. Sets share their storage, so none is ever changed.
type poolSet []int

func (s poolSet) has(pool int) bool {
	_, found := slices.BinarySearch(s, pool)
	return found
}

func (s poolSet) covers(other poolSet) bool {
	return !slices.ContainsFunc(other, func(pool int) bool { return !s.has(pool) })
}

func (s poolSet) union(other poolSet) poolSet {
	switch {
	case len(s) > 0 && len(s) == len(other) && &s[0] == &other[0], s.covers(other):
		return s
	case other.covers(s):
		return other
	default:
		return ascending(slices.Concat(s, other)...)
	}
}

// disjointSets joins numbered elements.
type disjointSets []int

func newDisjointSets(count int) disjointSets {
	parents := make(disjointSets, count)
	for i := range parents {
		parents[i] = i
	}
	return parents
}

func (parents disjointSets) find(element int) int {
	for parents[element] != element {
		parents[element] = parents[parents[element]]
		element = parents[element]
	}
	return element
}

func (parents disjointSets) join(a, b int) { parents[parents.find(a)] = parents.find(b) }

// share joins an element with the others that have that key.
func share[K comparable](sets disjointSets, first map[K]int, key K, element int) {
	if other, known := first[key]; known {
		sets.join(element, other)
		return
	}
	first[key] = element
}

// knotter ties pod groups into knots.
type knotter struct {
	*Rehearsal
	catalogue *schedule.Catalogue
	sets      disjointSets
	byRef     map[state.Ref]int
	byTie     map[schedule.Tie]int
	reaches   map[schedule.Reach]poolSet
	// hosts has those of each pool.
	hosts [][]*schedule.Host
}

// findKnots leaves out the DaemonSets' pods that are only load, each on its own node.
func (r *Rehearsal) findKnots(groups []*model.PodGroup) map[*model.PodGroup]*knot {
	sources := make([]*state.PodShape, 0, 2*len(groups))
	for _, g := range groups {
		replacement, _ := r.cluster.Replacement(g)
		sources = append(sources, g.PodShape, replacement)
	}
	*r.work += compileWork * len(groups)
	k := r.newKnotter(len(groups), sources)
	own := make([]*knot, len(groups))
	for i, g := range groups {
		own[i] = k.tie(i, g, sources[2*i:2*i+2])
	}
	knots := make(map[*model.PodGroup]*knot, len(groups))
	for i, g := range groups {
		if own[i] == nil {
			continue
		}
		whole := own[k.sets.find(i)]
		whole.homes = whole.homes.union(own[i].homes)
		whole.reach = whole.reach.union(own[i].reach)
		whole.hasDaemons = whole.hasDaemons || own[i].hasDaemons
		knots[g] = whole
	}
	return knots
}

func (r *Rehearsal) newKnotter(groups int, sources []*state.PodShape) *knotter {
	k := &knotter{
		Rehearsal: r, catalogue: schedule.NewCatalogue(r.cluster.Setting, sources), sets: newDisjointSets(groups),
		byRef: map[state.Ref]int{}, byTie: map[schedule.Tie]int{}, reaches: map[schedule.Reach]poolSet{},
	}
	for _, p := range r.pools {
		var hosts []*schedule.Host
		for _, machine := range p.Machines(r.cluster.Setting, k.catalogue.LabelKeys()) {
			hosts = append(hosts, k.catalogue.NewHost(machine))
		}
		k.hosts = append(k.hosts, hosts)
	}
	return k
}

// tie takes the group's own shape and that of its replacements, and returns the knot that the group would be by itself.
func (k *knotter) tie(element int, g *model.PodGroup, sources []*state.PodShape) *knot {
	shared, ties := k.sharedBy(g, sources)
	if !sim.Evicted(g.PodShape) && shared == nil && ties == nil {
		return nil
	}
	if g.Top != nil {
		shared = append(shared, g.Top.Ref)
	}
	for _, ref := range shared {
		share(k.sets, k.byRef, ref, element)
	}
	for _, tie := range ties {
		share(k.sets, k.byTie, tie, element)
	}
	own := &knot{homes: k.homesOf(g), hasDaemons: !sim.Evicted(g.PodShape)}
	own.reach = own.homes
	for _, source := range sources {
		if shape := k.catalogue.Shape(source); shape != nil && sim.Evicted(source) {
			own.reach = own.reach.union(k.poolsIn(shape.Reach()))
		}
	}
	return own
}

// sharedBy lists the budgets, quotas and services of a group, and its ties in the scheduler.
func (k *knotter) sharedBy(g *model.PodGroup, sources []*state.PodShape) (objects []state.Ref, ties []schedule.Tie) {
	if len(g.Budgets) == 1 {
		objects = append(objects, g.Budgets[0].Ref())
	}
	for _, service := range slices.Concat(k.cluster.Services.Needed[g], k.cluster.Services.Provided[g]) {
		objects = append(objects, service.Object)
	}
	for _, source := range sources {
		shape := k.catalogue.Shape(source)
		if shape == nil {
			continue
		}
		ties = append(ties, shape.Ties()...)
		for _, draw := range k.cluster.Admission.Draws(source) {
			objects = append(objects, draw.Quota.Ref())
		}
	}
	return objects, ties
}

func (k *knotter) homesOf(g *model.PodGroup) poolSet {
	var homes []int
	add := func(node string) {
		if pool, known := k.poolAt(node); known && !slices.Contains(homes, pool) {
			homes = append(homes, pool)
		}
	}
	for _, pod := range g.Pods {
		add(pod.Node)
	}
	if g.Top != nil && g.Top.Workload != nil && g.Top.Workload.Template != nil {
		add(g.Top.Workload.Template.NodeName)
	}
	slices.Sort(homes)
	return homes
}

func (k *knotter) poolsIn(reach schedule.Reach) poolSet {
	pools, known := k.reaches[reach]
	if known {
		return pools
	}
	for i, hosts := range k.hosts {
		if slices.ContainsFunc(hosts, reach.Includes) {
			pools = append(pools, i)
		}
	}
	k.reaches[reach] = pools
	return pools
}
