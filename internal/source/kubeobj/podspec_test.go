package kubeobj

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

func decode[T any](t testing.TB, manifest string) *T {
	t.Helper()
	var object T
	if err := yaml.UnmarshalStrict([]byte(manifest), &object); err != nil {
		t.Fatal(err)
	}
	return &object
}

func cpu(milli int64) state.Resources { return state.Resources{{Name: "cpu", Milli: milli}} }

func TestRequestsAreCountedAsTheSchedulerCountsThem(t *testing.T) {
	const app = "containers: [{name: app, resources: {requests: {cpu: 100m}}}]"
	var c Converter
	for name, row := range map[string]struct {
		pod  string
		want state.Resources
	}{
		"none":           {"spec: {containers: [{name: app}]}", nil},
		"containers":     {"spec: {containers: [{name: a, resources: {requests: {memory: 1Ki, cpu: 1}}}, {name: b, resources: {requests: {cpu: 250m}}}]}", cpu(1250).With("memory", 1024_000)},
		"a larger init":  {"spec: {" + app + ", initContainers: [{name: i, resources: {requests: {cpu: 2}}}]}", cpu(2000)},
		"a sidecar":      {"spec: {" + app + ", initContainers: [{name: i, restartPolicy: Always, resources: {requests: {cpu: 2}}}]}", cpu(2100)},
		"overhead":       {"spec: {" + app + ", overhead: {cpu: 50m}}", cpu(150)},
		"pod level":      {"spec: {" + app + ", resources: {requests: {cpu: 3}}}", cpu(3000)},
		"being shrunk":   {"{spec: {" + app + "}, status: {containerStatuses: [{name: app, resources: {requests: {cpu: 1}}}]}}", cpu(1000)},
		"being grown":    {"{spec: {" + app + "}, status: {containerStatuses: [{name: app, allocatedResources: {cpu: 10m}}]}}", cpu(100)},
		"cannot grow":    {"{spec: {" + app + "}, status: {conditions: [{type: PodResizePending, reason: Infeasible}], containerStatuses: [{name: app, allocatedResources: {cpu: 10m}}]}}", cpu(10)},
		"beyond 63 bits": {"spec: {containers: [{name: a, resources: {requests: {cpu: 7Ei}}}, {name: b, resources: {requests: {cpu: 7Ei}}}]}", cpu(math.MaxInt64)},
	} {
		if diff := cmp.Diff(row.want, c.pod(decode[corev1.Pod](t, row.pod)).Spec.Requests); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

const busyPod = `
metadata: {namespace: data, name: pg-0}
spec:
  priority: 7
  priorityClassName: high
  preemptionPolicy: Never
  schedulerName: volcano
  activeDeadlineSeconds: 60
  resourceClaims: [{name: gpu}]
  resources: {limits: {cpu: 4}}
  nodeSelector: {tier: db}
  tolerations: [{key: db, operator: Exists}]
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone}]
  initContainers:
    - {name: setup, ports: [{hostPort: 1}], volumeMounts: [{name: cache}]}
    - {name: proxy, restartPolicy: Always, ports: [{hostPort: 2, hostIP: 0.0.0.0}], startupProbe: {initialDelaySeconds: 5}}
  containers:
    - name: pg
      resources: {requests: {cpu: 1}, limits: {cpu: 2}}
      ports: [{containerPort: 80}, {hostPort: 53, protocol: UDP, hostIP: 10.0.0.1}]
      startupProbe: {initialDelaySeconds: 20}
      readinessProbe: {initialDelaySeconds: 30, successThreshold: 3, periodSeconds: 2}
      volumeMounts: [{name: data}, {name: certs, readOnly: true}, {name: socket}, {name: device}]
  volumes:
    - {name: data, hostPath: {path: /mnt/data/}}
    - {name: cache, hostPath: {path: /mnt/cache, type: Directory}}
    - {name: certs, hostPath: {path: /etc/ssl}}
    - {name: unused, hostPath: {path: /unused}}
    - {name: socket, hostPath: {path: /run/a.sock, type: Socket}}
    - {name: device, hostPath: {path: /dev/sdb, type: BlockDevice}}
    - {name: a, persistentVolumeClaim: {claimName: data-pg-0}}
    - {name: b, persistentVolumeClaim: {claimName: wal-pg-0}}
    - {name: again, persistentVolumeClaim: {claimName: data-pg-0}}
    - {name: scratch, ephemeral: {}}
`

func TestAPodKeepsWhatPlacesItsReplacement(t *testing.T) {
	p := decode[corev1.Pod](t, busyPod)
	var c Converter
	got := c.pod(p)
	want := &state.PodSpec{
		Requests: cpu(1000), Limits: cpu(4000), PodLevelResources: true, PodLevel: &state.Container{Limits: cpu(4000)},
		Containers: []state.Container{{Name: "setup", Init: true}, {Name: "proxy", Init: true, Sidecar: true}, {Name: "pg", Requests: cpu(1000), Limits: cpu(2000)}},
		Priority:   7, PriorityClass: "high", NeverPreempts: true,
		NodeSelector: state.NewLabels(map[string]string{"tier": "db"}),
		Affinity:     p.Spec.Affinity, Spread: p.Spec.TopologySpreadConstraints, Tolerations: p.Spec.Tolerations,
		HostPorts: []state.HostPort{{Port: 2, Protocol: "TCP"}, {Port: 53, Protocol: "UDP", IP: "10.0.0.1"}},
		Scheduler: "volcano", DynamicResources: true, Deadline: true,
		ProbeDelaySeconds: 5 + 30 + 2*2,
		WritablePaths:     []string{"/mnt/cache", "/mnt/data"},
		Violations:        c.violations(p),
	}
	// The next pod reuses the converter's scratch space, and must not show through.
	c.pod(decode[corev1.Pod](t, "spec: {containers: [{name: other}], volumes: [{name: x, nfs: {}}]}"))
	if diff := cmp.Diff(want, got.Spec); diff != "" || got.Claims != "data-pg-0 wal-pg-0" {
		t.Errorf("claims %q: %s", got.Claims, diff)
	}
	p.Spec.SchedulerName = corev1.DefaultSchedulerName
	if scheduler := c.pod(p).Spec.Scheduler; scheduler != "" {
		t.Errorf("the default scheduler is kept as %q", scheduler)
	}
	p.Status.Phase = corev1.PodSucceeded
	if c.pod(p).Spec != nil {
		t.Error("a finished pod has a spec")
	}
}

func replica(t testing.TB, owner string, i int) *corev1.Pod {
	return decode[corev1.Pod](t, fmt.Sprintf(`
metadata: {name: app-%[2]d, labels: {index: "%[2]d"}, annotations: {ip: "%[2]d"}, ownerReferences: [{apiVersion: apps/v1, kind: %[1]s, name: app, controller: true}]}
spec:
  nodeName: node-%[2]d
  hostname: app-%[2]d
  tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}]
  containers:
    - name: app
      env: [{name: INDEX, value: "%[2]d"}]
      resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 1Gi}}
      readinessProbe: {httpGet: {port: 80}}
      volumeMounts: [{name: kube-api-access-%[2]d}, {name: data}]
  volumes: [{name: kube-api-access-%[2]d, projected: {}}, {name: data, persistentVolumeClaim: {claimName: data-%[2]d}}]
status: {containerStatuses: [{name: app, containerID: "%[2]d", allocatedResources: {cpu: 100m, memory: 1Gi}}]}
`, owner, i))
}

func tiedToItsNode(p *corev1.Pod) *corev1.Pod {
	term := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: "In", Values: []string{p.Spec.NodeName}}}}
	p.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}},
	}}
	return p
}

func TestReplicasShareASpecThatIsBuiltOnce(t *testing.T) {
	var c Converter
	first := c.pod(replica(t, "StatefulSet", 0))
	runtime.GC()
	for _, p := range []*corev1.Pod{replica(t, "StatefulSet", 1), replica(t, "ReplicaSet", 2), tiedToItsNode(replica(t, "DaemonSet", 3))} {
		if got := c.pod(p).Spec; got != first.Spec {
			t.Errorf("%s has a spec of its own: %+v", p.Name, got)
		}
	}
	if len(c.seen) != 1 {
		t.Errorf("the spec was built %d times", len(c.seen))
	}
	if c.pod(tiedToItsNode(replica(t, "StatefulSet", 4))).Spec.Affinity == nil {
		t.Error("a StatefulSet's pod lost the node that its template names")
	}
}

func TestConvertersCanShareTheirSpecs(t *testing.T) {
	var specs Specs
	ofPods, ofOthers := Converter{Specs: &specs}, Converter{Specs: &specs}
	first := ofPods.pod(replica(t, "ReplicaSet", 0))
	if ofOthers.pod(replica(t, "ReplicaSet", 1)).Spec != first.Spec {
		t.Error("each has a spec of its own")
	}
}

func TestTheSpecsOfPodsThatAreGoneAreForgotten(t *testing.T) {
	var c Converter
	for i := range int32(10 * firstSweep) {
		c.pod(&corev1.Pod{Spec: corev1.PodSpec{Priority: &i}})
		if i%(firstSweep/4) == 0 {
			runtime.GC()
		}
	}
	if held := len(c.Specs.copies); held > 4*firstSweep {
		t.Errorf("%d specs are held for no pod", held)
	}
}

func TestPodsThatDifferOnlyInWhatIsNotKeptLeaveNothingBehind(t *testing.T) {
	var c Converter
	withPort := func(port int32) *corev1.Pod {
		return &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{ContainerPort: port}}}}}}
	}
	first := c.pod(withPort(0))
	for port := range int32(maxSeenSpecs + 1) {
		if c.pod(withPort(port)).Spec != first.Spec {
			t.Fatalf("pod %d has a spec of its own", port)
		}
	}
	if len(c.seen) > maxSeenSpecs {
		t.Errorf("%d digests are held", len(c.seen))
	}
}

func BenchmarkAReplica(b *testing.B) {
	encoded, err := replica(b, "ReplicaSet", 0).Marshal()
	if err != nil {
		b.Fatal(err)
	}
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			var p corev1.Pod
			_ = p.Unmarshal(encoded)
		}
	})
	p := *replica(b, "ReplicaSet", 0)
	var c Converter
	kept := c.pod(&p)
	b.Run("convert", func(b *testing.B) {
		for b.Loop() {
			c.pod(&p)
		}
	})
	b.Run("find its spec", func(b *testing.B) {
		for b.Loop() {
			c.podSpec(&p)
		}
	})
	b.Run("build its spec", func(b *testing.B) {
		for b.Loop() {
			c.ShareSpec(c.buildSpec(&p))
		}
	})
	runtime.KeepAlive(kept)
}
