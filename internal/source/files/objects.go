package files

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/source/kubeobj"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// objects holds every copy of every Kubernetes object.
type objects struct {
	first map[state.Ref]*objectCopy
	// inOrder has those as they were read. What is near in a file is then near in memory, and is worked through far sooner.
	inOrder []*objectCopy
	// repeated lists the objects that have more than one copy.
	repeated []state.Ref
	seed     maphash.Seed
	// nulls says, for a feed, which object has null for a number.
	nulls map[state.Feed]string
	// future is the latest time that lies in the future, and futureNodes how many nodes have one.
	future             time.Time
	nodes, futureNodes int
}

func newObjects() objects {
	return objects{first: map[state.Ref]*objectCopy{}, seed: maphash.MakeSeed(), nulls: map[state.Feed]string{}}
}

// objectCopy is an object as one part has it. There is one for each pod, so it is small. Zero is not known.
type objectCopy struct {
	object state.Object
	from   *part
	next   *objectCopy
	// uid is a hash, and created and newest are Unix times.
	uid, resourceVersion uint64
	created, newest      uint32
	generation           uint32
}

func unix(t time.Time) uint32 { return uint32(min(max(t.Unix(), 0), 1<<32-1)) } //nolint:gosec // It is clamped.

func (l *loader) keep(from *part, kind kubeobj.Kind, saved kubeobj.Saved) {
	o, meta := &l.objects, saved.Meta()
	if meta.GetNamespace() != "" {
		from.namespaces[meta.GetNamespace()] = true
	}
	if saved.NullNumber != "" {
		name := state.Ref{Namespace: meta.GetNamespace(), Name: meta.GetName()}
		o.nulls[kind.Feed] = state.Message(fmt.Sprintf("the saved %s %s has null for %s; save it again", kind.Kind, name, saved.NullNumber))
	}
	l.converter.Newest, l.converter.Future = time.Time{}, time.Time{}
	object := l.converter.Convert(saved.Object, kind.Version)
	from.newest = state.Latest(from.newest, l.converter.Newest)
	o.future = state.Latest(o.future, l.converter.Future)
	if kind.Feed == state.FeedNodes {
		o.nodes++
		if !l.converter.Future.IsZero() {
			o.futureNodes++
		}
	}
	if object == nil || saved.NullNumber != "" {
		return
	}
	c := &objectCopy{object: object, from: from, created: unix(meta.GetCreationTimestamp().Time), newest: unix(l.converter.Newest)}
	c.generation = uint32(meta.GetGeneration()) //nolint:gosec // It counts edits.
	c.resourceVersion, _ = strconv.ParseUint(meta.GetResourceVersion(), 10, 64)
	if meta.GetUID() != "" {
		c.uid = maphash.String(o.seed, string(meta.GetUID()))
	}
	o.add(c)
}

func (o *objects) add(c *objectCopy) {
	switch object := c.object.(type) {
	case *state.Node:
		c.from.nodes = append(c.from.nodes, object)
	case *state.Pod:
		if object.Node != "" && object.Active() {
			c.from.podsOn[object.Node] = true
		}
	}
	ref := c.object.Ref()
	first := o.first[ref]
	if first == nil {
		o.first[ref] = c
		o.inOrder = append(o.inOrder, c)
		return
	}
	if first.next == nil {
		o.repeated = append(o.repeated, ref)
	}
	if reflect.DeepEqual(first.object, c.object) {
		c.object = first.object
	}
	c.next, first.next = first.next, c
}

func (c *objectCopy) all() []*objectCopy {
	var all []*objectCopy
	for ; c != nil; c = c.next {
		all = append(all, c)
	}
	return all
}

// compareKnown is zero unless both are known.
func compareKnown[T uint32 | uint64](a, b T) int {
	if a == 0 || b == 0 {
		return 0
	}
	return cmp.Compare(a, b)
}

// compareAge is positive when a is the newer, and zero when that cannot be told.
func compareAge(a, b *objectCopy) int {
	byParts := 0
	switch {
	case a.from.savedAfter(b.from):
		byParts = 1
	case b.from.savedAfter(a.from):
		byParts = -1
	}
	created, version := compareKnown(a.created, b.created), compareKnown(a.resourceVersion, b.resourceVersion)
	if compareKnown(a.uid, b.uid) != 0 {
		return cmp.Or(created, version)
	}
	return cmp.Or(version, created, compareKnown(a.generation, b.generation), byParts, compareKnown(a.newest, b.newest))
}

// compareCaution orders copies of one age: a budget that allows less, then the one from the later part.
func compareCaution(a, b *objectCopy) int {
	x, isBudget := a.object.(*state.Budget)
	y, bothBudgets := b.object.(*state.Budget)
	if isBudget && bothBudgets && x.DisruptionsAllowed != y.DisruptionsAllowed {
		return cmp.Compare(y.DisruptionsAllowed, x.DisruptionsAllowed)
	}
	return cmp.Or(a.from.newest.Compare(b.from.newest), cmp.Compare(b.from.file, a.from.file))
}

// choice is the objects that count, and what choosing them has shown.
type choice struct {
	// newer lists, for a part, those that were saved after it.
	newer map[*part][]*part
	// holders are the parts that each feed's objects come from.
	holders map[state.Feed]map[*part]bool
	// problems make a feed unknown. Doubts are notes.
	problems, doubts map[state.Feed]string
}

// note keeps one text for a feed, the same one in any order of the files.
func note(texts map[state.Feed]string, feed state.Feed, text string) {
	if texts[feed] == "" || text < texts[feed] {
		texts[feed] = text
	}
}

// choose adds the newest copy of each object to st, unless a later dump shows that the object is gone.
func (l *loader) choose(st *state.State) *choice {
	ch := &choice{newer: map[*part][]*part{}, holders: map[state.Feed]map[*part]bool{}, problems: l.objects.nulls, doubts: map[state.Feed]string{}}
	feeds := map[string]state.Feed{}
	for _, kind := range l.kinds {
		feeds[kind.Kind] = kind.Feed
	}
	chosen := map[state.Ref]*objectCopy{}
	for _, ref := range l.objects.repeated {
		chosen[ref] = ch.newest(ref, feeds[ref.Kind], l.objects.first[ref].all())
	}
	for _, first := range l.objects.inOrder {
		ref := first.object.Ref()
		c, feed := cmp.Or(chosen[ref], first), feeds[ref.Kind]
		if ch.gone(ref, feed, c.from, first) {
			continue
		}
		c.object.AddTo(st)
		if ch.holders[feed] == nil {
			ch.holders[feed] = map[*part]bool{}
		}
		ch.holders[feed][c.from] = true
	}
	return ch
}

func (ch *choice) newest(ref state.Ref, feed state.Feed, copies []*objectCopy) *objectCopy {
	best := slices.MaxFunc(copies, func(a, b *objectCopy) int { return cmp.Or(compareAge(a, b), compareCaution(a, b)) })
	for _, c := range copies {
		newer := compareAge(best, c) > 0
		switch {
		case newer && c.from != best.from && !slices.Contains(ch.newer[c.from], best.from):
			ch.newer[c.from] = append(ch.newer[c.from], best.from)
		case !newer && feed != state.FeedEvents && !agree(best, c):
			note(ch.problems, feed, undecided(ref.Kind+" "+ref.String(), best.from.file, c.from.file))
		}
	}
	return best
}

// agree passes over the part of a template that a snapshot lacks, where only one of the copies is from one.
func agree(a, b *objectCopy) bool {
	if (a.from.snapshot == nil) == (b.from.snapshot == nil) {
		return reflect.DeepEqual(a.object, b.object)
	}
	return reflect.DeepEqual(withoutTemplate(a.object), withoutTemplate(b.object))
}

func withoutTemplate(object state.Object) state.Object {
	switch o := object.(type) {
	case *state.Workload:
		rest := *o
		rest.Template = nil
		return &rest
	case *state.Job:
		rest := *o
		rest.Template = nil
		return &rest
	default:
		return object
	}
}

func undecided(what, file, other string) string {
	where := min(file, other) + " and " + max(file, other)
	if file == other {
		where = file
	}
	return state.Message(fmt.Sprintf("the copies of %s in %s differ, and nothing shows which is newer; give only the newer", what, where))
}

// gone reports whether a later part shows that the object was deleted.
func (ch *choice) gone(ref state.Ref, feed state.Feed, from *part, first *objectCopy) bool {
	for _, later := range ch.newer[from] {
		hasIt := slices.ContainsFunc(first.all(), func(c *objectCopy) bool { return c.from == later })
		contradictory := slices.Contains(ch.newer[later], from)
		sameScope := later.isList && later.feeds[feed] && (ref.Namespace == "" || later.namespaces[ref.Namespace])
		switch {
		case hasIt:
		case later.replaces(feed, ref.Namespace) && !contradictory:
			return true
		case sameScope && feed != state.FeedEvents:
			note(ch.doubts, feed, fmt.Sprintf("%s has %s that the newer %s lacks, and they may be gone; give only the newer", from.file, feed.Name(), later.file))
		}
	}
	return false
}
