package schedule

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// volume is a claim with the volume that it is bound to.
type volume struct {
	claim *state.Claim
	// bound and rule are nil where the volume, or its node affinity, is not there.
	bound *state.Volume
	rule  *nodeRule
	users podCounter
}

// addVolumes passes over a claim that may only not have been read: it then holds the pod nowhere.
func (c *Catalogue) addVolumes(s *Shape) {
	s.goneClaim = c.setting.goneClaim(s.source)
	for _, mount := range c.setting.Mounts(s.source) {
		if v := c.volume(mount); !slices.Contains(s.volumes, v) {
			s.volumes = append(s.volumes, v)
		}
	}
	for _, mount := range c.setting.mounts(s.source.Namespace, s.source.EphemeralClaims) {
		if mount.Volume != nil {
			s.ephemeral = append(s.ephemeral, mount.Volume.Driver)
		}
	}
}

func (c *Catalogue) volume(mount Mount) *volume {
	claim := mount.Claim
	if known := c.volumes[claim]; known != nil {
		return known
	}
	v := &volume{claim: claim, bound: mount.Volume, users: c.newCounter()}
	if v.bound != nil && v.bound.NodeAffinity != nil {
		v.rule = c.rule("", &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: v.bound.NodeAffinity}, nil)
	}
	if v.bound != nil && v.bound.Zones != "" {
		c.readLabels(zoneLabels()...)
	}
	c.volumes[claim] = v
	return v
}

func (v *volume) driver() string {
	if v.bound == nil {
		return ""
	}
	return v.bound.Driver
}

// exclusiveDisk reports whether Azure attaches it to one node at a time.
func (v *volume) exclusiveDisk() bool {
	return v.driver() == state.AzureDiskDriver && v.bound.SingleNode
}

// Mount is a claim that a pod mounts. Volume is nil when it is not bound, or not known.
type Mount struct {
	Claim  *state.Claim
	Volume *state.Volume
}

// Mounts lists those of a pod's claims that are known.
func (s *Setting) Mounts(pod *state.PodShape) []Mount { return s.mounts(pod.Namespace, pod.Claims) }

func (s *Setting) mounts(namespace, claims string) []Mount {
	var mounts []Mount
	for name := range strings.FieldsSeq(claims) {
		if claim := s.claims[state.Ref{Kind: state.KindClaim, Namespace: namespace, Name: name}]; claim != nil {
			mounts = append(mounts, Mount{claim, s.volumes[claim.Volume]})
		}
	}
	return mounts
}

// goneClaim names one that the pod mounts, and that does not exist. A StatefulSet or an operator may create its own again.
func (s *Setting) goneClaim(pod *state.PodShape) string {
	if !s.allClaims || pod.Owner.Kind != state.KindReplicaSet && pod.Owner.Kind != state.KindJob {
		return ""
	}
	for name := range strings.FieldsSeq(pod.Claims) {
		if s.claims[state.Ref{Kind: state.KindClaim, Namespace: pod.Namespace, Name: name}] == nil {
			return name
		}
	}
	return ""
}

// HasDisk reports whether a disk must be detached and attached when the pod moves.
func (s *Shape) HasDisk() bool {
	return s.holds && slices.ContainsFunc(s.volumes, (*volume).exclusiveDisk)
}

// DiskElsewhere names a claim of a bound pod whose disk another node has attached. The scheduler does not look at that.
func (c *Cluster) DiskElsewhere(p *Pod) (claim string, found bool) {
	if !p.Shape.holds {
		return "", false
	}
	for _, v := range p.Shape.volumes {
		if v.exclusiveDisk() && c.counters[v.users][0].host != p.node.host {
			return v.claim.Name, true
		}
	}
	return "", false
}

func (c *Cluster) filterVolumes(s *Shape, n *Node) Cause {
	if s.goneClaim != "" {
		return Cause{Kind: ClaimGone, Key: s.goneClaim}
	}
	for _, v := range s.volumes {
		switch {
		case v.claim.Deleting:
			return Cause{Kind: ClaimDeleted, Key: v.claim.Name}
		case v.claim.SinglePod && len(c.counters[v.users]) > 0:
			return Cause{Kind: VolumeInUse, Key: v.claim.Name}
		}
	}
	for _, limit := range n.Host.AttachLimits {
		if n.overAttachLimit(s, limit) {
			return Cause{Kind: VolumeLimit, Key: limit.Driver}
		}
	}
	for _, v := range s.volumes {
		if v.rule != nil && !v.rule.on(n.host).selected {
			return Cause{Kind: VolumeZone, Key: v.claim.Name, Detail: v.rule.text}
		}
		if v.bound != nil && v.bound.Zones != "" {
			if zones, ok := inZones(n.Host, v.bound.Zones); !ok {
				return Cause{Kind: VolumeZone, Key: v.claim.Name, Detail: zones}
			}
		}
	}
	return Cause{}
}

func (n *Node) overAttachLimit(s *Shape, limit state.AttachLimit) bool {
	added := s.ephemeralOf(limit.Driver)
	for _, v := range s.volumes {
		if v.driver() == limit.Driver && !slices.Contains(n.held.volumes, v) {
			added++
		}
	}
	if added == 0 {
		return false
	}
	attached := 0
	for _, v := range n.held.volumes {
		if v.driver() == limit.Driver {
			attached++
		}
	}
	for _, p := range n.pods {
		attached += p.Shape.ephemeralOf(limit.Driver)
	}
	return attached+added > limit.Volumes
}

func (s *Shape) ephemeralOf(driver string) int {
	count := 0
	for _, own := range s.ephemeral {
		if own == driver {
			count++
		}
	}
	return count
}

func zoneLabels() []string {
	return []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion}
}

// inZones holds a volume's zone and region labels against a node's. It returns the first that is not met.
func inZones(h *Host, volumeLabels state.Labels) (unmet string, ok bool) {
	newer := map[string]string{corev1.LabelFailureDomainBetaZone: corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion}
	if h.Labels.First(zoneLabels()...) == "" {
		return "", true
	}
	for key, values := range volumeLabels.All() {
		value := cmp.Or(h.Labels.Get(key), h.Labels.Get(newer[key]))
		if !slices.Contains(strings.Split(values, "__"), value) {
			return key + "=" + values, false
		}
	}
	return "", true
}
