package addons

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/support"
)

const (
	meshNamespace  = "aks-istio-system"
	revisionLabel  = "istio.io/rev"
	revisionPrefix = "asm-"
)

// Mesh reports whether it is a revision of AKS's Istio.
func (i Installation) Mesh() bool { return i.Name == support.MeshAddon }

// MeshRef is the object of a finding on AKS's Istio.
func MeshRef() state.Ref {
	return Installation{Name: support.MeshAddon, Namespace: meshNamespace}.Ref()
}

// Spell writes a version of the add-on as its users do.
func (i Installation) Spell(v semver.Version) string {
	if i.Mesh() && v.Known() {
		return fmt.Sprintf("%s%d-%d", revisionPrefix, v.Major, v.Minor)
	}
	return v.String()
}

// meshRevisions prefers the cluster's profile, which is what AKS judges.
func meshRevisions(m *model.Model) []Installation {
	var revisions []string
	if cluster := m.State.Azure.Cluster; cluster != nil {
		revisions = strings.Fields(cluster.MeshRevisions)
	}
	if len(revisions) == 0 {
		revisions = runningRevisions(m)
	}
	var all []Installation
	for _, revision := range revisions {
		numbers := strings.TrimPrefix(revision, revisionPrefix)
		version := semver.Parse(strings.ReplaceAll(numbers, "-", "."))
		all = append(all, Installation{Addon: Table(m)[support.MeshAddon], Name: support.MeshAddon, Namespace: meshNamespace, Version: version})
	}
	return all
}

func runningRevisions(m *model.Model) []string {
	var revisions []string
	for _, g := range m.Rare("the mesh's control plane").Groups(isMeshControlPlane) {
		if revision := g.Labels.Get(revisionLabel); running(g) && !slices.Contains(revisions, revision) {
			revisions = append(revisions, revision)
		}
	}
	return revisions
}

func isMeshControlPlane(g *model.PodGroup) bool {
	return g.Namespace == meshNamespace && strings.HasPrefix(g.Labels.Get(revisionLabel), revisionPrefix)
}
