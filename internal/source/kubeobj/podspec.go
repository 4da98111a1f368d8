package kubeobj

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// podSpec returns the one copy of the pod's spec, and builds it only for a pod unlike those seen before.
func (c *Converter) podSpec(p *corev1.Pod) *state.PodSpec {
	capQuantities(p)
	c.essentials.copyFrom(p)
	key := c.essentials.digest()
	spec := c.seen.get(key)
	if spec == nil {
		spec = c.ShareSpec(c.buildSpec(&c.essentials.pod))
		c.seen.put(key, spec)
	}
	return spec
}

// ShareSpec returns the one copy of the specs that equal this one.
func (c *Converter) ShareSpec(spec *state.PodSpec) *state.PodSpec {
	encoded, _ := json.Marshal(spec) // It has no field that can fail.
	if c.Specs == nil {
		c.Specs = &Specs{}
	}
	return c.Specs.share(digestOf(encoded), spec)
}

func (c *Converter) buildSpec(p *corev1.Pod) *state.PodSpec {
	options := resourcehelper.PodResourcesOptions{UseStatusResources: len(p.Status.ContainerStatuses) > 0}
	out := &state.PodSpec{
		Requests:          c.resources(resourcehelper.PodRequests(p, options)),
		Limits:            c.resources(resourcehelper.PodLimits(p, options)),
		PodLevelResources: resourcehelper.IsPodLevelResourcesSet(p),
		RuntimeClass:      ptr.Deref(p.Spec.RuntimeClassName, ""),
		Overhead:          c.resources(p.Spec.Overhead),
		Altered:           p.Generation == alteredGeneration,
		LimitRanged:       p.Annotations[annotationLimitRanger] != "",
		Priority:          ptr.Deref(p.Spec.Priority, 0),
		PriorityClass:     p.Spec.PriorityClassName,
		NeverPreempts:     neverPreempts(p.Spec.PreemptionPolicy),
		NodeSelector:      state.NewLabels(p.Spec.NodeSelector),
		Affinity:          p.Spec.Affinity,
		Spread:            p.Spec.TopologySpreadConstraints,
		Tolerations:       p.Spec.Tolerations,
		DynamicResources:  len(p.Spec.ResourceClaims) > 0,
		SchedulingGates:   len(p.Spec.SchedulingGates) > 0,
		Deadline:          p.Spec.ActiveDeadlineSeconds != nil,
		ProbeDelaySeconds: probeDelay(&p.Spec),
		WritablePaths:     writablePaths(&p.Spec),
		VolumeTraits:      volumeTraits(&p.Spec),
		Violations:        c.violations(p),
	}
	if p.Spec.SchedulerName != corev1.DefaultSchedulerName {
		out.Scheduler = p.Spec.SchedulerName
	}
	for i := range p.Spec.InitContainers {
		c.addContainer(out, &p.Spec.InitContainers[i], true)
	}
	for i := range p.Spec.Containers {
		c.addContainer(out, &p.Spec.Containers[i], false)
	}
	for i := range out.Containers {
		out.Containers[i].Defaulted = defaultedBy(p.Annotations[annotationLimitRanger], out.Containers[i].Name)
	}
	if out.PodLevelResources {
		out.PodLevel = &state.Container{Requests: c.resources(p.Spec.Resources.Requests), Limits: c.resources(p.Spec.Resources.Limits)}
	}
	return out
}

func (c *Converter) addContainer(spec *state.PodSpec, container *corev1.Container, isInit bool) {
	sidecar := isInit && keepsRunning(container)
	spec.Containers = append(spec.Containers, state.Container{
		Name:     container.Name,
		Requests: c.resources(container.Resources.Requests),
		Limits:   c.resources(container.Resources.Limits),
		Init:     isInit,
		Sidecar:  sidecar,
	})
	if isInit {
		spec.Containers[len(spec.Containers)-1].InitImage = container.Image
	}
	if isInit && !sidecar {
		return
	}
	for _, port := range container.Ports {
		if port.HostPort <= 0 {
			continue
		}
		taken := state.HostPort{Port: port.HostPort, Protocol: string(cmp.Or(port.Protocol, corev1.ProtocolTCP))}
		if port.HostIP != "0.0.0.0" {
			taken.IP = port.HostIP
		}
		spec.HostPorts = append(spec.HostPorts, taken)
	}
}

func keepsRunning(initContainer *corev1.Container) bool {
	return ptr.Deref(initContainer.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func writablePaths(spec *corev1.PodSpec) []string {
	var paths []string
	for _, volume := range spec.Volumes {
		if !holdsFiles(volume.HostPath) {
			continue
		}
		writes := func(c corev1.Container) bool {
			return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name && !m.ReadOnly })
		}
		if slices.ContainsFunc(spec.Containers, writes) || slices.ContainsFunc(spec.InitContainers, writes) {
			paths = append(paths, path.Clean(volume.HostPath.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func holdsFiles(source *corev1.HostPathVolumeSource) bool {
	if source == nil {
		return false
	}
	kind := ptr.Deref(source.Type, corev1.HostPathUnset)
	return kind != corev1.HostPathSocket && kind != corev1.HostPathCharDev && kind != corev1.HostPathBlockDev
}
