package kube

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

type objectKey struct{ namespace, name string }

// keyOfProjection equals the key of the object that it was made from, and shares the projection's strings.
func keyOfProjection(object state.Object) objectKey {
	ref := object.Ref()
	return objectKey{ref.Namespace, ref.Name}
}

// store keeps each projection in its place while others come and go, so that two states are quickly compared.
type store struct {
	objects []state.Object
	// A key's place is filed under its hash, which takes a fifth of the key's room. collided has those whose hash was taken.
	byHash   map[uint32]int32
	collided map[objectKey]int32
	hash     func(objectKey) uint32

	// part has the objects as they were last asked for. It is shared, and so is replaced and never changed.
	part    *state.State
	current bool
}

func newStore() *store {
	seed := maphash.MakeSeed()
	hash := func(key objectKey) uint32 { return uint32(maphash.Comparable(seed, key)) } //nolint:gosec // Any bits will do.
	return &store{byHash: map[uint32]int32{}, collided: map[objectKey]int32{}, hash: hash}
}

func (s *store) placeOf(key objectKey) (place int32, held bool) {
	if place, held = s.collided[key]; held {
		return place, true
	}
	place, held = s.byHash[s.hash(key)]
	return place, held && keyOfProjection(s.objects[place]) == key
}

// get returns nil for an object that is not held.
func (s *store) get(key objectKey) state.Object {
	if place, held := s.placeOf(key); held {
		return s.objects[place]
	}
	return nil
}

func (s *store) put(object state.Object) {
	key := keyOfProjection(object)
	s.current = false
	if place, held := s.placeOf(key); held {
		s.objects[place] = object
		return
	}
	s.file(key, int32(len(s.objects))) //nolint:gosec // A cluster has far fewer.
	s.objects = append(s.objects, object)
}

// remove moves the last object into the gap.
func (s *store) remove(key objectKey) {
	gap, held := s.placeOf(key)
	if !held {
		return
	}
	s.current = false
	s.unfile(key)
	last := len(s.objects) - 1
	if int(gap) < last {
		moved := keyOfProjection(s.objects[last])
		s.unfile(moved)
		s.file(moved, gap)
		s.objects[gap] = s.objects[last]
	}
	s.objects = slices.Delete(s.objects, last, last+1)
}

func (s *store) file(key objectKey, place int32) {
	if _, taken := s.byHash[s.hash(key)]; taken {
		s.collided[key] = place
		return
	}
	s.byHash[s.hash(key)] = place
}

func (s *store) unfile(key objectKey) {
	if _, collided := s.collided[key]; collided {
		delete(s.collided, key)
		return
	}
	delete(s.byHash, s.hash(key))
}

func (s *store) addTo(st *state.State, kind state.Kind) {
	if !s.current {
		part := &state.State{}
		kind.Reserve(part, cmp.Or(s.part, part))
		for _, object := range s.objects {
			object.AddTo(part)
		}
		s.part, s.current = part, true
	}
	kind.Include(st, s.part)
}
