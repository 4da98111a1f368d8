package schedule

import (
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// What a container without a request counts as in scores.
const (
	assumedCPU    = 100
	assumedMemory = 200 << 20 * 1000
)

// Shape is what the replicas of a workload ask of the scheduler. What every placement reads comes first, and so is fetched together.
type Shape struct {
	demand
	priority int32
	// replicas counts the pods of its controller, for the default spread.
	replicas podCounter
	preempts bool
	// holds is set when it takes more of a node than CPU and memory, and affine when a term of pod affinity is its own or selects it.
	holds, affine bool
	rule          *nodeRule
	// counted lists the counters that its pods are in.
	counted            []podCounter
	spread, softSpread []spreadConstraint

	source *state.PodShape
	// others is its requests besides CPU and memory.
	others  state.Resources
	ports   []state.HostPort
	volumes []*volume
	// goneClaim is one that it mounts, and that does not exist.
	goneClaim string
	// ephemeral has the driver of each volume that is created with the pod, wherever that is placed.
	ephemeral []string

	// affinity is nil without required terms. selfAffine is set when the pod meets them itself.
	affinity     []*term
	selfAffine   bool
	antiAffinity []*term
	preferences  []*term
	// targetedBy lists the terms of any pod that select this one.
	targetedBy []*term
}

// demand is a pod's requests for CPU and memory, in thousandths.
type demand struct {
	cpu, memory             int64
	scoredCPU, scoredMemory int64
}

func (c *Catalogue) newShape(source *state.PodShape) *Shape {
	spec := source.Spec
	s := &Shape{source: source, priority: spec.Priority, preempts: !spec.NeverPreempts, demand: demandOf(spec), rule: c.ruleOf(spec), ports: spec.HostPorts}
	c.lowestPriority = min(c.lowestPriority, s.priority)
	s.others = otherRequests(spec)
	c.addVolumes(s)
	s.holds = len(s.others)+len(s.ports) > 0 || s.mounts()
	return s
}

func demandOf(spec *state.PodSpec) demand {
	d := demand{cpu: min(spec.Requests.Get(state.ResourceCPU), unlimited), memory: min(spec.Requests.Get(state.ResourceMemory), unlimited)}
	d.scoredCPU, d.scoredMemory = d.cpu, d.memory
	for _, container := range spec.Containers {
		if container.Init || spec.PodLevelResources {
			continue
		}
		if _, stated := container.Requests.Lookup(state.ResourceCPU); !stated {
			d.scoredCPU += assumedCPU
		}
		if _, stated := container.Requests.Lookup(state.ResourceMemory); !stated {
			d.scoredMemory += assumedMemory
		}
	}
	return d
}

func otherRequests(spec *state.PodSpec) state.Resources {
	var others state.Resources
	for _, q := range spec.Requests {
		if q.Name != state.ResourceCPU && q.Name != state.ResourceMemory && q.Milli > 0 {
			others = append(others, state.Quantity{Name: q.Name, Milli: min(q.Milli, unlimited)})
		}
	}
	return others
}

func (s *Shape) mounts() bool { return len(s.volumes)+len(s.ephemeral) > 0 || s.goneClaim != "" }

// WithoutVolumes is the shape of a pod that gets new volumes, which are made wherever it is placed.
func (s *Shape) WithoutVolumes() *Shape {
	changed := *s
	changed.volumes = nil
	return &changed
}

// Priority decides which pod is placed first.
func (s *Shape) Priority() int32 { return s.priority }

// RequiredLabels lists the node labels that its selector, its required affinity and its topologies name.
func (s *Shape) RequiredLabels() []string {
	keys := append([]string(nil), s.rule.requiredKeys...)
	for _, constraint := range s.spread {
		keys = append(keys, constraint.key)
	}
	for _, t := range s.affinity {
		keys = append(keys, t.key)
	}
	for _, v := range s.volumes {
		if v.rule != nil {
			keys = append(keys, v.rule.requiredKeys...)
		}
	}
	return keys
}

// Suits reports whether the pod selects the host and tolerates its taints, which is all that a DaemonSet asks.
func (s *Shape) Suits(h *Host) bool { return s.rule.suits(h.id) }
