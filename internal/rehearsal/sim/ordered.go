package sim

// waitsFor is the pod with a lower ordinal that keeps an ordered StatefulSet from creating this one, or nil.
// One that is not Ready comes first, since time alone will not help that.
func (w *World) waitsFor(p *pod) *pod {
	if p.initial == nil || !p.class.workload.ordered {
		return nil
	}
	var unavailable *pod
	for _, before := range w.workloadStates[p.class.workloadID].members[:p.initial.slot] {
		if before.phase != ready {
			return before
		}
		if before.availableAt > w.now {
			unavailable = before
		}
	}
	return unavailable
}

// waitsForTime reports whether only minReadySeconds keep the pod from being created.
func (w *World) waitsForTime(p *pod) bool {
	before := w.waitsFor(p)
	return p.phase == uncreated && before != nil && before.phase == ready
}

// awaitAvailable sets the clock only while a pod waits, so that minReadySeconds prolong no play for nothing.
func (w *World) awaitAvailable(p *pod) {
	if w.waitsForTime(p) {
		before := w.waitsFor(p)
		w.after(before.availableAt-w.now, event{kind: podAvailable, pod: before})
	}
}

// createNext creates an ordered StatefulSet's first missing pod, if it is its turn.
func (w *World) createNext(set *workloadState) {
	for _, next := range set.members {
		switch {
		case next.phase == ready:
			continue
		case next.generation == 0, next.class.comeback == never:
		case w.waitsForTime(next):
			w.awaitAvailable(next)
		default:
			w.create(next)
		}
		return
	}
}
