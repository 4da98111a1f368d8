package schedule

import "github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"

// Load is pods that take a node's room and ports, and that are not in the cluster one by one. Nothing moves or preempts them.
type Load struct {
	demand
	others state.Resources
	pods   int64
	ports  []state.HostPort
}

// Add counts one more pod.
func (l *Load) Add(s *Shape) {
	l.add(&s.demand, 1)
	l.others = sum(l.others, s.others, 1)
	l.pods++
	l.ports = append(l.ports, s.ports...)
}
