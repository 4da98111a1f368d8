package sim

import (
	"cmp"
	"slices"
	"time"
)

type eventKind int8

const (
	podReady eventKind = iota
	// podAvailable is when one has been Ready for its StatefulSet's minReadySeconds.
	podAvailable
	podGone
	evictionRetry
	nodeJoins
	// alarm only stops the clock, for a caller that waits.
	alarm
)

type event struct {
	kind eventKind
	// index is the budget's for evictionRetry, and the machine's for nodeJoins.
	index int32
	pod   *pod
}

// eventQueue holds what will happen. Many events share a second, and those keep the order in which they were added.
type eventQueue struct {
	// instants has the soonest last.
	instants []instant
	spent    [][]event
}

type instant struct {
	at     time.Duration
	events []event
}

func (q *eventQueue) add(at time.Duration, e event) {
	i, known := slices.BinarySearchFunc(q.instants, at, func(other instant, at time.Duration) int { return cmp.Compare(at, other.at) })
	if !known {
		added := instant{at: at}
		if last := len(q.spent) - 1; last >= 0 {
			added.events, q.spent = q.spent[last], q.spent[:last]
		}
		q.instants = slices.Insert(q.instants, i, added)
	}
	q.instants[i].events = append(q.instants[i].events, e)
}

// next is the time of the first event, if there is one.
func (q *eventQueue) next() (time.Duration, bool) {
	if len(q.instants) == 0 {
		return 0, false
	}
	return q.instants[len(q.instants)-1].at, true
}

// takeDue hands over the events up to now, those that handling them adds included.
func (q *eventQueue) takeDue(now time.Duration, handle func([]event)) {
	for at, more := q.next(); more && at <= now; at, more = q.next() {
		last := len(q.instants) - 1
		events := q.instants[last].events
		q.instants = q.instants[:last]
		handle(events)
		q.spent = append(q.spent, events[:0])
	}
}
