package schedule

import (
	"encoding/binary"
	"slices"
)

// podCounter numbers a kind of pod that each cluster counts by node.
type podCounter int32

func (c *Catalogue) newCounter() podCounter {
	c.counterCount++
	return podCounter(c.counterCount - 1) //nolint:gosec // There are fewer than there are pods.
}

// mergeCounters keeps one of those that count the same pods. A workload's replicas mostly are also those that have its affinity, and that it selects.
func (c *Catalogue) mergeCounters(shapes []*Shape) {
	kept := c.firstOfEach(shapes)
	for _, t := range c.terms {
		t.holders, t.selected = kept[t.holders], kept[t.selected]
	}
	for _, s := range shapes {
		s.counted = slices.DeleteFunc(s.counted, func(counter podCounter) bool { return kept[counter] != counter })
		for _, t := range s.affinity {
			t.holders, t.selected = kept[t.holders], kept[t.selected]
		}
		if len(s.softSpread) > 0 && s.softSpread[0].scope == nil {
			s.replicas = kept[s.replicas]
			continue
		}
		for _, constraints := range [][]spreadConstraint{s.spread, s.softSpread} {
			for i := range constraints {
				constraints[i].pods = kept[constraints[i].pods]
			}
		}
	}
}

// firstOfEach gives for each counter the first that counts the same shapes. One without any stays by itself.
func (c *Catalogue) firstOfEach(shapes []*Shape) []podCounter {
	members := make([][]byte, c.counterCount)
	var number uint64
	for _, s := range shapes {
		number++
		for _, counter := range s.counted {
			members[counter] = binary.AppendUvarint(members[counter], number)
		}
	}
	kept, byMembers := make([]podCounter, 0, c.counterCount), map[string]podCounter{}
	var counter podCounter
	for _, own := range members {
		first, known := byMembers[string(own)]
		if !known || own == nil {
			first, byMembers[string(own)] = counter, counter
		}
		kept = append(kept, first)
		counter++
	}
	return kept
}
