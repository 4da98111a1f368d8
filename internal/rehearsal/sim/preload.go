package sim

import (
	"iter"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
)

// A world with more than preloadFrom pods outgrows the processor's cache, and each step of a pod would wait for memory many times over.
// So what the next pods need is read for some at once, which takes little longer than for one.
const (
	preloadFrom   = 10_000
	preloadAtOnce = 32
)

// preloader is scratch space.
type preloader struct {
	pods      []*pod
	scheduled []*schedule.Pod
	// read is only there so that the compiler keeps the reads.
	read int
}

// preloaded yields all of them in their order. podOf is nil for one that is about no pod.
func preloaded[T any](w *World, all []T, podOf func(T) *pod) iter.Seq[T] {
	return func(yield func(T) bool) {
		worthIt := len(all) > 2 && len(w.in.pods) > preloadFrom
		for i, one := range all {
			if worthIt && i%preloadAtOnce == 0 {
				w.ahead.pods = w.ahead.pods[:0]
				for _, next := range all[i:min(i+preloadAtOnce, len(all))] {
					w.ahead.pods = append(w.ahead.pods, podOf(next))
				}
				w.preload(slices.DeleteFunc(w.ahead.pods, func(p *pod) bool { return p == nil }))
			}
			if !yield(one) {
				return
			}
		}
	}
}

func itself(p *pod) *pod { return p }

// preload changes nothing that a play goes by.
func (w *World) preload(pods []*pod) {
	read, scheduled := 0, w.ahead.scheduled[:0]
	for _, p := range pods {
		read += int(p.phase) + int(p.class.workloadID)
		if p.Shape != nil && p.phase != starting {
			scheduled = append(scheduled, &p.Pod)
		}
	}
	for _, p := range pods {
		s, workload := &w.workloadStates[p.class.workloadID], p.class.workload
		read += s.ready + int(workload.start.Min) + int(workload.id)
		if b := w.budgetOf(p); b != nil {
			read += int(b.healthy)
		}
	}
	w.cluster.Preload(scheduled)
	w.ahead.read, w.ahead.scheduled = read, scheduled
}
