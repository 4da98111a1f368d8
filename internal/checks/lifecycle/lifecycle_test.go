package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/demo"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/support"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/checktest"
)

type world = checktest.World

const onLTS = `"supportPlan":"AKSLongTermSupport"`

func TestEndOfSupport(t *testing.T) {
	at := func(moment, version string, cluster ...string) func(*world) {
		return func(w *world) { w.AKSAt(moment, version, cluster...); w.UpgradeTo(version) }
	}
	listed := func(version string, region ...string) func(*world) {
		return func(w *world) { at(checktest.December, version)(w); w.Reply(demo.RegionVersions(region...)) }
	}
	ends := []string{"warning lifecycle/end_of_support aks-shop"}
	checktest.Verify(t, "lifecycle", []checktest.Situation{
		{Name: "61 days before", Build: at("2027-01-29T23:59:59Z", "1.35.1"), Says: []string{`"state":"supported","lastDay":"2027-03-31","forcedUpgradeFrom":"2027-06-01"`}},
		{Name: "60 days before", Build: at("2027-01-30T00:00:00Z", "1.35.1"), Want: ends, Says: []string{"ends on 2027-03-31", "From 2027-06-01", "until 2028-03-31", checktest.LTSFlags}},
		{Name: "its last second", Build: at("2027-03-31T23:59:59Z", "1.35.1"), Want: ends, Says: []string{`"state":"ending"`}},
		{Name: "the day after", Build: at("2027-04-01T00:00:00Z", "1.35.1"), Want: ends, Says: []string{"1.35 is out of support", `"state":"ended"`, "older rule"}},
		{Name: "forced 60 days after", Build: at("2027-07-01T00:00:00Z", "1.36.1"), Want: ends, Says: []string{"From 2027-08-29"}, Never: []string{"older rule"}},
		{Name: "LTS lasts longer", Build: at(checktest.December, "1.32.9", onLTS), Says: []string{`"lastDay":"2027-03-31"`}},
		{Name: "LTS ends too", Build: at(checktest.December, "1.31.9", onLTS), Want: ends, Says: []string{"long-term support was 2026-11-30"}, Never: []string{"--tier"}},
		{Name: "older than the table", Build: at(checktest.December, "1.26.6"), Want: ends, Says: []string{"older than 1.27"}, Never: []string{"lastDay"}},
		{Name: "past the table", Build: at("2031-01-01T00:00:00Z", "1.38.0"), Says: []string{`"state":"unknown"`, "ends at 1.37", "lifecycle is passed"}, Never: []string{"lastDay"}},
		{Name: "past the table, with a file", Want: ends, Says: []string{"ends on 2028-03-31"}, Build: func(w *world) {
			at("2028-03-01T00:00:00Z", "1.38.0")(w)
			w.Calendar, _ = support.Extend([]byte(`versions: {"1.38": {released: "2027-03", endOfLife: "2028-03"}}`))
		}},
		{Name: "Azure still lists it", Build: listed("1.34.3", "1.34.3 both"), Want: []string{"info lifecycle/end_of_support aks-shop"}, Never: []string{"lastDay"}},
		{Name: "Azure has ended it early", Build: listed("1.35.1", "1.35.1 lts", "1.36.0 both"), Want: ends, Says: []string{"no longer lists"}, Never: []string{"lastDay"}},
		{Name: "Azure's list is older than the cluster", Build: listed("1.36.0", "1.35.1 both")},
		{Name: "Azure's list is denied", Says: []string{"lifecycle is passed", "without kubernetes_versions"}, Never: []string{"degraded"}, Build: func(w *world) {
			at(checktest.December, "1.36.0")(w)
			w.Adjust = func(st *state.State) {
				st.Feeds[state.FeedRegionVersions] = state.FeedStatus{Problem: state.MissingPermission + "read"}
			}
		}},
		{Name: "a pool that stays behind", Want: []string{"warning lifecycle/end_of_support user"}, Says: []string{"Bring pool user to 1.35.1"}, Build: func(w *world) {
			at(checktest.December, "1.35.1")(w)
			w.Kubelets("v1.35.1", "v1.34.3")
		}},
		{Name: "without Azure the plan is assumed", Want: []string{"warning lifecycle/end_of_support cluster"}, Says: []string{"plan is assumed"}, Build: func(w *world) {
			at(checktest.December, "1.33.5")(w)
			w.Azure = nil
		}},
		{Name: "not on AKS Arc", Says: []string{"lifecycle is not_run"}, Never: []string{`"support"`}, Build: func(w *world) { w.Reply(demo.ArcCluster("Succeeded", "1.34.3")) }},
		{Name: "not on AKS engine", Says: []string{"lifecycle is not_run"}, Build: func(w *world) { w.Nodes[0].Name = "k8s-pool-12345678-0" }},
	})
}

// lifecycleNames lists the objects of one reason's findings, and returns the whole report too.
func lifecycleNames(t *testing.T, reason finding.Reason, build func(*world)) (names, text string) {
	t.Helper()
	r := checktest.Judge(t, build)
	var all []string
	for _, f := range r.Findings {
		if f.Check == "lifecycle" && f.Reason == reason {
			all = append(all, f.Object.Name)
		}
	}
	slices.Sort(all)
	return strings.Join(all, " "), checktest.Describe(r)
}

func TestEachPinnedSKUBlocksOnlyPastItsLastVersion(t *testing.T) {
	for sku, last := range map[string]int{"Windows2019": 32, "Windows2022": 36, "Ubuntu2204": 36, "AzureLinux3": 36, "Ubuntu2404": 38, "Ubuntu": 0, "AzureLinux": 0} {
		for minor := 31; minor <= 39; minor++ {
			if last > 0 && (minor < last-1 || minor > last+1) {
				continue
			}
			got, text := lifecycleNames(t, "os_unsupported", func(w *world) {
				w.AKSAt(checktest.December, fmt.Sprintf("1.%d.1", minor))
				w.UserPool(fmt.Sprintf(`"osSKU":%q`, sku))
			})
			if blocked := got == "user"; blocked != (minor == last) {
				t.Errorf("%s from 1.%d: %q", sku, minor, got)
			}
			if got != "" && strings.Contains(text, "--os-sku") == strings.HasPrefix(sku, "Windows") {
				t.Errorf("only Linux can change its OS SKU, and %s gets %s", sku, text)
			}
		}
	}
}

func TestNodeImageAge(t *testing.T) {
	for image, want := range map[string]string{
		"AKSUbuntu-2204gen2containerd-202609.02.0":            "",
		"AKSUbuntu-2204gen2containerd-202609.01.0":            "user",
		"AKSUbuntu-1804gen2containerd-2021.09.11":             "user",
		"AKSUbuntu-2204gen2containerd-202601.05.0-2026.11.20": "",
		"AKSWindows-2022-containerd-20348.4052.260902":        "",
		"AKSWindows-2022-containerd-20348.4052.260901":        "user",
		"AKSUbuntu-2204gen2containerd-202613.45.0":            "",
		"custom": "",
	} {
		got, text := lifecycleNames(t, "node_image_old", func(w *world) { w.AKSAt(checktest.December, "1.36.1"); w.UserPool(); w.NodeImage(image) })
		if got != want || want != "" && !strings.Contains(text, "--name user --node-image-only") {
			t.Errorf("%s, built on %s: got %q, want %q", image, model.ImageDay(image), got, want)
		}
	}
}

func withVolume(source corev1.VolumeSource) func(*world) {
	return func(w *world) {
		w.Deployment("prod", "site", w.Nodes[0]).Template.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: source}}
	}
}

func withPool(properties ...string) func(*world) { return func(w *world) { w.UserPool(properties...) } }

func withNetwork(profile string) func(*world) {
	return func(w *world) {
		w.Azure = []string{demo.Cluster("Succeeded", w.APIServer[1:], `"networkProfile":{`+profile+"}")}
		w.UserPool()
	}
}

func withSystem(osImage, runtime string) func(*world) {
	return func(w *world) {
		for _, n := range w.Nodes {
			n.Status.NodeInfo.OSImage, n.Status.NodeInfo.ContainerRuntimeVersion = osImage, runtime
		}
	}
}

func together(builds ...func(*world)) func(*world) {
	return func(w *world) {
		for _, build := range builds {
			build(w)
		}
	}
}

func TestEachBreakingChangeIsToldOnlyWhenItsVersionIsCrossed(t *testing.T) {
	socket := withVolume(corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/run/containerd/containerd.sock"}})
	gitRepo := withVolume(corev1.VolumeSource{GitRepo: &corev1.GitRepoVolumeSource{}})
	windows := withSystem("Windows Server 2022 Datacenter", "containerd://1.7.20")
	const site, pool = "Deployment prod/site", "pool user"
	told := map[string]bool{}
	for _, c := range []struct {
		name, touches string
		minor         int
		build         func(*world)
	}{
		{"glusterfs", site, 26, withVolume(corev1.VolumeSource{Glusterfs: &corev1.GlusterfsVolumeSource{}})},
		{"beta-apis", "things.v1beta1.x.k8s.io", 30, func(w *world) {
			w.Adjust = func(st *state.State) {
				st.DeprecatedAPIs = []state.DeprecatedAPI{{Group: "x.k8s.io", Version: "v1beta1", Resource: "things"}}
			}
		}},
		{"ceph", site, 31, withVolume(corev1.VolumeSource{RBD: &corev1.RBDVolumeSource{}})},
		{"azure-linux-3", pool, 32, withSystem("CBL-Mariner/Linux", "")},
		{"containerd-socket-azure-linux", site, 32, together(socket, withPool(`"osSKU":"AzureLinux"`))},
		{"git-repo", site, 33, gitRepo},
		{"lts-ubuntu-22.04", pool, 33, func(w *world) {
			w.Azure = []string{demo.Cluster("Succeeded", w.APIServer[1:], onLTS)}
			withSystem("Ubuntu 22.04.5 LTS", "")(w)
		}},
		{"containerd-2-windows", pool, 34, windows},
		{"containerd-socket-windows", site, 34, together(windows, socket)},
		{"ubuntu-24.04", pool, 35, withPool(`"osSKU":"Ubuntu"`)},
		{"ubuntu-24.04-fips", pool, 35, withPool(`"osSKU":"Ubuntu","enableFIPS":true`)},
		{"containerd-socket-ubuntu", site, 35, together(socket, withSystem("Ubuntu 22.04.5 LTS", "containerd://1.7.28"))},
		{"cgroup-v1", pool, 35, func(w *world) { w.Nodes[1].Labels["cgroup-version"] = "v1" }},
		{"cgroup-v1", "DaemonSet kube-system/revert-cgroups", 35, func(w *world) { w.App("DaemonSet", "kube-system", "revert-cgroups") }},
		{"git-repo-removed", site, 36, gitRepo},
		{"local-dns", pool, 36, withPool()},
		{"ubuntu-26.04", pool, 38, withPool(`"osSKU":"Ubuntu"`)},
	} {
		told[c.name] = true
		for from := c.minor - 2; from <= c.minor; from++ {
			got, text := lifecycleNames(t, "breaking_change", func(w *world) { w.AKSAt(checktest.December, fmt.Sprintf("1.%d.1", from)); c.build(w) })
			found := slices.Contains(strings.Fields(got), c.name)
			if found != (from == c.minor-1) || found && !strings.Contains(text, c.touches) {
				t.Errorf("%s from 1.%d: got %q", c.name, from, got)
			}
		}
	}
	for name := range support.BuiltIn().Changes {
		if !told[name] {
			t.Errorf("%s has no test", name)
		}
	}
	for name, c := range map[string]struct {
		version string
		build   func(*world)
	}{
		"a pinned SKU":            {"1.34.3", together(socket, withPool(`"osSKU":"Ubuntu2204"`))},
		"already on the new OS":   {"1.31.9", together(socket, withPool(`"osSKU":"AzureLinux"`), withSystem("Microsoft Azure Linux 3.0", ""))},
		"already containerd 2":    {"1.33.5", withSystem("Windows Server 2025 Datacenter", "containerd://2.0.4")},
		"already 22.04 with FIPS": {"1.34.3", together(withPool(`"osSKU":"Ubuntu","enableFIPS":true`), withSystem("Ubuntu 22.04.5 LTS", ""))},
		"22.04 without LTS":       {"1.32.9", withSystem("Ubuntu 22.04.5 LTS", "")},
		"a CNI of one's own":      {"1.35.1", withNetwork(`"networkPlugin":"none"`)},
		"Cilium's policies":       {"1.35.1", withNetwork(`"networkPolicy":"cilium"`)},
		"Calico's policies":       {"1.35.1", withNetwork(`"networkPolicy":"calico"`)},
		"NodeLocal DNS": {"1.35.1", together(withPool(), func(w *world) {
			w.App("DaemonSet", "kube-system", "cache", w.Nodes...).Template.Spec.Containers[0].Image = "registry.k8s.io/dns/k8s-dns-node-cache:1.26.4"
		})},
		"LocalDNS is chosen": {"1.35.1", withPool(`"localDNSProfile":{"mode":"Disabled"}`)},
	} {
		if got, _ := lifecycleNames(t, "breaking_change", func(w *world) { w.AKSAt(checktest.December, c.version); c.build(w) }); got != "" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestEachRetirementIsInformation(t *testing.T) {
	network := func(profile string) func(*world) {
		return func(w *world) {
			w.Azure = []string{demo.Cluster("Succeeded", "1.36.1", `"networkProfile":{`+profile+"}")}
		}
	}
	image := func(namespace, name string) func(*world) {
		return func(w *world) { w.Deployment(namespace, "nginx", w.Nodes[0]).Template.Spec.Containers[0].Image = name }
	}
	disk := func(w *world) {
		source := corev1.PersistentVolumeSource{AzureDisk: &corev1.AzureDiskVolumeSource{}}
		w.Add(&corev1.PersistentVolume{TypeMeta: demo.Type("v1", "PersistentVolume"), ObjectMeta: w.Meta("", "pv"), Spec: corev1.PersistentVolumeSpec{PersistentVolumeSource: source}})
	}
	cases := map[string]func(*world){
		"":                         together(withPool(`"type":"VirtualMachineScaleSets"`), image("prod", "nginx:1.27"), withSystem("Ubuntu 24.04.1 LTS", "")),
		"ubuntu-18.04":             withSystem("Ubuntu 18.04.6 LTS", ""),
		"ubuntu-20.04":             withSystem("Ubuntu 20.04.6 LTS", ""),
		"ubuntu-22.04":             withPool(`"osSKU":"Ubuntu2204"`),
		"azure-linux-2":            withPool(`"nodeImageVersion":"AKSCBLMariner-V2gen2-202401.03.0"`),
		"windows-2019":             withPool(`"osSKU":"Windows2019"`),
		"windows-2022":             withPool(`"osSKU":"Windows2022"`),
		"windows-annual":           withPool(`"osSKU":"WindowsAnnual"`),
		"flatcar":                  withSystem("Flatcar Container Linux by Kinvolk 4230.2.1 (Oklo)", ""),
		"custom-ca-trust":          withPool(`"enableCustomCATrust":true`),
		"certificate-rotation-tag": withPool(`"tags":{"aks-disable-kubelet-serving-certificate-rotation":"true"}`),
		"open-service-mesh": func(w *world) {
			w.Azure = []string{demo.Cluster("Succeeded", "1.36.1", `"addonProfiles":{"openServiceMesh":{"enabled":true}}`)}
		},
		"basic-load-balancer":    network(`"loadBalancerSku":"Basic"`),
		"availability-sets":      withPool(`"type":"AvailabilitySet"`),
		"ingress-nginx":          image("ingress", "registry.k8s.io/ingress-nginx/controller:v1.12.0"),
		"app-routing-nginx":      image("app-routing-system", "mcr.microsoft.com/oss/kubernetes/ingress/nginx-ingress-controller:v1.11.5"),
		"kubenet":                network(`"networkPlugin":"kubenet"`),
		"network-policy-manager": network(`"networkPolicy":"azure"`),
		"in-tree-azure-volumes":  disk,
		"glusterfs-removed":      withVolume(corev1.VolumeSource{Glusterfs: &corev1.GlusterfsVolumeSource{}}),
		"ceph-removed":           withVolume(corev1.VolumeSource{CephFS: &corev1.CephFSVolumeSource{}}),

		"network-policy-manager network-policy-manager-windows": together(network(`"networkPolicy":"azure"`), withPool(`"osType":"Windows"`)),
	}
	if got := len(support.BuiltIn().Retirements); got != len(cases)-1 {
		t.Errorf("%d retirements have %d tests", got, len(cases)-1)
	}
	for want, build := range cases {
		if got, _ := lifecycleNames(t, "retiring", func(w *world) { w.AKSAt(checktest.December, "1.36.1"); build(w) }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for moment, want := range map[string]string{"2027-03-17T23:59:59Z": "retires on 2027-03-17", "2027-03-18T00:00:00Z": "was retired on 2027-03-17"} {
		if _, text := lifecycleNames(t, "retiring", func(w *world) { w.AKSAt(moment, "1.36.1"); cases["ubuntu-20.04"](w) }); !strings.Contains(text, want) {
			t.Errorf("at %s it does not say %q", moment, want)
		}
	}
}

func TestRemovedNodeImagesBlockUnlessTheUpgradeLeavesThem(t *testing.T) {
	mariner := withSystem("CBL-Mariner/Linux", "")
	for _, c := range []struct {
		name, moment, from, want string
		build                    func(*world)
	}{
		{"Flatcar the day before", "2026-09-07T23:59:59Z", "1.34.3", "", withPool(`"osSKU":"Flatcar"`)},
		{"Flatcar on the day", "2026-09-08T00:00:00Z", "1.34.3", "user", withPool(`"osSKU":"Flatcar"`)},
		{"the Annual Channel", "2027-05-15T00:00:00Z", "1.35.1", "user", withPool(`"osSKU":"WindowsAnnual"`)},
		{"Windows 2019, told once", "2027-04-01T00:00:00Z", "1.32.9", "user", withPool(`"osSKU":"Windows2019"`)},
		{"Azure Linux 2.0 stays", checktest.December, "1.30.9", "user", mariner},
		{"Azure Linux 2.0 is replaced", checktest.December, "1.31.9", "", mariner},
		{"its SKU has been changed", checktest.December, "1.30.9", "", together(mariner, withPool(`"osSKU":"AzureLinux3"`))},
	} {
		if got, _ := lifecycleNames(t, "os_unsupported", func(w *world) { w.AKSAt(c.moment, c.from); c.build(w) }); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAChangeTouchesOnlyTheWorkloadsOnTheNodesThatMatch(t *testing.T) {
	for when, mark := range map[string]func(*corev1.Node){
		"nodeLabel: tier=old":  func(n *corev1.Node) { n.Labels["tier"] = "old" },
		`os: ["Ubuntu 20.04"]`: func(n *corev1.Node) { n.Status.NodeInfo.OSImage = "Ubuntu 20.04.6 LTS" },
	} {
		calendar, err := support.Extend([]byte(`changes: {own: {version: "1.35", title: Own, fix: Move., when: [{namespace: prod, image: legacy, ` + when + `}]}}`))
		if err != nil {
			t.Fatal(err)
		}
		_, text := lifecycleNames(t, "breaking_change", func(w *world) {
			w.AKSAt(checktest.December, "1.34.3")
			w.Calendar = calendar
			mark(w.Nodes[1])
			for i, name := range []string{"spared", "touched"} {
				w.Deployment("prod", name, w.Nodes[i]).Template.Spec.Containers[0].Image = "legacy:1"
			}
		})
		if !strings.Contains(text, "Own (Deployment prod/touched)") {
			t.Errorf("%s: got %s", when, text)
		}
	}
}
