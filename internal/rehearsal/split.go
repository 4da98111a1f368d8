package rehearsal

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/sim"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// split finds the parts of the cluster that cannot affect each other. So one pool's answer does not change with an unrelated one.
func (r *Rehearsal) split() {
	groups := r.cluster.Model.Groups(model.Every)
	// This leaves the sort of the pods little to do.
	slices.SortFunc(groups, func(a, b *model.PodGroup) int { return model.ComparePods(a.Pods[0], b.Pods[0]) })
	r.knots = r.findKnots(groups)
	sets := newDisjointSets(len(r.pools))
	for _, k := range r.knots {
		for _, pool := range k.reach {
			sets.join(pool, k.reach[0])
		}
	}
	poolsOf := map[int]poolSet{}
	for i := range r.pools {
		poolsOf[sets.find(i)] = append(poolsOf[sets.find(i)], i)
	}
	membersOf := map[int][]sim.Member{}
	for _, g := range groups {
		for _, pod := range g.Pods {
			if pool, known := r.poolOf(pod, r.knots[g]); known && !pod.Finished() {
				membersOf[sets.find(pool)] = append(membersOf[sets.find(pool)], sim.Member{Pod: pod, Group: g})
			}
		}
	}
	r.parts = nil
	for i := range r.pools {
		if root := sets.find(i); poolsOf[root][0] == i {
			slices.SortFunc(membersOf[root], func(a, b sim.Member) int { return model.ComparePods(a.Pod, b.Pod) })
			r.parts = append(r.parts, r.newPart(poolsOf[root], membersOf[root]))
		}
	}
}

// poolOf is one of the pools that a pod can matter to; false without any.
func (r *Rehearsal) poolOf(pod *state.Pod, k *knot) (int, bool) {
	switch {
	case k == nil:
		return r.poolAt(pod.Node)
	case len(k.reach) == 0:
		return 0, false
	default:
		return k.reach[0], true
	}
}

func (r *Rehearsal) poolAt(node string) (int, bool) {
	pool, known := r.poolIndexes[r.cluster.Model.PoolNameAt(node)]
	return pool, known
}
