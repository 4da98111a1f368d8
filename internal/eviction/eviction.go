// Package eviction answers what the API server would say to an eviction, without asking it.
package eviction

import "github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"

// maxDisruptedPods is how many unconfirmed evictions the API server lets a budget hold.
const maxDisruptedPods = 2000

// Drained reports whether a drain of its node would try to evict the pod.
func Drained(pod *state.Pod) bool {
	daemon := pod.Owner.Kind == state.KindDaemonSet && pod.Owner.Group == "apps"
	return pod.Node != "" && !pod.Mirror && !daemon
}

// Refused reports whether the API server would now refuse to evict a pod that
// these budgets select. The rules are those of pkg/registry/core/pod/storage/eviction.go.
func Refused(pod *state.Pod, budgets []*state.Budget) bool {
	if len(budgets) != 1 {
		return len(budgets) > 1 && guarded(pod)
	}
	b := budgets[0]
	closed := b.Unobserved || b.DisruptionsAllowed <= 0 || b.DisruptedPods > maxDisruptedPods
	// Most budgets are open, and asking that first spares a look at their pods.
	if !closed || !guarded(pod) {
		return false
	}
	undisrupted := b.DesiredHealthy > 0 && b.CurrentHealthy >= b.DesiredHealthy
	unreadyMayGo := b.UnhealthyPolicy == state.AlwaysAllow || undisrupted
	return pod.Ready || !unreadyMayGo
}

// guarded reports whether budgets have a say in the pod's eviction at all.
func guarded(pod *state.Pod) bool { return pod.Active() && pod.Phase != state.PhasePending }

// NeedsScale reports whether the controller must ask the pods' owners for their size.
func NeedsScale(b *state.Budget) bool { return b.MaxUnavailable != "" || b.MinAvailable.IsPercent() }

// Room is how many evictions b allows when its owners want `expected` pods and
// `healthy` of them are; it is negative when the budget is already broken.
func Room(b *state.Budget, expected, healthy int) int {
	if needed, opens := Needs(b, expected); opens {
		return healthy - needed
	}
	return 0
}

// Needs is how many pods b keeps healthy when its owners want `expected`. It is false when b allows nothing, however many are.
func Needs(b *state.Budget, expected int) (healthy int, opens bool) {
	switch {
	case expected <= 0:
		return 0, false
	case b.MaxUnavailable != "":
		return max(0, expected-b.MaxUnavailable.Of(expected)), true
	default:
		return b.MinAvailable.Of(expected), b.MinAvailable != ""
	}
}

// OpensAt is the fewest healthy replicas at which b allows an eviction.
// It returns false when no number does.
func OpensAt(b *state.Budget) (int, bool) {
	switch {
	case b.MaxUnavailable != "":
		return 1, b.MaxUnavailable.Number() > 0
	case b.MinAvailable.IsPercent():
		spare := 100 - b.MinAvailable.Number()
		if spare <= 0 {
			return 0, false
		}
		return (100 + spare - 1) / spare, true
	default:
		return b.MinAvailable.Number() + 1, b.MinAvailable != ""
	}
}
