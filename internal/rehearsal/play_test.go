package rehearsal_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/demo"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/choice"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal/roll"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/blueprint"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/test/fixture"
)

func generatedModels(t *testing.T, count uint64) []*model.Model {
	all := []*model.Model{model.New(fixture.Load(t, demo.Demo(fixture.Now())), fixture.Now(), model.Options{})}
	for seed := range count {
		all = append(all, model.New(fixture.Load(t, blueprint.Generate(seed, 3, 4).Scenario()), fixture.Now(), model.Options{}))
	}
	return all
}

// A play takes over the storage of the one before it.
func TestAPlayNeitherDependsOnNorChangesAnEarlierOne(t *testing.T) {
	t.Parallel()
	for i, m := range generatedModels(t, 60) {
		for _, pool := range m.Pools {
			upgrade := func() *roll.Upgrade { return rehearsal.New(m, rehearsal.Options{}).UpgradeOf(pool.Name) }
			used := upgrade()
			var got, want []*roll.Run
			for _, scenario := range choice.Scenarios(choice.FewestScenarios) {
				got = append(got, roll.Play(used, choice.Choices{Scenario: scenario}))
				want = append(want, roll.Play(upgrade(), choice.Choices{Scenario: scenario}))
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("cluster %d: pool %s fares otherwise in a world that was used before", i, pool.Name)
			}
		}
	}
}

func TestAHarmThatEndsTheScenariosEarlyIsOneOfTheSummary(t *testing.T) {
	t.Parallel()
	harms := 0
	for i, m := range generatedModels(t, 30) {
		summary := rehearsal.New(m, rehearsal.Options{}).Summary()
		var harmed []state.Ref
		for _, o := range summary.Obstacles {
			harmed = append(harmed, o.Budget)
		}
		for _, o := range summary.Outages {
			harmed = append(harmed, o.Object)
		}
		if rehearsal.New(m, rehearsal.Options{}).ShowsNewHarm(func(object state.Ref) bool { return slices.Contains(harmed, object) }) {
			t.Errorf("cluster %d is said to harm more than %v", i, harmed)
		}
		for _, unexpected := range harmed {
			harms++
			if !rehearsal.New(m, rehearsal.Options{}).ShowsNewHarm(func(object state.Ref) bool { return object != unexpected }) {
				t.Errorf("cluster %d is said to spare %s", i, unexpected)
			}
		}
	}
	if harms < 30 {
		t.Errorf("the clusters have only %d harms", harms)
	}
}
