package diagnose_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/demo"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/diagnose"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/fixture"
)

func TestChecksGiveTheSameResultInAnyOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		st := fixture.Load(t, drawScenario(rt))
		shuffled := rapid.Permutation(diagnose.Checks()).Draw(rt, "order")
		want := diagnose.Run(st, fixture.Now(), diagnose.Options{})
		if diff := cmp.Diff(want, diagnose.RunChecks(shuffled, st, fixture.Now(), diagnose.Options{})); diff != "" {
			rt.Fatal(diff)
		}
	})
}

// withoutFeeds is the state as it is when the calls for these feeds are not made.
func withoutFeeds(t *testing.T, whole *state.State, feeds []state.Feed) *state.State {
	st := new(*whole)
	st.Feeds = maps.Clone(whole.Feeds)
	for _, feed := range feeds {
		forget, known := map[state.Feed]func(){
			state.FeedRegionVersions: func() { st.Azure.RegionVersions = nil },

			state.FeedUpgrades:     func() { st.Azure.Upgrades = nil },
			state.FeedActivity:     func() { st.Azure.Activity = nil },
			state.FeedQuotas:       func() { st.Azure.Quotas = nil },
			state.FeedSizes:        func() { st.Azure.Sizes = nil },
			state.FeedSubnets:      func() { st.Azure.Subnets = nil },
			state.FeedLocks:        func() { st.Azure.Locks = nil },
			state.FeedPublicIPs:    func() { st.Azure.PublicIPs = nil },
			state.FeedImages:       func() { st.Azure.Catalogue = nil },
			state.FeedStoragePaths: func() { st.Azure.StoragePaths = nil },
			state.FeedExtensions:   func() { st.Azure.Extensions = nil },
			state.FeedIdentities:   func() { st.Azure.Identities = nil },
		}[feed]
		if !known {
			t.Fatalf("this test cannot leave out %s", feed)
		}
		forget()
		delete(st.Feeds, feed)
	}
	return st
}

// othersPart is what a result holds that is not the check's own.
func othersPart(r *finding.Result, check finding.Check) finding.Result {
	own := map[finding.Check][]string{
		"pdb":      {"BudgetRefusals"},
		"capacity": {"Surges", "Quotas", "Subnets", "PodCIDR"},
		"image":    {"Images", "StoragePaths"},
		"argocd":   {"ArgoPods", "ArgoComponents", "ArgoCRDs", "Extensions"},
		"engine":   {"EngineVersion"},

		"lifecycle": {"Support", "ImageAges"},
	}
	part := finding.Result{
		Target:      r.Target,
		BlockedPods: r.BlockedPods,
		Measures:    r.Measures,
		Checks:      state.Filter(r.Checks, func(c finding.CheckResult) bool { return c.Name != check }),
		Findings:    state.Filter(r.Findings, func(f finding.Finding) bool { return f.Check != check }),
	}
	for _, field := range own[check] {
		reflect.ValueOf(&part.Measures).Elem().FieldByName(field).SetZero()
	}
	if check != "drain" {
		part.Cordons = r.Cordons
	}
	return part
}

func TestSwitchingACheckOffChangesNoOther(t *testing.T) {
	// Whether a finding names another as its cause does depend on that other.
	shown := cmpopts.IgnoreFields(finding.Finding{}, "CausedBy")
	rapid.Check(t, func(rt *rapid.T) {
		st := fixture.Load(t, drawScenario(rt))
		all := diagnose.Run(st, fixture.Now(), diagnose.Options{})
		for _, check := range diagnose.CheckNames() {
			off := diagnose.Options{Disable: []finding.Check{check}}
			reduced := withoutFeeds(t, st, diagnose.UnusedFeeds(off.Disable))
			got := othersPart(diagnose.Run(reduced, fixture.Now(), off), check)
			if want := othersPart(all, check); !reflect.DeepEqual(want, got) && !cmp.Equal(want, got, shown) {
				rt.Fatalf("without %s:\n%s", check, cmp.Diff(want, got, shown))
			}
		}
	})
}

func unexported[T any](of *T, name string) reflect.Value {
	field := reflect.ValueOf(of).Elem().FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// comparableModel lacks the records of what it has read and linked, which hold functions and are keyed by address or a random seed.
func comparableModel(t *testing.T, s *demo.Scenario) *model.Model {
	m := model.New(fixture.Reload(t, fixture.Load(t, s)), s.Now, model.Options{})
	for _, name := range []string{"nodeReads", "closureReads", "seed", "links"} {
		unexported(m, name).SetZero()
	}
	for _, app := range m.Apps() {
		unexported(app, "links").SetZero()
	}
	unexported(m, "sieves").Clear()
	return m
}

func TestNoCheckChangesTheModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := drawScenario(rt)
		// The twin shares no memory with the model, so a change at any depth shows.
		m, twin := comparableModel(t, s), comparableModel(t, s)
		for _, c := range rapid.Permutation(diagnose.Checks()).Draw(rt, "order") {
			in := checks.NewInput(m, "", c.Feeds)
			c.Run(in)
			for _, app := range m.Apps() {
				if c.EachApp != nil {
					c.EachApp(in, app)
				}
			}
			unexported(m, "sieves").Clear() // The model remembers where searches have found something.
			if !reflect.DeepEqual(m, twin) {
				rt.Fatalf("%s changed the model", c.Name)
			}
		}
	})
}

func TestAFaultyCheckIsUnknownAndTheRestStand(t *testing.T) {
	for name, run := range map[string]func(*checks.Input) *checks.Outcome{
		"a panic": func(*checks.Input) *checks.Outcome { panic("broken") },
		"an undeclared reason": func(in *checks.Input) *checks.Outcome {
			out := in.Begin()
			out.Add(finding.New("undeclared", in.ClusterRef(), nil, ""))
			return out
		},
	} {
		st := fixture.Load(t, demo.Demo(fixture.Now()))
		all := diagnose.Checks()
		all[0].Run = run
		got := diagnose.RunChecks(all, st, fixture.Now(), diagnose.Options{})
		if got.Checks[0].State != finding.CheckUnknown || !got.Faulted(all[0].Name) || len(got.Faults) != 1 {
			t.Errorf("%s gives %+v and %+v", name, got.Checks[0], got.Faults)
		}
		want := diagnose.Run(st, fixture.Now(), diagnose.Options{Disable: []finding.Check{all[0].Name}})
		if diff := cmp.Diff(othersPart(want, all[0].Name), othersPart(got, all[0].Name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAStateThatBreaksTheModelIsUnknown(t *testing.T) {
	st := fixture.Load(t, demo.Demo(fixture.Now()))
	st.Nodes = append(st.Nodes, nil)
	r := diagnose.Run(st, fixture.Now(), diagnose.Options{})
	if r.Verdict != finding.Unknown || len(r.Faults) != 1 || len(r.Progress.Waiting) == 0 {
		t.Errorf("got %s with %+v, waiting for %v", r.Verdict, r.Faults, r.Progress.Waiting)
	}
}

func TestACallIsLeftOutOnlyWhenNoCheckThatRunsReadsIt(t *testing.T) {
	alone := diagnose.UnusedFeeds([]finding.Check{"provisioning"})
	both := diagnose.UnusedFeeds([]finding.Check{"provisioning", "drain"})
	if !slices.Equal(alone, []state.Feed{state.FeedLocks}) || !slices.Contains(both, state.FeedActivity) || slices.Contains(both, state.FeedPools) {
		t.Errorf("without provisioning %v, and without drain too %v", alone, both)
	}
}
