package sim

import "fmt"

// BrokenInvariant counts again from the pods what the world keeps running totals of. It is empty when all agree.
func (w *World) BrokenInvariant() string {
	healthy := make([]int, len(w.budgetStates))
	readyPods := make([]int, len(w.workloadStates))
	quotaLeft := make([]int64, len(w.quotaLeft))
	for _, m := range w.in.meters {
		quotaLeft[m.id] = m.hard - m.used
	}
	count := func(class *podClass, sign int64) {
		for _, d := range class.draws {
			quotaLeft[d.meter.id] += sign * d.amount
		}
	}
	for i := range w.in.pods {
		count(w.in.pods[i].class, 1)
	}
	for _, p := range w.pods {
		if p.phase == gone || p.phase == uncreated {
			continue
		}
		count(p.class, -1)
		if p.phase == ready {
			readyPods[p.class.workload.id]++
		}
		if p.phase == ready && p.class.budget != nil {
			healthy[p.class.budget.id]++
		}
	}
	for i, b := range w.budgetStates {
		if int(b.healthy) != healthy[i] {
			return fmt.Sprintf("budget %s counts %d of %d Ready pods", b.Name, b.healthy, healthy[i])
		}
	}
	for i, s := range w.workloadStates {
		if s.ready != readyPods[i] {
			return fmt.Sprintf("workload %s counts %d of %d Ready pods", w.in.workloads[i].Name, s.ready, readyPods[i])
		}
	}
	for i, left := range w.quotaLeft {
		if left != quotaLeft[i] {
			return fmt.Sprintf("quota %s has %d left, and its pods leave %d", w.in.meters[i].quota, left, quotaLeft[i])
		}
	}
	return w.strayBinding()
}

func (w *World) strayBinding() string {
	for n := range w.cluster.Nodes() {
		for _, bound := range n.Pods() {
			if p := w.pods[bound.ID]; &p.Pod != bound || p.phase == gone || p.phase < starting {
				return fmt.Sprintf("node %s has a pod that is gone, or not placed", n.Host.Name)
			}
		}
	}
	return ""
}
