package kubeobj

import (
	"hash/maphash"
	"maps"
	"sync"
	"weak"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// shared hands out one copy for each key, for as long as a pod holds that copy.
type shared[K comparable, V any] struct {
	copies map[K]weak.Pointer[V]
	// sweepAt is the size at which those that no pod holds are next forgotten.
	sweepAt int
}

const firstSweep = 1024

func (s *shared[K, V]) of(key K, build func() *V) *V {
	kept := s.copies[key].Value()
	if kept != nil {
		return kept
	}
	if s.copies == nil {
		s.copies = map[K]weak.Pointer[V]{}
	}
	if len(s.copies) >= s.sweepAt {
		maps.DeleteFunc(s.copies, func(_ K, held weak.Pointer[V]) bool { return held.Value() == nil })
		s.sweepAt = max(firstSweep, 2*len(s.copies))
	}
	kept = build()
	s.copies[key] = weak.Make(kept)
	return kept
}

// Specs holds one copy of each. The zero value is ready, and it is safe for concurrent use.
type Specs struct {
	mu sync.Mutex
	shared[digest, state.PodSpec]
}

func (s *Specs) share(key digest, spec *state.PodSpec) *state.PodSpec {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.of(key, func() *state.PodSpec { return spec })
}

// shapes goes by their hashes, since a key would be as large as the shape.
type shapes struct {
	shared[uint64, state.PodShape]
	seed maphash.Seed
}

func (c *Converter) shareShape(shape state.PodShape) *state.PodShape {
	if c.shapes.copies == nil {
		c.shapes.seed = maphash.MakeSeed()
	}
	own := func() *state.PodShape { return new(shape) }
	if kept := c.shapes.of(maphash.Comparable(c.shapes.seed, shape), own); *kept == shape {
		return kept
	}
	return own()
}

// seenSpecs remembers the spec that came of a pod's essentials. Any number of
// those can lead to one spec that lives on, so it forgets them all when full.
type seenSpecs map[digest]weak.Pointer[state.PodSpec]

const maxSeenSpecs = 32768

func (s *seenSpecs) get(key digest) *state.PodSpec { return (*s)[key].Value() }

func (s *seenSpecs) put(key digest, spec *state.PodSpec) {
	if *s == nil || len(*s) >= maxSeenSpecs {
		*s = seenSpecs{}
	}
	(*s)[key] = weak.Make(spec)
}

// names hands out one copy of equal strings. It forgets them all when full,
// which bounds it as nodes come and go and costs only a little sharing.
type names map[string]string

const maxNames = 16384

func (n *names) of(name string) string {
	if kept, ok := (*n)[name]; ok {
		return kept
	}
	if *n == nil || len(*n) >= maxNames {
		*n = names{}
	}
	(*n)[name] = name
	return name
}
