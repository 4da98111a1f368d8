package rehearsed_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/admission"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/demo"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/checktest"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/fixture"
)

type world = checktest.World

const finishes = `"outcome":"finishes"`

func guardedWeb(w *world) *demo.App {
	app := w.Deployment("shop", "web", w.Nodes...)
	app.Budget("max 1")
	return app
}

func quota(w *world, name, hard, used string) *corev1.ResourceQuota {
	q := &corev1.ResourceQuota{TypeMeta: demo.Type("v1", "ResourceQuota"), ObjectMeta: w.Meta("shop", "team")}
	q.Spec.Hard = corev1.ResourceList{corev1.ResourceName(name): resource.MustParse(hard)}
	q.Status = corev1.ResourceQuotaStatus{Hard: q.Spec.Hard, Used: corev1.ResourceList{corev1.ResourceName(name): resource.MustParse(used)}}
	w.Add(q)
	return q
}

func limitRange(w *world, item corev1.LimitRangeItem) {
	item.Type = corev1.LimitTypeContainer
	w.Add(&corev1.LimitRange{TypeMeta: demo.Type("v1", "LimitRange"), ObjectMeta: w.Meta("shop", "limits"), Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}}})
}

func cpu(amount string) corev1.ResourceList {
	return corev1.ResourceList{"cpu": resource.MustParse(amount)}
}

func TestRehearsalOfPlacement(t *testing.T) {
	pgSticks := []string{"blocker rehearsal/sticks data/pg"}
	checktest.Verify(t, "rehearsal", []checktest.Situation{
		{Name: "guarded replicas move", Build: func(w *world) { w.DescribedPool(); guardedWeb(w) }, Says: []string{finishes, "rehearsal is passed"}},
		{Name: "a label that was set by hand", Want: pgSticks, Verdict: finding.Blocked,
			Build: func(w *world) {
				w.DescribedPool(`"nodeLabels":{"team":"a"}`)
				w.OnHandLabel(w.Nodes[:2]...).Budget("max 1")
			},
			Says: []string{"at its second node", "tier=db was set on 2 nodes by hand", "times out after 30m", `"certain":true`,
				`--labels team=a tier=db"`, `--labels team=a"`, "With it, the rehearsal finishes in"}},
		{Name: "the pool's own label comes back", Says: []string{finishes},
			Build: func(w *world) {
				w.DescribedPool(`"nodeLabels":{"tier":"db"}`)
				w.OnHandLabel(w.Nodes...).Budget("max 1")
			}},
		{Name: "without Azure, a label on some nodes is surely lost", Want: pgSticks, Never: []string{"az aks"},
			Build: func(w *world) { w.OnHandLabel(w.Nodes[:2]...).Budget("max 1") }},
		{Name: "without Azure, a label on all nodes is taken to be the pool's", Want: []string{"info rehearsal/assumption user"}, Says: []string{finishes, "Azure has not described the pool"},
			Build: func(w *world) { w.OnHandLabel(w.Nodes...).Budget("max 1") }},
		{Name: "a label that an agent may set", Want: []string{"warning rehearsal/may_stick shop/web"}, Build: func(w *world) {
			w.DescribedPool()
			for _, n := range w.Nodes {
				n.Labels["example.com/fast"] = "true"
			}
			guardedWeb(w).Template.Spec.NodeSelector = map[string]string{"example.com/fast": "true"}
		}},
		{Name: "without a budget the pods stay away", Says: []string{finishes, "would stay down after the upgrade"},
			Want:  []string{"warning rehearsal/stranded data/pg", "info rehearsal/outage data/pg"},
			Build: func(w *world) { w.DescribedPool(); w.OnHandLabel(w.Nodes[:2]...) }},
		{Name: "a replica waits for its own node", Says: []string{finishes},
			Build: func(w *world) { w.DescribedPool(checktest.InPlace); guardedWeb(w).OnePerNode() }},
		{Name: "no room in place, but with a surge", Want: []string{"blocker rehearsal/sticks shop/web"},
			Says: []string{"not enough cpu", "--max-surge 1 --max-unavailable 0", "--max-surge 0 --max-unavailable 1"},
			Build: func(w *world) {
				w.DescribedPool(checktest.InPlace)
				fixture.Request(w.Deployment("shop", "web", append(w.Nodes, w.Nodes...)...), "1900m").Budget("max 1")
			}},
		{Name: "the autoscaler may help", Want: []string{"warning rehearsal/may_stick shop/web"}, Build: func(w *world) {
			w.DescribedPool(checktest.InPlace, `"enableAutoScaling":true,"minCount":1,"maxCount":9`)
			fixture.Request(w.Deployment("shop", "web", append(w.Nodes, w.Nodes...)...), "1900m").Budget("max 1")
		}},
		{Name: "another pool has room", Says: []string{finishes}, Never: []string{`"outcome":"may_stick"`}, Build: func(w *world) {
			w.DescribedPool(checktest.InPlace)
			w.Pool("other", 1)
			fixture.Request(w.Deployment("shop", "web", append(w.Nodes, w.Nodes...)...), "1900m").Budget("max 1")
		}},
		{Name: "a zonal disk and the surge's zone", Want: []string{"warning rehearsal/may_stick data/pg"},
			Says: []string{"needs a node with topology.kubernetes.io/zone=westeurope-1", "--max-surge 3"},
			Build: func(w *world) {
				w.DescribedPool()
				fixture.InZones(w.Nodes, 3)
				nodes := []*corev1.Node{w.Nodes[0], w.Nodes[0], w.Nodes[1]}
				app := w.App("StatefulSet", "data", "pg", nodes...)
				app.Budget("max 1")
				fixture.ZonalDisks(w.Scenario, app, nodes)
			}},
		{Name: "the cordoned node keeps a spread's minimum down", Want: []string{"blocker rehearsal/sticks shop/web"}, Says: []string{"topology spread"},
			Build: func(w *world) {
				w.DescribedPool(checktest.InPlace)
				app := w.Deployment("shop", "web", append(w.Nodes, w.Nodes...)...)
				app.Budget("max 1")
				fixture.Spread(app, corev1.LabelHostname)
			}},
		{Name: "a spread that honours taints", Says: []string{finishes}, Build: func(w *world) {
			w.DescribedPool(checktest.InPlace)
			app := w.Deployment("shop", "web", append(w.Nodes, w.Nodes...)...)
			app.Budget("max 1")
			fixture.Spread(app, corev1.LabelHostname).NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
		}},
		{Name: "replicas that share a disk", Want: []string{"blocker rehearsal/sticks shop/web"}, Says: []string{"keeps the disk of claim files attached"},
			Build: func(w *world) {
				w.DescribedPool()
				app := w.Deployment("shop", "web", w.Nodes[0], w.Nodes[0])
				app.Budget("max 1")
				fixture.Claim(w.Scenario, "shop", "files", app.Pods...).Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: state.AzureDiskDriver}
			}},
		{Name: "a higher priority makes room", Says: []string{finishes}, Want: []string{"info rehearsal/outage shop/filler"}, Build: func(w *world) {
			w.DescribedPool(checktest.InPlace)
			app := fixture.Request(w.Deployment("shop", "web", w.Nodes[0], w.Nodes[0]), "1900m")
			app.Template.Spec.Priority = new(int32(1000))
			app.Budget("max 1")
			fixture.Request(w.Deployment("shop", "filler", w.Nodes[1:]...), "3")
		}},
		{Name: "a DaemonSet takes room on the surge node", Want: []string{"blocker rehearsal/sticks shop/web"}, Build: func(w *world) {
			w.DescribedPool()
			fixture.Request(w.App("DaemonSet", "kube-system", "agent", w.Nodes[1:]...), "3")
			fixture.Request(w.Deployment("shop", "web", w.Nodes[0], w.Nodes[0]), "1500m").Budget("max 1")
		}},
		{Name: "another pool's DaemonSet does not", Says: []string{finishes}, Build: func(w *world) {
			w.DescribedPool()
			w.Pools = []string{"user"}
			fixture.Request(w.App("DaemonSet", "kube-system", "agent", w.Pool("gpu", 1)...), "3").Template.Spec.NodeSelector = map[string]string{demo.LabelPool: "gpu"}
			fixture.Request(w.Deployment("shop", "web", w.Nodes[0], w.Nodes[0]), "1500m").Budget("max 1")
		}},
		{Name: "a custom scheduler is named and never blocks", Want: []string{"info rehearsal/assumption data/pg"}, Says: []string{finishes, "scheduler volcano finds a node"}, Build: func(w *world) {
			w.DescribedPool()
			app := w.OnHandLabel(w.Nodes[:2]...)
			app.Template.Spec.SchedulerName = "volcano"
			app.Budget("max 1")
		}},
		{Name: "a closed budget is told once, and the next obstacle is still found", Want: pgSticks, Says: []string{"taken to be fixed"}, Build: func(w *world) {
			w.DescribedPool()
			w.Deployment("shop", "payments", w.Nodes[0]).Budget("min 1")
			w.OnHandLabel(w.Nodes[1:]...).Budget("max 1")
		}},
		{Name: "pods without an owner use up their budget", Says: []string{"nothing recreates it"},
			Want:  []string{"blocker rehearsal/sticks shop/bare", "info rehearsal/pod_lost shop/bare-0", "info rehearsal/pod_lost shop/bare-1"},
			Build: func(w *world) { w.DescribedPool(); w.App("", "shop", "bare", w.Nodes[:2]...).Budget("min 1") }},
		{Name: "an ordered StatefulSet waits for its broken first pod", Want: pgSticks, Says: []string{"while pg-0 is not Ready"}, Build: func(w *world) {
			w.DescribedPool()
			app := w.App("StatefulSet", "data", "pg", w.Nodes...)
			w.Crash(app.Pods[0])
			app.Budget("min 1")
		}},
	})
}

func TestRehearsalOfAdmission(t *testing.T) {
	webSticks := []string{"blocker rehearsal/sticks shop/web"}
	enforce := func(w *world, level string) {
		namespace := &corev1.Namespace{TypeMeta: demo.Type("v1", "Namespace"), ObjectMeta: w.Meta("", "shop")}
		namespace.Labels[admission.LabelEnforce] = level
		w.Add(namespace)
	}
	checktest.Verify(t, "rehearsal", []checktest.Situation{
		{Name: "a full quota has room once the old pod is gone", Says: []string{finishes}, Build: func(w *world) { guardedWeb(w); quota(w, "pods", "3", "3") }},
		{Name: "a quota below what is used", Want: webSticks, Says: []string{`{"spec":{"hard":{"pods":"3"}}}`, `{"spec":{"hard":{"pods":"2"}}}`},
			Build: func(w *world) { guardedWeb(w); quota(w, "pods", "2", "3") }},
		{Name: "a quota for other pods", Says: []string{finishes}, Build: func(w *world) {
			guardedWeb(w)
			quota(w, "pods", "2", "3").Spec.Scopes = []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeTerminating}
		}},
		{Name: "a quota on limits that the pods lack", Want: webSticks, Says: []string{"counts limits.cpu, which container main does not set"},
			Build: func(w *world) { guardedWeb(w); quota(w, "limits.cpu", "10", "0") }},
		{Name: "a LimitRange supplies them", Says: []string{finishes}, Build: func(w *world) {
			guardedWeb(w)
			quota(w, "limits.cpu", "10", "0")
			limitRange(w, corev1.LimitRangeItem{Default: cpu("1"), DefaultRequest: cpu("1")})
		}},
		{Name: "a default request that no node has", Want: webSticks, Says: []string{"not enough cpu"},
			Build: func(w *world) { guardedWeb(w); limitRange(w, corev1.LimitRangeItem{DefaultRequest: cpu("5")}) }},
		{Name: "a request below the minimum", Want: webSticks, Says: []string{"outside what LimitRange shop/limits allows"},
			Build: func(w *world) {
				fixture.Request(guardedWeb(w), "100m")
				limitRange(w, corev1.LimitRangeItem{Min: cpu("200m")})
			}},
		{Name: "a request that an earlier LimitRange gave", Says: []string{finishes}, Build: func(w *world) {
			web := guardedWeb(w)
			web.Running = web.Template.Spec.DeepCopy()
			web.Running.Containers[0].Resources.Requests = cpu("100m")
			for _, pod := range web.Pods {
				pod.Annotations["kubernetes.io/limit-ranger"] = "LimitRanger plugin set: cpu request for container main"
			}
			limitRange(w, corev1.LimitRangeItem{Min: cpu("200m"), DefaultRequest: cpu("200m")})
		}},
		{Name: "Pod Security was tightened", Want: webSticks, Says: []string{"enforces Pod Security level restricted"}, Build: func(w *world) { guardedWeb(w); enforce(w, "restricted") }},
		{Name: "a level that the pods meet", Says: []string{finishes}, Build: func(w *world) { guardedWeb(w); enforce(w, "baseline") }},
		{Name: "the PriorityClass is gone", Want: webSticks, Says: []string{"kubectl create priorityclass gold --value=500"}, Build: func(w *world) {
			spec := &guardedWeb(w).Template.Spec
			spec.PriorityClassName, spec.Priority = "gold", new(int32(500))
			w.Add(&schedulingv1.PriorityClass{TypeMeta: demo.Type("scheduling.k8s.io/v1", "PriorityClass"), ObjectMeta: w.Meta("", "system-node-critical")})
		}},
		{Name: "the ServiceAccount is gone", Want: webSticks, Says: []string{"kubectl -n shop create serviceaccount web"}, Build: func(w *world) {
			guardedWeb(w).Template.Spec.ServiceAccountName = "web"
			w.Add(&corev1.ServiceAccount{TypeMeta: demo.Type("v1", "ServiceAccount"), ObjectMeta: w.Meta("shop", "default")})
		}},
		{Name: "kinds that were not saved are named", Verdict: finding.Ready, Says: []string{"the saved data has no namespaces, serviceaccounts, priorityclasses"},
			Build: func(w *world) { guardedWeb(w).Template.Spec.PriorityClassName = "gold" }},
		{Name: "and are needed when the check is required", Verdict: finding.Unknown, Says: []string{"rehearsal is unknown"},
			Build: func(w *world) { guardedWeb(w); w.Require = []finding.Check{"rehearsal"} }},
		{Name: "a snapshot of format 1", Verdict: finding.Ready, Says: []string{"rehearsal is not_run"}, Never: []string{`"outcome"`},
			Build: func(w *world) { guardedWeb(w); w.Adjust = func(st *state.State) { st.NoPodSpecs = true } }},
	})
}

func TestRehearsalOfOutagesAndLosses(t *testing.T) {
	slowStart := func(app *demo.App, seconds int32) *demo.App {
		app.Template.Spec.Containers[0].ReadinessProbe = &corev1.Probe{InitialDelaySeconds: seconds}
		return app
	}
	writesTo := func(kind, path string) func(*world) {
		return func(w *world) {
			app := w.App(kind, "data", "store", w.Nodes...)
			app.Budget("min 1")
			app.Template.Spec.Volumes = []corev1.Volume{{Name: "host", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}}}}
			app.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "host"}}
		}
	}
	checktest.Verify(t, "rehearsal", []checktest.Situation{
		{Name: "one replica", Want: []string{"info rehearsal/outage shop/web"}, Says: []string{"would have no Ready pod", `"certain":true`}, Verdict: finding.Ready,
			Build: func(w *world) { w.Deployment("shop", "web", w.Nodes[0]) }},
		{Name: "a slow starter without a budget", Want: []string{"info rehearsal/outage shop/web"}, Says: []string{`"certain":true`},
			Build: func(w *world) { slowStart(w.Deployment("shop", "web", w.Nodes[:2]...).OnePerNode(), 1200) }},
		{Name: "a quick one", Build: func(w *world) { w.Deployment("shop", "web", w.Nodes...).OnePerNode() }, Says: []string{finishes}},
		{Name: "too slow for the drain timeout", Want: []string{"blocker rehearsal/sticks shop/web"}, Says: []string{"--drain-timeout 60", "--drain-timeout 30"}, Build: func(w *world) {
			w.DescribedPool()
			slowStart(w.Deployment("shop", "web", w.Nodes[0], w.Nodes[0], w.Nodes[0]), 1200).Budget("max 1")
		}},
		{Name: "the last pod is evicted too late to stop in time", Want: []string{"warning rehearsal/may_stick data/pg"}, Says: []string{"--drain-timeout 60"}, Build: func(w *world) {
			w.DescribedPool()
			pg := w.App("StatefulSet", "data", "pg", w.Nodes[0], w.Nodes[0])
			pg.Template.Spec.TerminationGracePeriodSeconds = new(int64(1200))
			pg.Budget("max 1")
		}},
		{Name: "without Azure the timeout is not known", Want: []string{"warning rehearsal/may_stick shop/web"}, Says: []string{"AKS's default settings"},
			Build: func(w *world) {
				slowStart(w.Deployment("shop", "web", w.Nodes[0], w.Nodes[0], w.Nodes[0]), 1200).Budget("max 1")
			}},
		{Name: "a running Job", Want: []string{"info rehearsal/pod_lost shop/report"}, Build: func(w *world) { w.App("Job", "shop", "report", w.Nodes[0]) }},
		{Name: "data in a hostPath", Want: []string{"warning rehearsal/data_loss data/store"}, Says: []string{"/srv/catalog"}, Build: writesTo("StatefulSet", "/srv/catalog")},
		{Name: "a socket is no data", Build: writesTo("StatefulSet", "/opt/agent/agent.sock")},
		{Name: "logs are no data", Build: writesTo("StatefulSet", "/var/log/store")},
		{Name: "a DaemonSet's files are no data", Build: writesTo("DaemonSet", "/srv/catalog")},
		{Name: "an old disk names its zone and region by labels, which new nodes have too", Says: []string{finishes}, Build: func(w *world) {
			for _, n := range w.Nodes {
				n.Labels[corev1.LabelTopologyZone], n.Labels[corev1.LabelTopologyRegion] = "westeurope-1", "westeurope"
			}
			app := w.App("StatefulSet", "data", "store", w.Nodes...)
			app.Budget("max 1")
			for _, pod := range app.Pods {
				volume := fixture.Claim(w.Scenario, "data", pod.Name, pod)
				volume.Labels = map[string]string{corev1.LabelFailureDomainBetaZone: "westeurope-1", corev1.LabelFailureDomainBetaRegion: "westeurope"}
			}
		}},
		{Name: "a local volume", Want: []string{"warning rehearsal/data_loss data/store"}, Says: []string{finishes, "/mnt/nvme"}, Build: func(w *world) {
			app := w.App("StatefulSet", "data", "store", w.Nodes...)
			app.Budget("max 1")
			for i, pod := range app.Pods {
				volume := fixture.Claim(w.Scenario, "data", pod.Name, pod)
				volume.Spec.Local = &corev1.LocalVolumeSource{Path: "/mnt/nvme"}
				fixture.Pin(volume, corev1.LabelHostname, w.Nodes[i].Name)
			}
		}},
	})
}

func TestRehearsalOfEachWayToRoll(t *testing.T) {
	// With no pods and fixed steps, a duration is plain arithmetic: a new node takes 5 minutes, and a reimage 2.
	lasts := func(name string, minutes int, build func(*world)) checktest.Situation {
		return checktest.Situation{Name: name, Says: []string{fmt.Sprintf(`"minSeconds":%d,"maxSeconds":%[1]d`, 60*minutes)}, Build: func(w *world) {
			w.Rehearsal.Timing.NewNode = rehearsal.Range{Min: 5 * time.Minute, Max: 5 * time.Minute}
			w.Rehearsal.Timing.Reimage = rehearsal.Range{Min: 2 * time.Minute, Max: 2 * time.Minute}
			build(w)
		}}
	}
	arc := func(w *world) {
		w.Reply(demo.ArcCluster("Succeeded", "1.34.3"), demo.ArcPool("user", "Succeeded"))
	}
	engine := func(w *world) { w.Adjust = func(st *state.State) { st.APIModel = &state.APIModel{} } }
	checktest.Verify(t, "rehearsal", []checktest.Situation{
		lasts("one surge node", 5+3*2, func(w *world) { w.DescribedPool() }),
		lasts("half the pool, with a soak", 5+2*(10+2), func(w *world) { w.DescribedPool(`"upgradeSettings":{"maxSurge":"50%","nodeSoakDurationInMinutes":10}`) }),
		lasts("in place", 3*2, func(w *world) { w.DescribedPool(checktest.InPlace) }),
		lasts("all at once", 5+2, func(w *world) { w.DescribedPool(`"upgradeSettings":{"maxSurge":"100%"}`) }),
		lasts("blue-green", 5+3*15+60, func(w *world) { w.DescribedPool(`"upgradeStrategy":"BlueGreen"`) }),
		lasts("AKS Arc", 3*5, arc),
		lasts("AKS engine", 3*5, engine),
		lasts("what is left of a running upgrade", 2*2, func(w *world) {
			w.APIServer = "v1.35.1"
			w.Replace(w.Nodes[0], "v1.35.1", time.Minute)
			surge := w.Node("user", 3)
			w.Replace(surge, "v1.35.1", time.Minute)
			w.Reply(demo.Cluster("Upgrading", "1.35.1"), demo.AgentPool("user", "Upgrading", "1.35.1", 3))
		}),
		{Name: "Spot ignores budgets", Want: []string{"info rehearsal/outage shop/web"}, Says: []string{finishes}, Build: func(w *world) {
			w.DescribedPool(`"scaleSetPriority":"Spot"`)
			w.Deployment("shop", "web", w.Nodes[0], w.Nodes[0]).Budget("max 1")
		}},
		{Name: "AKS Arc waits without end", Want: []string{"blocker rehearsal/sticks data/pg"}, Says: []string{"waits without end"}, Never: []string{"--labels"},
			Build: func(w *world) { arc(w); w.OnHandLabel(w.Nodes[:2]...).Budget("max 1") }},
		{Name: "AKS engine copies labels", Says: []string{finishes}, Build: func(w *world) { engine(w); w.OnHandLabel(w.Nodes...).Budget("max 1") }},
		{Name: "AKS engine deletes a node that does not drain", Says: []string{finishes}, Want: []string{"warning rehearsal/stranded shop/web", "info rehearsal/outage shop/web"},
			Build: func(w *world) { engine(w); guardedWeb(w); quota(w, "pods", "0", "3") }},
		{Name: "Karpenter's nodes are not rehearsed", Says: []string{`"outcome":"unknown"`, "pool auto is not rehearsed"},
			Build: func(w *world) { w.Node("auto", 0).Labels["karpenter.sh/nodepool"] = "auto" }},
		{Name: "the window is too short", Want: []string{"warning rehearsal/exceeds_window aksManagedNodeOSUpgradeSchedule"}, Says: []string{"the window lasts 4h"}, Build: func(w *world) {
			w.Nodes = append(w.Nodes, w.Pool("user", 9)[3:]...)
			w.DescribedPool(`"upgradeSettings":{"nodeSoakDurationInMinutes":30}`)
			w.Reply(demo.DailyWindow(w.Now))
		}},
		{Name: "the window is long enough", Build: func(w *world) { w.DescribedPool(); w.Reply(demo.DailyWindow(w.Now)) }},
	})
}

func TestARehearsedSurgeIsNotAdvisedWithoutPortsForIt(t *testing.T) {
	crowded := func(ports int) func(*world) {
		return func(w *world) {
			network := fmt.Sprintf(`"networkProfile":{"loadBalancerProfile":{"allocatedOutboundPorts":%d,"managedOutboundIPs":{"count":1}}}`, ports)
			w.Reply(demo.Cluster("Succeeded", "1.34.3", network), demo.AgentPool("user", "Succeeded", "1.34.3", 3, checktest.InPlace))
			fixture.Request(w.Deployment("shop", "web", append(w.Nodes, w.Nodes...)...), "1900m").Budget("max 1")
		}
	}
	sticks, oneSurgeNode := []string{"blocker rehearsal/sticks shop/web"}, []string{"--max-surge 1 --max-unavailable 0"}
	checktest.Verify(t, "rehearsal", []checktest.Situation{
		{Name: "ports for a fourth node", Want: sticks, Says: oneSurgeNode, Build: crowded(16000)},
		{Name: "none", Want: sticks, Never: oneSurgeNode, Build: crowded(16008)},
	})
}
