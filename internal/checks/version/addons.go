package version

import (
	"fmt"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/fix"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// addonFindings judges kube-proxy everywhere, and on AKS engine the add-ons that it is known to leave behind.
func addonFindings(in *checks.Input) []*finding.Finding {
	proxies := map[state.Ref][]*model.PodGroup{}
	for _, g := range in.Rare("kube-proxy").Groups(isKubeProxy) {
		object := state.Ref{Kind: state.KindDaemonSet, Namespace: g.Namespace, Name: "kube-proxy"}
		if g.Owner.Kind == state.KindDaemonSet {
			object.Name = g.Owner.Name
		}
		proxies[object] = append(proxies[object], g)
	}
	var findings []*finding.Finding
	for object, groups := range proxies {
		if f := kubeProxyFinding(in, object, groups); f != nil {
			findings = append(findings, f)
		}
	}
	if in.Platform != state.PlatformEngine {
		return findings
	}
	proxyBehind := len(findings) > 0
	for _, w := range in.Rare("workloads in the add-ons' namespaces").Workloads(inAddonNamespace) {
		findings = append(findings, engineAddon(in, w, proxyBehind))
	}
	return findings
}

func inAddonNamespace(w *state.Workload) bool {
	return w.Namespace == "kube-system" || w.Namespace == "kubernetes-dashboard"
}

func isKubeProxy(g *model.PodGroup) bool {
	if g.Namespace != "kube-system" {
		return false
	}
	ownedByProxy := g.Owner.Kind == state.KindDaemonSet && g.Owner.Name == "kube-proxy"
	return ownedByProxy || g.Labels.Get("component") == "kube-proxy" || g.Labels.Get("k8s-app") == "kube-proxy"
}

func kubeProxyVersion(images string) semver.Version {
	for image := range strings.FieldsSeq(images) {
		if strings.Contains(image, "kube-proxy") || strings.Contains(image, "hyperkube") {
			return semver.FromImage(image)
		}
	}
	return semver.Version{}
}

func kubeProxyFinding(in *checks.Input, object state.Ref, groups []*model.PodGroup) *finding.Finding {
	proxy := component{name: "kube-proxy", object: object}
	var behind semver.Version
	trailing := 0
	for _, g := range groups {
		version := kubeProxyVersion(g.Images)
		for _, pod := range g.Pods {
			n := in.Node(pod.Node)
			if !version.Known() || !pod.Active() || n == nil {
				continue
			}
			proxy.oldest = semver.Older(proxy.oldest, version)
			proxy.newest = semver.Newer(proxy.newest, version)
			if n.Version.MinorsAhead(version) > 0 && !n.Pool.Upgrading() && in.Outlasts(n.Pool.LastProgress, in.LongGrace()) {
				trailing++
				behind = semver.Older(behind, version)
			}
		}
	}
	f := skewFinding(in, proxy)
	if f == nil && trailing > 0 {
		f = finding.New(addonBehind, object, nil, fmt.Sprintf("kube-proxy was left behind at %s", behind))
		f.Note("It is older than the kubelet on %s, so its update failed, often on an immutable selector.", fix.Count(trailing, "node"))
	}
	switch {
	case f == nil:
	case in.Platform == state.PlatformEngine:
		f.Offer(recreateAddon(in, object))
	default:
		f.Advise("Update the DaemonSet's image to %s, or recreate the DaemonSet.", in.Current)
	}
	return f
}

// engineAddon holds an add-on's images against the API model. Where that does
// not list them, a stale kube-proxy is the sign, since they fail together.
func engineAddon(in *checks.Input, w *state.Workload, proxyBehind bool) *finding.Finding {
	// The manifests are those that a disconnected stamp must be told not to pull for.
	manifests := map[string]string{
		"azure-cni-networkmonitor": "", "csi-secrets-store": "secrets-store-csi-driver.yaml", "kubernetes-dashboard": "kubernetes-dashboard.yaml",
	}
	manifest, isAddon := manifests[w.Name]
	if !isAddon || w.Template == nil || w.Kind == state.KindReplicaSet {
		return nil
	}
	var listed []string
	if in.State.APIModel != nil {
		listed = in.State.APIModel.AddonImages[w.Name]
	}
	f := finding.New(addonBehind, w.Ref(), nil, "Add-on "+w.Name+" was left behind by the last upgrade")
	running, current := staleImage(w.Template.Images, listed)
	switch {
	case running != "":
		f.Note("It runs %s and the API model has %s.", running, current)
	case proxyBehind && listed == nil:
		f.Summary = "Add-on " + w.Name + " was probably left behind by the last upgrade"
		f.Note("kube-proxy was left behind, and AKS engine fails to update these together. The generated API model would confirm it.")
	default:
		return nil
	}
	if manifest != "" {
		f.Advise("On a disconnected Stack Hub, first set imagePullPolicy to IfNotPresent in /etc/kubernetes/addons/%s on each master.", manifest)
	}
	if w.Kind == state.KindDaemonSet {
		f.Offer(recreateAddon(in, w.Ref()))
	}
	return f
}

// staleImage finds a running image whose tag is older than the listed image of the same name.
func staleImage(running, listed []string) (stale, current string) {
	name := func(image string) string {
		base, _, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
		return base
	}
	for _, image := range running {
		version := semver.FromImage(image)
		for _, other := range listed {
			if name(image) == name(other) && version.Known() && version.Behind(semver.FromImage(other)) {
				return image, other
			}
		}
	}
	return "", ""
}

func recreateAddon(in *checks.Input, object state.Ref) finding.Step {
	saved := fix.Shell(object.Name + ".saved.yaml")
	return finding.Step{
		Text:    "Save and delete the DaemonSet; the add-on manager recreates it from the current manifest.",
		Command: in.Commands.On("get", object, "-o", "yaml") + " > " + saved + " && " + in.Commands.On("delete", object),
		Undo:    in.Commands.Kubectl(object.Namespace, "replace", "--force", "-f") + " " + saved,
	}
}
