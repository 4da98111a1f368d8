package diagnose_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/demo"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/diagnose"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/checktest"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/fixture"
)

func TestASeriesEqualsAFullDiagnosisAfterEachChange(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		st := fixture.Load(t, drawScenario(rt))
		options := diagnose.Options{Rehearser: checktest.FirstRehearsal()}
		if err := checktest.FollowDrift(st, fixture.Now(), options, rapid.Uint64().Draw(rt, "seed"), 40); err != nil {
			rt.Fatal(err)
		}
	})
}

func TestOnlyWhatAChangeTouchesIsJudgedAgain(t *testing.T) {
	s := demo.New(fixture.Now())
	nodes := s.Pool("user", 3)
	for i := range 20 {
		s.Deployment("prod", fmt.Sprint("app-", i), nodes...).Budget("max 1")
	}
	var clusterRuns int
	var judged []string
	counting := checks.Check{
		Name: "counting",
		Run: func(in *checks.Input) *checks.Outcome {
			clusterRuns++
			return in.Begin()
		},
		EachApp: func(in *checks.Input, app *model.App) []*finding.Finding {
			name := app.Budgets[0].Name
			judged = append(judged, name)
			if name == "app-7" {
				in.Outlasts(s.Now, time.Hour)
			}
			return nil
		},
	}
	st := fixture.Load(t, s)
	series := diagnose.SeriesOf([]checks.Check{counting}, diagnose.Options{Rehearser: checktest.FirstRehearsal()})
	series.Run(st, s.Now, time.Time{})
	expect := func(st *state.State, after time.Duration, want ...string) {
		t.Helper()
		judged = nil
		series.Run(st, s.Now.Add(after), time.Time{})
		if !slices.Equal(judged, want) || clusterRuns != 1 {
			t.Errorf("after %s it judged %v, not %v, and the cluster %d times", after, judged, want, clusterRuns)
		}
	}
	expect(st, time.Second)
	later := new(*st)
	later.Pods = state.Filter(st.Pods, func(pod *state.Pod) bool { return pod.Labels.Get("app") != "app-3" || pod.Node != nodes[0].Name })
	expect(later, time.Minute, "app-3")
	expect(later, time.Hour-time.Second)
	expect(later, time.Hour, "app-7")
}

func TestACordonJudgesAgainOnlyTheAppsOnItsNode(t *testing.T) {
	s := demo.New(fixture.Now())
	for i, n := range s.Pool("user", 3) {
		s.Deployment("prod", fmt.Sprint("app-", i), n, n).Budget("max 1")
	}
	var judged []string
	counting := checks.Check{
		Name: "counting",
		Run:  (*checks.Input).Begin,
		EachApp: func(_ *checks.Input, app *model.App) []*finding.Finding {
			judged = append(judged, app.Budgets[0].Name)
			return nil
		},
	}
	st := fixture.Load(t, s)
	series := diagnose.SeriesOf([]checks.Check{counting}, diagnose.Options{Rehearser: checktest.FirstRehearsal()})
	series.Run(st, s.Now, time.Time{})
	later, cordoned := new(*st), new(*st.Nodes[1])
	cordoned.Unschedulable = true
	there := st.Pods[slices.IndexFunc(st.Pods, func(pod *state.Pod) bool { return pod.Node == cordoned.Name })]
	later.Nodes = []*state.Node{st.Nodes[0], cordoned, st.Nodes[2]}
	judged = nil
	r := series.Run(later, s.Now, time.Time{})
	if !slices.Equal(judged, []string{there.Labels.Get("app")}) || len(r.Cordons) != 1 {
		t.Errorf("it judged %v, and has the cordons %v", judged, r.Cordons)
	}
}

func TestARareSearchLooksAgainOnlyAtTheAppsThatChange(t *testing.T) {
	s := demo.New(fixture.Now())
	nodes := s.Pool("user", 2)
	for i := range 20 {
		s.Deployment("prod", fmt.Sprint("app-", i), nodes[0])
	}
	looked, found := map[string]bool{}, -1
	searching := checks.Check{Name: "searching", Run: func(in *checks.Input) *checks.Outcome {
		found = len(in.Rare("unready pods").Groups(func(g *model.PodGroup) bool {
			looked[g.Labels.Get("app")] = true
			return !g.Pods[0].Ready
		}))
		return in.Begin()
	}}
	st := fixture.Load(t, s)
	series := diagnose.SeriesOf([]checks.Check{searching}, diagnose.Options{Rehearser: checktest.FirstRehearsal()})
	expect := func(change string, apps, matches int) {
		t.Helper()
		clear(looked)
		found = -1
		series.Run(st, s.Now, time.Time{})
		if len(looked) != apps || found != matches {
			t.Errorf("after %s it looked at %v and found %d, want %d apps and %d", change, looked, found, apps, matches)
		}
		st = new(*st)
		st.Nodes, st.Pods = slices.Clone(st.Nodes), slices.Clone(st.Pods)
	}
	expect("the start", 20, 0)
	empty := slices.IndexFunc(st.Nodes, func(n *state.Node) bool { return n.Name == nodes[1].Name })
	st.Nodes[empty] = new(*st.Nodes[empty])
	st.Nodes[empty].Unschedulable = true
	expect("a cordon", 0, 0)
	ready := st.Pods[3]
	st.Pods[3] = new(*ready)
	st.Pods[3].Ready = false
	expect("a pod has failed", 1, 1)
	st.Pods[3] = ready
	expect("it is back", 1, 0)
}
