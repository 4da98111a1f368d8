package roll

import (
	"maps"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// fate is what becomes of a node's label when the node is recreated.
type fate int

const (
	stays fate = iota
	goes
	// mayGo comes back in some scenarios: an agent may set it again, or the pool may have been given it since.
	mayGo
	// assumed is taken to be the pool's, since Azure has not described that and nothing else tells.
	assumed
)

// luck is which of the labels in doubt come back.
type luck struct{ mayGo, assumed bool }

// The labels that an upgrade changes, and the value that stands for one that is not known yet.
const (
	labelImage = "kubernetes.azure.com/node-image-version"
	newerValue = "newer"
)

// describesRelease is true of the labels that change when the new image has another kernel or release of the OS.
func describesRelease(key string) bool {
	return key == "kubernetes.azure.com/os-sku-effective" ||
		strings.HasPrefix(key, "feature.node.kubernetes.io/kernel-version.") || strings.HasPrefix(key, "feature.node.kubernetes.io/system-os_release.VERSION_ID")
}

func (i *image) fateOf(key string) fate {
	known, seen := i.fates[key]
	if !seen {
		known = i.judge(key)
		i.fates[key] = known
	}
	return known
}

func (i *image) judge(key string) fate {
	anySetBy := func(setter string) bool {
		return slices.ContainsFunc(i.pool.Nodes, func(n *model.Node) bool { return n.LabelSetters.Get(key) == setter })
	}
	// Neither a pool nor its kubelets may set these.
	reserved := state.LabelUnder(key, "kubernetes.io", "k8s.io") && !state.LabelUnder(key, "node.kubernetes.io", "kubelet.kubernetes.io")
	described := i.pool.Azure != nil
	switch {
	case i.copies:
		return stays
	case state.LabelUnder(key, "kubernetes.azure.com") && !i.onAllAlike(key), key == "kubernetes.azure.com/upgrade-status":
		return goes
	case state.SetByPlatform(key):
		return stays
	case !i.common.Has(key):
		return goes
	case anySetBy(state.SetByKubelet):
		return stays
	case reserved && !anySetBy(state.SetByOther), described && (anySetBy(state.SetByKubectl) || state.LabelDomain(key) == ""):
		return goes
	case described, reserved, anySetBy(state.SetByKubectl):
		return mayGo
	default:
		return assumed
	}
}

// onAllAlike reports whether all the nodes of one image have a label, as they do if AKS has set it.
func (i *image) onAllAlike(key string) bool {
	lacking := map[string]bool{}
	for _, n := range i.pool.Nodes {
		lacking[n.Image] = lacking[n.Image] || !n.Labels.Has(key)
	}
	return slices.Contains(slices.Collect(maps.Values(lacking)), false)
}

func (i *image) freshLabels(like *model.Node, node fresh, keys []string) state.Labels {
	labels := map[string]string{}
	for _, key := range keys {
		if value, own := i.labels.Lookup(key); own {
			labels[key] = value
			continue
		}
		value, set := like.Labels.Lookup(key)
		if !set {
			continue
		}
		if f := i.fateOf(key); f == stays || f == mayGo && node.mayGo || f == assumed && node.assumed {
			labels[key] = i.freshValue(key, value, like, node)
		}
	}
	return state.NewLabels(labels)
}

func (i *image) freshValue(key, value string, like *model.Node, node fresh) string {
	switch {
	case value == "":
		return value
	case key == labelImage && len(i.pool.Lagging) > 0 && i.pool.GoalImage != "":
		return i.pool.GoalImage
	case key == labelImage, describesRelease(key) && !node.mayGo:
		return newerValue
	case key == schedule.LabelHostname && node.name != like.Name, value == like.Name:
		return node.name
	case value == like.Zone:
		return node.zone
	default:
		return value
	}
}

// alteredLabels lists those of the keys that a node has, and will lack or have another value of once it is reimaged.
func (i *image) alteredLabels(old *model.Node, keys []string, l luck) (lost, changed state.Labels) {
	after := i.freshLabels(old, fresh{old.Name, old.Zone, l}, keys)
	wanted := old.Labels.Without(func(key, _ string) bool { return !slices.Contains(keys, key) })
	lost = wanted.Without(func(key, _ string) bool { return after.Has(key) })
	changed = wanted.Without(func(key, value string) bool { return !after.Has(key) || after.Get(key) == value })
	return lost, changed
}

// AssumesLabels reports whether a pod asks for a label that a pool is only assumed to have.
func (u *Upgrade) AssumesLabels() bool {
	var keys []string
	for i, f := range u.factories {
		for key := range f.common.All() {
			if u.pools[i].Rolls() && !f.labels.Has(key) && f.fateOf(key) == assumed {
				keys = append(keys, key)
			}
		}
	}
	return keys != nil && u.Input.AsksFor(keys)
}
