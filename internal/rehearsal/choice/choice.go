// Package choice names what cannot be known before an upgrade, and answers it. An answer depends on the
// choice's kind and subject alone, so a search can change one and leave the others.
package choice

import (
	"maps"
	"time"
)

// Kind is a question that only the real upgrade settles.
type Kind uint8

// The kinds, with their subjects.
const (
	NextPool     Kind = iota + 1 // A pool.
	NextNode                     // A node.
	SurgeZone                    // A pool.
	NextEviction                 // A pod.
	Placement                    // A pod.
	QuotaSlot                    // A workload.
	NodeTime                     // A node.
	StartTime                    // A pod, as are the rest.
	StopTime
	DiskTime
	RetryTime
)

// Subject is a pool, node or pod, by its place among its like and never by its name.
type Subject uint64

// Child is the subject at that place within s: a pool's node, a node's pod, or a pod's replacement.
func (s Subject) Child(place int) Subject {
	return Subject(mix(uint64(s), uint64(place))) //nolint:gosec // Any bits will do.
}

// Choice is one question about one subject.
type Choice struct {
	Kind    Kind
	Subject Subject
}

// First and Last are ranks beyond any that a scenario gives.
const (
	First = -1 << 30
	Last  = 1 << 30
)

// Choices answers every choice: as its scenario would, but for those that a search has set.
type Choices struct {
	Scenario
	// Overrides holds a rank for the kinds that put subjects in order, and an index for SurgeZone.
	Overrides map[Choice]int
	// Reshuffles counts how often a search has drawn the placements again.
	Reshuffles int
	// LoseAssumedLabels takes from new nodes the labels that their pool is only assumed to have.
	LoseAssumedLabels bool
}

// Searched reports whether a search has set any.
func (c Choices) Searched() bool { return c.Overrides != nil || c.Reshuffles != 0 }

// With sets one choice in a copy.
func (c Choices) With(choice Choice, answer int) Choices {
	return c.WithAll(choice.Kind, []Subject{choice.Subject}, answer)
}

// WithAll is With for several subjects.
func (c Choices) WithAll(kind Kind, subjects []Subject, answer int) Choices {
	overrides := map[Choice]int{}
	maps.Copy(overrides, c.Overrides)
	for _, subject := range subjects {
		overrides[Choice{kind, subject}] = answer
	}
	c.Overrides = overrides
	return c
}

// Dice gives a repeatable series of numbers, each below its number of options.
func Dice(seed Subject) func(options int) int {
	return func(options int) int {
		seed = seed.Child(0)
		return int(seed>>33) % options
	}
}

// Draw is the random bits of a choice.
func (c *Choices) Draw(kind Kind, subject Subject) uint64 {
	seed := Subject(kind).Child(c.Number)
	if kind == Placement {
		seed = seed.Child(c.Reshuffles)
	}
	return mix(uint64(seed), uint64(subject))
}

// Rank says when a subject has its turn; the lowest is first. Its place is where it is in ascending order.
func (c *Choices) Rank(kind Kind, subject Subject, place int) int {
	if rank, set := c.Overrides[Choice{kind, subject}]; set {
		return rank
	}
	switch c.orderOf(kind) {
	case Ascending:
		return place
	case Descending:
		return -place
	default:
		return int(c.Draw(kind, subject) >> 36)
	}
}

func (c *Choices) orderOf(kind Kind) Order {
	switch kind {
	case NextPool:
		return c.Pools
	case NextNode:
		return c.Nodes
	case QuotaSlot:
		return c.QuotaRace
	default:
		return Shuffled
	}
}

// FirstZone is the index of the zone that gets a pool's first surge node; false when each goes to the emptiest.
func (c *Choices) FirstZone(pool Subject, zones int) (int, bool) {
	if zone, set := c.Overrides[Choice{SurgeZone, pool}]; set {
		return zone, true
	}
	// Each pool starts elsewhere, and three scenarios in a row still give it every zone.
	offset := int(mix(uint64(pool), 0) >> 40)
	return (offset + c.Zone) % zones, c.Zone > 0
}

// Time is in whole seconds, so that events fall together.
func (c *Choices) Time(kind Kind, subject Subject, r Range) time.Duration {
	pace := c.PodPace
	if kind == NodeTime {
		pace = c.NodePace
	}
	d := r.Max
	switch pace {
	case Slowest:
	case Fastest:
		d = r.Min
	case Mixed:
		share := float64(c.Draw(kind, subject)>>11) / (1 << 53)
		d = r.Min + time.Duration(share*float64(r.Max-r.Min))
	}
	return d.Truncate(time.Second)
}

// mix gives unrelated bits for each pair.
func mix(a, b uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	x := (a+1)*golden ^ b
	for range 2 {
		x = (x ^ x>>32) * golden
	}
	return x ^ x>>29
}
