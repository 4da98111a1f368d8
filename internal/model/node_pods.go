package model

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// podsOn has no order, and is valid until the next update.
func (m *Model) podsOn(node string) []*state.Pod {
	if m.podsByNode == nil {
		m.podsByNode = make(map[string][]*state.Pod, len(m.State.Nodes))
		m.updatePodsByNode(state.Difference[state.Pod]{Came: m.State.Pods})
	}
	return m.podsByNode[node]
}

// updatePodsByNode leaves out the pods that have no node, which may be very many.
func (m *Model) updatePodsByNode(pods state.Difference[state.Pod]) {
	if m.podsByNode == nil {
		return
	}
	for _, gone := range pods.Gone {
		m.podsByNode[gone.Node] = slices.DeleteFunc(m.podsByNode[gone.Node], func(pod *state.Pod) bool { return pod == gone })
		if len(m.podsByNode[gone.Node]) == 0 {
			delete(m.podsByNode, gone.Node)
		}
	}
	for _, pod := range pods.Came {
		if pod.Node != "" {
			m.podsByNode[pod.Node] = append(m.podsByNode[pod.Node], pod)
		}
	}
}
