// Package addons finds the add-ons of the table in a cluster, and holds each to a Kubernetes version.
package addons

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/support"
)

// Installation is one minor version of an add-on in one namespace, however many workloads it has.
type Installation struct {
	support.Addon
	Name, Namespace string
	// Version is the oldest patch that runs. It is zero when it cannot be read.
	Version semver.Version
	// Workload and Image are where it was seen. They are empty for a revision from Azure's profile.
	Workload state.Ref
	Image    string
}

// Ref is the object of its finding, which is so accepted by the add-on's name, whatever its workloads are called.
func (i Installation) Ref() state.Ref {
	return state.Ref{Kind: "Addon", Namespace: i.Namespace, Name: i.Name}
}

// Table is the user's, or the built-in one. Unlike the calendar it holds on every platform.
func Table(m *model.Model) map[string]support.Addon {
	if m.Calendar != nil {
		return m.Calendar.Addons
	}
	return support.BuiltIn().Addons
}

// Find lists the installations, sorted. It leaves out what AKS versions itself.
func Find(m *model.Model) []Installation {
	known := newCatalogue(Table(m))
	all := meshRevisions(m)
	for _, g := range m.Rare("add-ons").Groups(known.runsAny) {
		if running(g) && !versionedByAKS(m, g) {
			all = append(all, known.installations(g)...)
		}
	}
	slices.SortFunc(all, func(a, b Installation) int {
		return cmp.Or(
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), semver.Compare(a.Version, b.Version),
			a.Workload.Compare(b.Workload), cmp.Compare(a.Image, b.Image),
		)
	})
	return slices.CompactFunc(all, func(a, b Installation) bool {
		return a.Name == b.Name && a.Namespace == b.Namespace && a.Version.MinorsAhead(b.Version) == 0
	})
}

// catalogue finds add-ons by an image's last segment, since it is asked about every workload.
type catalogue struct {
	addons map[string]support.Addon
	names  map[string][]string
}

func newCatalogue(addons map[string]support.Addon) catalogue {
	c := catalogue{addons: addons, names: map[string][]string{}}
	for name, addon := range addons {
		for _, image := range addon.Images {
			last := path.Base(image)
			c.names[last] = append(c.names[last], name)
		}
	}
	return c
}

// nameOf is empty for an image of no add-on.
func (c catalogue) nameOf(image string) string {
	for _, name := range c.names[path.Base(state.ImageRepository(image))] {
		if slices.ContainsFunc(c.addons[name].Images, func(end string) bool { return state.ImageIs(image, end) }) {
			return name
		}
	}
	return ""
}

func (c catalogue) runsAny(g *model.PodGroup) bool {
	for image := range strings.FieldsSeq(g.Images) {
		if c.nameOf(image) != "" {
			return true
		}
	}
	return false
}

func (c catalogue) installations(g *model.PodGroup) []Installation {
	var all []Installation
	for image := range strings.FieldsSeq(g.Images) {
		name := c.nameOf(image)
		addon := c.addons[name]
		if name == "" || g.Labels.Has(addon.OperandLabel) {
			continue
		}
		all = append(all, Installation{
			Addon: addon, Name: name, Namespace: g.Namespace, Version: versionOf(addon, image, g),
			Workload: g.Subject(slices.MinFunc(g.Pods, model.ComparePods)), Image: image,
		})
	}
	return all
}

// running leaves out Jobs, which only borrow an add-on's image for its tools.
func running(g *model.PodGroup) bool {
	return g.Owner.Kind != "Job" && slices.ContainsFunc(g.Pods, (*state.Pod).Active)
}

func workloadOf(g *model.PodGroup) *state.Workload {
	if g.Top == nil || g.Top.Workload == nil {
		return &state.Workload{}
	}
	return g.Top.Workload
}

func versionedByAKS(m *model.Model, g *model.PodGroup) bool {
	manager := workloadOf(g).Manager
	switch {
	case manager == state.ManagedByAKS, g.Labels.Get("kubernetes.azure.com/managedby") == "aks", g.Namespace == meshNamespace:
		return true
	case manager == state.ManagedByAddonManager:
		return m.Platform == state.PlatformAKS
	default:
		// Tigera's operator and the Flux extension do not pass on AKS's label.
		ownNamespace := slices.Contains([]string{"kube-system", "calico-system", "flux-system"}, g.Namespace)
		return ownNamespace && strings.HasPrefix(g.Images, "mcr.microsoft.com/")
	}
}

// versionOf trusts the usual label only where there is no tag. Beside a tag such as latest, it is the chart's guess.
func versionOf(addon support.Addon, image string, g *model.PodGroup) semver.Version {
	named, _, _ := strings.Cut(image, "@")
	tag := strings.TrimPrefix(named[len(state.ImageRepository(image)):], ":")
	pinnedByDigest := tag == "" && named != image
	if addon.VersionLabel != "" || pinnedByDigest {
		label := cmp.Or(addon.VersionLabel, "app.kubernetes.io/version")
		return semver.Parse(cmp.Or(g.Labels.Get(label), workloadOf(g).Labels.Get(label)))
	}
	for _, prefix := range addon.TagPrefixes {
		tag = strings.TrimPrefix(tag, prefix)
	}
	if version := semver.Parse(tag); version.Major+version.Minor > 0 {
		return version
	}
	// 0.0.x is the placeholder of a build from source.
	return semver.Version{}
}
