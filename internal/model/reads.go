package model

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Reads is what a piece of work has read of the things that Update changes: the time, the apps, the events and the Machines.
// While an update outdates none of it, the work would give the same result again.
type Reads struct {
	// until is when time alone may change the result; zero for never.
	until time.Time
	// objects were looked up by name, whether or not they were found.
	objects []digest
	// searches each tell whether an app has something that was searched for.
	searches []func(*App) bool
	machines bool
}

// digest stands for an object's name, and is far quicker to look up. Two names with one digest only cause needless work.
type digest uint64

func (m *Model) digest(object state.Ref) digest { return digest(maphash.Comparable(m.seed, object)) }

func (m *Model) touch(object state.Ref) { m.touched.objects[m.digest(object)] = true }

// Empty reports whether nothing can outdate the work.
func (r *Reads) Empty() bool {
	return r.until.IsZero() && len(r.objects)+len(r.searches) == 0 && !r.machines
}

// Record adds what the work reads.
func (m *Model) Record(reads *Reads, work func()) {
	outer := m.reads
	m.reads = reads
	defer func() { m.reads = outer }()
	work()
}

// Outdates reports whether the last update changed something that was read. It must be asked after each update.
func (m *Model) Outdates(reads *Reads) bool {
	if reads.machines && m.touched.machines {
		return true
	}
	outdated := slices.ContainsFunc(reads.objects, func(object digest) bool { return m.touched.objects[object] })
	// A search that looks at a new app may learn of a new deadline.
	m.Record(reads, func() {
		for _, search := range reads.searches {
			outdated = outdated || slices.ContainsFunc(m.touched.Gone, search) || slices.ContainsFunc(m.touched.Came, search)
		}
	})
	expired := !reads.until.IsZero() && !m.now.Before(reads.until)
	return outdated || expired
}

// NoteMachines records that the work may have read any of the Machines. Work on one app that has
// only looked at the platform, and at its own pods' nodes with the name and zones of their pools, need not.
func (m *Model) NoteMachines() {
	if m.reads != nil {
		m.reads.machines = true
	}
}

func (m *Model) noteDeadline(t time.Time) {
	if m.reads != nil {
		m.reads.until = state.Earliest(m.reads.until, t)
	}
}

func (m *Model) noteObject(object state.Ref) {
	if m.reads == nil {
		return
	}
	read := m.digest(object)
	count := len(m.reads.objects)
	if count == 0 || m.reads.objects[count-1] != read {
		m.reads.objects = append(m.reads.objects, read)
	}
}

func (m *Model) noteSearch(search func(*App) bool) {
	if m.reads != nil {
		m.reads.searches = append(m.reads.searches, search)
	}
}
