package state

import (
	"hash/maphash"
	"slices"
)

// list is one kind's slice in a State. Those that its methods are given are of the same kind.
type list interface {
	appendTo(all []Object) []Object
	include(other list)
	reserve(like list)
	drop(gone map[Ref]bool)
	hasNil() bool
	addresses(seed maphash.Seed) uint64
}

type comparableObject interface {
	comparable
	Object
}

type listOf[T comparableObject] struct{ objects *[]T }

func of[T comparableObject](objects *[]T) list { return listOf[T]{objects} }

// lists has each slice once, though several kinds may share one. It leaves out the kinds that have any of the traits.
func (s *State) lists(without Trait) []list {
	var lists []list
	for kind := range kinds {
		if objects := kind.objects(s); !kind.Is(without) && !slices.Contains(lists, objects) {
			lists = append(lists, objects)
		}
	}
	return lists
}

// Objects lists every Kubernetes object in s.
func (s *State) Objects() []Object {
	var all []Object
	for _, l := range s.lists(0) {
		all = l.appendTo(all)
	}
	return all
}

// Include adds another state's objects of this kind to s. If only the other has any, they are shared with it, not copied.
func (k Kind) Include(s, other *State) { k.objects(s).include(k.objects(other)) }

// Without is a copy that lacks those objects. Adding to it, or to its edits, changes nothing of s.
func (s *State) Without(gone map[Ref]bool) *State {
	other := *s
	other.Edited = s.Edited.Clone()
	for _, l := range other.lists(0) {
		l.drop(gone)
	}
	return &other
}

// Reserve makes room in s for about as many objects of this kind as another state has.
func (k Kind) Reserve(s, like *State) { k.objects(s).reserve(k.objects(like)) }

// HasNil reports whether an object is nil, as only one of an edited snapshot can be.
func (s *State) HasNil() bool { return slices.ContainsFunc(s.lists(0), list.hasNil) }

// Fingerprint changes with any object that a rehearsal may read. It goes by their addresses, since one that changes is replaced.
func (s *State) Fingerprint(seed maphash.Seed) uint64 {
	var sum uint64
	for _, l := range s.lists(OnDemand) {
		sum += l.addresses(seed)
	}
	return sum
}

func (l listOf[T]) appendTo(all []Object) []Object {
	for _, o := range *l.objects {
		all = append(all, o)
	}
	return all
}

func (l listOf[T]) include(other list) {
	more := *other.(listOf[T]).objects
	switch {
	case len(more) == 0:
	case len(*l.objects) == 0:
		*l.objects = slices.Clip(more)
	default:
		*l.objects = append(*l.objects, more...)
	}
}

func (l listOf[T]) reserve(like list) {
	const spareShare = 64
	count := len(*like.(listOf[T]).objects)
	*l.objects = slices.Grow(*l.objects, count+count/spareShare)
}

func (l listOf[T]) drop(gone map[Ref]bool) {
	if len(gone) > 0 {
		*l.objects = Filter(*l.objects, func(o T) bool { return !gone[o.Ref()] })
	}
	*l.objects = slices.Clip(*l.objects)
}

func (l listOf[T]) hasNil() bool {
	var none T
	return slices.Contains(*l.objects, none)
}

// addresses does not depend on their order.
func (l listOf[T]) addresses(seed maphash.Seed) uint64 {
	var sum uint64
	for _, object := range *l.objects {
		sum += maphash.Comparable(seed, object)
	}
	return sum
}
