package schedule

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// The labels of the two topologies that the scheduler knows by itself.
const (
	LabelHostname = corev1.LabelHostname
	LabelZone     = corev1.LabelTopologyZone
)

// unlimited stands for an amount that a node does not state. Sums of such amounts do not overflow.
const unlimited = int64(1) << 55

// Machine is what the scheduler knows of a node, apart from its pods and its cordon.
type Machine struct {
	Name   string
	Labels state.Labels
	Taints []state.Taint
	// Allocatable is empty when it is not known; then every pod has room.
	Allocatable  state.Resources
	AttachLimits []state.AttachLimit
	// Load is nil where all its pods are in the cluster.
	Load *Load
}

// Host is a Machine in a catalogue. It does not change, so what a rule says of it is worked out once.
type Host struct {
	Machine
	id       hostID
	nameID   int
	podSlots int32
	capacity
}

// hostID numbers a catalogue's hosts. What is asked of many hosts goes by it, so that no host has to be fetched from memory.
type hostID int32

// capacity is what a host has for pods.
type capacity struct {
	cpu, memory int64
	// perCPU and perMemory spare each score two divisions.
	perCPU, perMemory float64
}

// NewHost adds a machine.
func (c *Catalogue) NewHost(machine Machine) *Host {
	machine.Taints = state.Filter(machine.Taints, func(t state.Taint) bool { return t.Key != state.TaintUnschedulable })
	if _, known := c.names[machine.Name]; !known {
		c.names[machine.Name] = len(c.names)
	}
	host := &Host{Machine: machine, id: c.hostCount, nameID: c.names[machine.Name]}
	host.measure()
	c.hostCount++
	for _, p := range c.partitions {
		p.classify(host)
	}
	return host
}

func (h *Host) measure() {
	allocatable := func(resource string) int64 {
		if milli, stated := h.Allocatable.Lookup(resource); stated {
			return min(milli, unlimited)
		}
		return unlimited
	}
	h.cpu, h.memory = allocatable(state.ResourceCPU), allocatable(state.ResourceMemory)
	h.perCPU, h.perMemory = 1/float64(max(1, h.cpu)), 1/float64(max(1, h.memory))
	slots := allocatable(state.ResourcePods) / 1000
	if h.Load != nil {
		slots -= h.Load.pods
	}
	h.podSlots = int32(min(max(slots, 0), math.MaxInt32)) //nolint:gosec // It is clamped.
}
