package schedule

// Reach is the hosts that can matter to a shape: those that it may run on, and those that count for its required spread.
// Shapes that ask alike have equal ones.
type Reach struct {
	rule                 *nodeRule
	anyLabels, anyTaints bool
}

// Reach errs on the wide side.
func (s *Shape) Reach() Reach {
	reach := Reach{rule: s.rule}
	for _, constraint := range s.spread {
		reach.anyLabels = reach.anyLabels || !constraint.scope.honourAffinity
		reach.anyTaints = reach.anyTaints || !constraint.scope.honourTaints
	}
	return reach
}

// Includes reports whether the host can matter.
func (r Reach) Includes(h *Host) bool {
	suits := r.rule.on(h.id)
	selected := suits.selected || r.anyLabels
	return selected && (suits.taint == 0 || r.anyTaints)
}

// Tie is a kind of pod that the scheduler counts. Shapes that share one can change where each other's pods go, whichever nodes those are on.
type Tie podCounter

// Ties lists the kinds that the shape's pods are counted as, and those that are counted for them.
func (s *Shape) Ties() []Tie {
	var ties []Tie
	for _, counter := range s.counted {
		ties = append(ties, Tie(counter))
	}
	for _, terms := range [][]*term{s.affinity, s.antiAffinity, s.preferences} {
		for _, t := range terms {
			ties = append(ties, Tie(t.selected))
		}
	}
	for _, constraints := range [][]spreadConstraint{s.spread, s.softSpread} {
		for _, constraint := range constraints {
			ties = append(ties, Tie(constraint.counter(s)))
		}
	}
	for _, v := range s.volumes {
		ties = append(ties, Tie(v.users))
	}
	return ties
}
