package rehearsal_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/demo"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/source/files"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/fixture"
)

const (
	fillerPool     = "filler"
	fillerReplicas = 10
)

// addFiller adds a healthy pool with ten pods on each node. Those select the nodes with the labels.
func addFiller(s *demo.Scenario, size int, selector map[string]string) {
	nodes := s.Pool(fillerPool, size)
	fixture.InZones(nodes, 3)
	for _, n := range nodes {
		maps.Copy(n.Labels, selector)
	}
	s.Azure = append(s.Azure, demo.AgentPool(fillerPool, "Succeeded", "1.34.3", size, `"upgradeSettings":{"maxSurge":"10%"}`, `"nodeLabels":`+demo.JSON(selector)))
	for i := range size {
		var placed []*corev1.Node
		for j := range fillerReplicas {
			placed = append(placed, nodes[(fillerReplicas*i+j)%size])
		}
		app := fixture.Request(s.Deployment("filler", fmt.Sprint("app-", i), placed...), "10m")
		app.Template.Spec.NodeSelector = selector
		app.Budget("max 1")
	}
	s.Add(&corev1.ServiceAccount{TypeMeta: demo.Type("v1", "ServiceAccount"), ObjectMeta: s.Meta("filler", "default")})
}

func rehearse(st *state.State, options rehearsal.Options) *rehearsal.Result {
	return rehearsal.Run(model.New(st, fixture.Now(), model.Options{}), options)
}

func certainOutages(r *rehearsal.Result) (lines []string) {
	for _, o := range r.Outages {
		if o.Certain {
			lines = append(lines, fmt.Sprint("certain outage of ", o.Object))
		}
	}
	return lines
}

// gist is the outcomes, the certain outages and the fixes, leaving out the filler's own outcome.
func gist(r *rehearsal.Result) []string {
	lines := []string{fmt.Sprint("whole ", r.Outcome)}
	for _, p := range r.Pools {
		if p.Name != fillerPool {
			lines = append(lines, fmt.Sprint(p.Name, " ", p.Outcome))
		}
	}
	lines = append(lines, certainOutages(r)...)
	for _, budget := range slices.SortedFunc(maps.Keys(r.Fixes), state.Ref.Compare) {
		for _, fix := range r.Fixes[budget].Proven {
			var edits []string
			for _, e := range fix.Edits {
				edits = append(edits, fmt.Sprint(e.Target, " ", e.Field, "=", demo.JSON(e.To)))
			}
			lines = append(lines, fmt.Sprint("fix of ", budget, " ", slices.Sorted(slices.Values(edits)), " finishes: ", fix.Finishes))
		}
	}
	return lines
}

// withFiller is a generated cluster, joined to a filler whose pods can go to its pools.
func withFiller(t *testing.T, seed uint64, fillerNodes int) (*state.State, rehearsal.Options) {
	t.Helper()
	c, options := generate(seed)
	s := c.Scenario()
	addFiller(s, fillerNodes, map[string]string{"set": "shared"})
	return fixture.Load(t, s), options.Rehearsal
}

func holdToTheLongWay(t *testing.T, seeds uint64, fillerNodes int, long, short func(rehearsal.Options) rehearsal.Options) {
	t.Helper()
	outcomes := map[rehearsal.Outcome]int{}
	for seed := range seeds {
		st, options := withFiller(t, seed, fillerNodes)
		want := rehearse(st, long(options))
		outcomes[want.Outcome]++
		if diff := cmp.Diff(gist(want), gist(rehearse(st, short(options)))); diff != "" {
			t.Errorf("seed %d:\n%s", seed, diff)
		}
	}
	t.Log(outcomes)
	if outcomes[rehearsal.Finishes] == 0 || outcomes[rehearsal.Sticks] == 0 {
		t.Errorf("the generated clusters lack an outcome: %v", outcomes)
	}
}

func asUsual(options rehearsal.Options) rehearsal.Options { return options }

func TestFewScenariosAndKnotsAloneChangeNoAnswer(t *testing.T) {
	t.Parallel()
	holdToTheLongWay(t, 2*clusters, 14, asUsual, rehearsal.Options.AsIfLarge)
}

// Pools that are rolled first are other orders than the whole part's, so they can show more. They must never show less, nor give a fix that fails.
func TestPoolsRolledFirstHideNoObstacleAndLoseNoFix(t *testing.T) {
	t.Parallel()
	fixed := 0
	for seed := range uint64(2 * clusters) {
		st, options := withFiller(t, seed, 14)
		whole := rehearsal.New(model.New(st, fixture.Now(), model.Options{}), options)
		long, short := whole.Result(), rehearse(st, options.AsIfCostly())
		for _, p := range long.Pools {
			got := short.Pool(p.Name).Outcome
			if foundMore := p.Outcome == rehearsal.Finishes && got == rehearsal.MayStick; got != p.Outcome && !foundMore {
				t.Errorf("seed %d: pool %s is %s, and %s the long way", seed, p.Name, got, p.Outcome)
			}
		}
		if diff := cmp.Diff(certainOutages(long), certainOutages(short)); diff != "" {
			t.Errorf("seed %d:\n%s", seed, diff)
		}
		for budget, fixes := range long.Fixes {
			fixed += len(fixes.Proven)
			if len(fixes.Proven) > 0 && len(short.Fixes[budget].Proven) == 0 {
				t.Errorf("seed %d: %s has lost its fix", seed, budget)
			}
		}
		for budget, fixes := range short.Fixes {
			for _, fix := range fixes.Proven {
				if !worksIn(t, whole, budget, fix) {
					t.Errorf("seed %d: a fix of %s fails the long way: %v", seed, budget, fix.Edits)
				}
			}
		}
	}
	if fixed == 0 {
		t.Error("no generated cluster has a fix")
	}
}

// worksIn reports whether the budget blocks no drain with the fix, its pods all come back, and the upgrade finishes where the fix says so.
func worksIn(t *testing.T, whole *rehearsal.Rehearsal, budget state.Ref, fix rehearsal.Fix) bool {
	t.Helper()
	edited, err := whole.With(fix.Edits)
	if err != nil {
		t.Fatal(err)
	}
	after := edited.Summary()
	stranded := slices.ContainsFunc(after.Stranded, func(s *rehearsal.Stranded) bool { return s.Setback.Budget == budget })
	return len(after.ObstaclesAt(budget)) == 0 && !stranded && (!fix.Finishes || after.Outcome == rehearsal.Finishes)
}

func TestLookingAtSomeNodesOnlyChangesNoAnswer(t *testing.T) {
	t.Parallel()
	holdToTheLongWay(t, clusters/5, 101, rehearsal.Options.WithWholeSearch, asUsual)
}

func TestTheRecordedPoolsHaveTheSameAnswersBesideAThousandNodes(t *testing.T) {
	t.Parallel()
	recorded, err := files.Load(t.Context(), []string{fixture.Sample(t, "upgrades") + "/before"}, files.Options{Complete: true})
	if err != nil {
		t.Fatal(err)
	}
	s := demo.New(fixture.Now())
	s.Azure = []string{demo.Cluster("Succeeded", "1.34.3")}
	addFiller(s, 1000, map[string]string{"set": "filler"})
	filler, both := fixture.Load(t, s), new(*recorded)
	for _, object := range filler.Objects() {
		object.AddTo(both)
	}
	both.Azure.Pools = slices.Concat(recorded.Azure.Pools, filler.Azure.Pools)
	alone, beside := rehearse(recorded, rehearsal.Options{}), rehearse(both, rehearsal.Options{})
	if beside.Pool(fillerPool).Nodes != 1000 || len(alone.Fixes) == 0 {
		t.Fatalf("the filler has %d nodes, and %d budgets have fixes", beside.Pool(fillerPool).Nodes, len(alone.Fixes))
	}
	if diff := cmp.Diff(gist(alone), gist(beside)); diff != "" {
		t.Error(diff)
	}
}

func TestEachOfTwentyObstaclesAmongAThousandNodesHasAFix(t *testing.T) {
	t.Parallel()
	const obstacles = 20
	s := fixture.Large(fixture.Now(), 1000)
	var nodes []*corev1.Node
	for _, object := range s.Objects {
		if n, isNode := object.(*corev1.Node); isNode {
			nodes = append(nodes, n)
		}
	}
	for i := range obstacles {
		homes := nodes[50*i : 50*i+2]
		app := fixture.Request(s.Deployment("traps", fmt.Sprint("trap-", i), homes...), "100m")
		switch i % 3 {
		case 0:
			label := fmt.Sprint("by-hand-", i)
			homes[0].Labels[label], homes[1].Labels[label] = "yes", "yes"
			app.Template.Spec.NodeSelector = map[string]string{label: "yes"}
		case 1:
			app.Template.Spec.PriorityClassName, app.Template.Spec.Priority = fmt.Sprint("gone-", i), new(int32(100))
		default:
			app.Template.Spec.Containers[0].ReadinessProbe = &corev1.Probe{InitialDelaySeconds: 4000}
		}
		app.Budget("max 1")
	}
	s.Add(&schedulingv1.PriorityClass{TypeMeta: demo.Type("scheduling.k8s.io/v1", "PriorityClass"), ObjectMeta: s.Meta("", "system-node-critical")})
	r := rehearse(fixture.Load(t, s), rehearsal.Options{})
	for i := range obstacles {
		budget := state.Ref{Kind: state.KindBudget, Namespace: "traps", Name: fmt.Sprint("trap-", i)}
		if len(r.ObstaclesAt(budget)) == 0 || len(r.Fixes[budget].Proven) == 0 {
			t.Errorf("%s blocks %d pools, and has %d fixes", budget, len(r.ObstaclesAt(budget)), len(r.Fixes[budget].Proven))
		}
	}
}
