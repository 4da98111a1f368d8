package model

import (
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/eviction"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Drain is what is happening on a cordoned node.
type Drain struct {
	// Running is false for a node that someone merely cordoned.
	Running bool
	// Event is AKS's newest word on it, or nil.
	Event *state.Event

	// What blocks it.
	Budgets     []*Budget
	Webhooks    []*Webhook
	Terminating []*state.Pod
	Returning   []Return
	// Held is set when the node's Hold has kept Karpenter waiting for long.
	Held bool
	// RefusedPods are those that the budgets and webhooks do not let go.
	RefusedPods []*state.Pod
	// StuckSince is zero unless it is blocked and something gives the time.
	StuckSince time.Time
}

// Blocked reports whether a running drain cannot go on.
func (d Drain) Blocked() bool {
	obstructed := d.Held || len(d.Budgets)+len(d.Webhooks)+len(d.Terminating)+len(d.Returning) > 0
	return d.Running && obstructed
}

// same goes by addresses, so a budget whose app was replaced is another.
func (d Drain) same(other Drain) bool {
	sameBlockers := slices.Equal(d.Budgets, other.Budgets) && slices.Equal(d.Webhooks, other.Webhooks) && d.Held == other.Held
	samePods := slices.Equal(d.Terminating, other.Terminating) && slices.Equal(d.RefusedPods, other.RefusedPods) &&
		slices.Equal(d.Returning, other.Returning)
	return sameBlockers && samePods && d.Running == other.Running && d.StuckSince.Equal(other.StuckSince)
}

func (m *Model) indexDrains() {
	for _, n := range m.Cordoned {
		m.findDrain(n)
		if !n.Drain.Blocked() {
			continue
		}
		for _, b := range n.Drain.Budgets {
			b.BlockedNodes = append(b.BlockedNodes, n)
		}
	}
}

func (m *Model) findDrain(n *Node) {
	n.pods = slices.SortedFunc(slices.Values(m.podsOn(n.Name)), ComparePods)
	n.Drain = Drain{Event: n.Drain.Event}
	visible := m.findBlockers(n)
	n.Drain.Running = visible || n.Pool.Upgrading()
	if !n.Drain.Blocked() {
		return
	}
	n.Drain.StuckSince = blockedSince(n)
	if !visible && !n.Drain.StuckSince.IsZero() {
		// The node may have been cordoned long before the upgrade came.
		n.Drain.StuckSince = state.Latest(n.Drain.StuckSince, m.OperationStart(n.Pool))
	}
}

// findBlockers fills in what would block the node's drain, and reports whether the cluster shows that one is running.
func (m *Model) findBlockers(n *Node) (visible bool) {
	d := &n.Drain
	var refused, untouched, evicted int
	for _, pod := range n.pods {
		if !eviction.Drained(pod) {
			continue
		}
		if pod.Deletion != nil {
			if n.Ready && m.leftByDrain(pod, n) {
				evicted++
			}
			// Karpenter does not wait for a pod that is past its deadline.
			if n.Unschedulable && m.overstays(pod) {
				d.Terminating = append(d.Terminating, pod)
			}
			continue
		}
		if pod.Finished() {
			continue
		}
		refusers := m.refusers(pod)
		budgets := state.Filter(refusers, func(b *Budget) bool { return m.blocks(b, n) })
		webhooks := m.webhooksRefusing(pod, n, refusers != nil)
		if len(budgets)+len(webhooks) > 0 {
			d.RefusedPods = append(d.RefusedPods, pod)
			d.Budgets = appendNew(d.Budgets, budgets)
			d.Webhooks = appendNew(d.Webhooks, webhooks)
		}
		switch {
		case refusers != nil, webhooks != nil:
			refused++
		case !pod.ToleratesCordon:
			untouched++
		}
	}
	d.Returning = m.returningTo(n)
	onlyLeftovers := untouched == 0 && refused+evicted > 0
	d.Held = n.RemovedByKarpenter() && n.Hold.Holds() && m.Outlasts(n.CordonedAt, m.LongGrace())
	return d.Event != nil || onlyLeftovers || d.Held || n.deletedByKarpenter()
}

// leftByDrain reports whether a terminating pod is one that a drain would have evicted, or be waiting for.
func (m *Model) leftByDrain(pod *state.Pod, n *Node) bool {
	heldByFinalizer := len(pod.Deletion.Finalizers) > 0 && m.pastDeadline(pod)
	return heldByFinalizer || !pod.Deletion.Requested.Before(n.CordonedAt)
}

func (m *Model) pastDeadline(pod *state.Pod) bool { return m.Outlasts(pod.Deletion.Deadline, m.Grace) }

// StuckTerminating reports whether a drain that has yet to begin would wait in vain for the pod.
// One that only waits for a dead node is left to that node's finding.
func (m *Model) StuckTerminating(pod *state.Pod) bool {
	if pod.Deletion == nil || !m.pastDeadline(pod) || !eviction.Drained(pod) || !m.DrainedByUpgrade(pod) {
		return false
	}
	n := m.nodes[pod.Node]
	if n == nil {
		return false
	}
	waitsForNode := !n.Ready && len(pod.Deletion.Finalizers) == 0
	return m.DrainWaitingFor(pod) == nil && !waitsForNode
}

// DrainWaitingFor is the node whose drain a terminating pod blocks, or nil.
func (m *Model) DrainWaitingFor(pod *state.Pod) *Node {
	if n := m.cordoned[pod.Node]; n != nil && n.Drain.Blocked() && slices.Contains(n.Drain.Terminating, pod) {
		return n
	}
	return nil
}

// MayBeInPreStop reports whether a hook can be what keeps a terminating pod. The kubelet ends the hook at the deadline.
func (m *Model) MayBeInPreStop(pod *state.Pod) bool {
	if pod.Deletion == nil || pod.PreStop == "" || pod.Finished() {
		return false
	}
	n := m.nodes[pod.Node]
	return n != nil && n.Ready && !m.Reached(pod.Deletion.Deadline)
}

func (m *Model) webhooksRefusing(pod *state.Pod, n *Node, refusedByBudget bool) []*Webhook {
	// A webhook that answers may be the one saying no; only AKS's warning shows that something does.
	warned := n.Drain.Event != nil && n.Drain.Event.Warning
	unexplained := warned && !refusedByBudget && m.Outlasts(n.CordonedAt, m.LongGrace())
	return state.Filter(m.Webhooks, func(w *Webhook) bool {
		surelyFails := w.Down && !w.Conditional
		suspect := surelyFails || unexplained
		return w.OnEviction && suspect && w.MayCover(pod.PodShape)
	})
}

// blocks reports whether a budget that refuses a pod on the node is more than its turn to wait.
func (m *Model) blocks(b *Budget, n *Node) bool {
	neverReopens := b.Closure.Cause == DisruptionInProgress && !b.Flipped.IsZero() &&
		m.Outlasts(state.Latest(b.Flipped, n.CordonedAt), m.LongGrace())
	return b.Closure.Lasting || neverReopens
}

// overstays reports whether a terminating pod is past its deadline, or set to outlast the drain.
func (m *Model) overstays(pod *state.Pod) bool {
	d := pod.Deletion
	outlastsDrain := d.Deadline.Sub(d.Requested) > m.DrainTimeoutAt(pod.Node) && m.Outlasts(d.Requested, m.LongGrace())
	return m.pastDeadline(pod) || outlastsDrain
}

// drainBegan is zero when nothing gives the time.
func drainBegan(n *Node) time.Time {
	if n.CordonedAt.IsZero() && n.Drain.Event != nil {
		return n.Drain.Event.First
	}
	return n.CordonedAt
}

// blockedSince is when the node was cordoned or, if later, when the first thing that blocks it began to.
func blockedSince(n *Node) time.Time {
	began := drainBegan(n)
	var first time.Time
	if n.Drain.Held || n.Drain.Returning != nil {
		first = began
	}
	for _, b := range n.Drain.Budgets {
		first = state.Earliest(first, state.Latest(began, b.Flipped))
	}
	for _, w := range n.Drain.Webhooks {
		first = state.Earliest(first, state.Latest(began, w.DownSince))
	}
	for _, pod := range n.Drain.Terminating {
		first = state.Earliest(first, state.Latest(began, pod.Deletion.Requested))
	}
	return first
}

func appendNew[T comparable](all, more []T) []T {
	known := make(map[T]bool, len(all))
	for _, one := range all {
		known[one] = true
	}
	for _, one := range more {
		if !known[one] {
			all = append(all, one)
		}
		known[one] = true
	}
	return all
}
