package sim

import (
	"cmp"
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/admission"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Admission is a state's rules, with what they have made of each group's replacement.
type Admission struct {
	*admission.Rules
	replaced map[*model.PodGroup]admission.Result
}

// NewAdmission reads the rules of st, which may be the model's after edits. The control plane is upgraded first, so its version is the target.
func NewAdmission(m *model.Model, st *state.State) Admission {
	server := admission.Server{Version: cmp.Or(m.Target.Version, m.Current), Platform: m.Platform, Expressions: m.Expressions}
	return Admission{Rules: admission.New(st, server), replaced: map[*model.PodGroup]admission.Result{}}
}

// Replacement is the pod that comes when one of the group goes, with the reasons for which it is refused.
func (c *Cluster) Replacement(g *model.PodGroup) (*state.PodShape, []admission.Refusal) {
	result := c.replace(g)
	return result.Pod, result.Refusals
}

// Assumptions lists what the group's replacement rests on.
func (c *Cluster) Assumptions(g *model.PodGroup) []admission.Assumption {
	return c.replace(g).Assumptions
}

func (c *Cluster) replace(g *model.PodGroup) admission.Result {
	if g.Spec == nil {
		return admission.Result{Pod: g.PodShape}
	}
	if result, known := c.Admission.replaced[g]; known {
		return result
	}
	origin := admission.Origin{Running: g.PodShape, Template: c.Model.TemplateOf(g.PodShape), MayBeMutated: c.Model.MayBeMutated(g.PodShape)}
	for _, pod := range g.Pods {
		origin.Created = state.Latest(origin.Created, pod.Created)
	}
	result := c.Admission.Replace(origin)
	c.Admission.replaced[g] = result
	return result
}

// NewPod is the pod that a workload's template gives, with the reasons for which it is refused. It is nil without a template.
// Where the workload has pods, they show what webhooks add.
func (c *Cluster) NewPod(w *state.Workload) (*state.PodShape, []admission.Refusal) {
	if w.Template.Described() == nil {
		return nil, nil
	}
	if g := exampleOf(w, c.Model.GroupsOwnedBy(w)); g != nil {
		return c.Replacement(g)
	}
	result := c.Admission.Admit(w.Template)
	return result.Pod, result.Refusals
}

// exampleOf is the group of the first pod that was made from the workload's template; nil without one.
func exampleOf(w *state.Workload, groups []*model.PodGroup) *model.PodGroup {
	var example *model.PodGroup
	var first *state.Pod
	for _, g := range groups {
		if g.Spec == nil || g.Owner != w.Template.Pod.Owner || !w.Template.Made(g.PodShape) {
			continue
		}
		if pod := slices.MinFunc(g.Pods, model.ComparePods); first == nil || pod.Name < first.Name {
			example, first = g, pod
		}
	}
	return example
}
