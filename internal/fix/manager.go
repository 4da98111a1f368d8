package fix

import (
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/edit"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Objects says what a fix needs to know of the objects that it changes.
type Objects interface {
	ManagedBy(object state.Ref) state.ManagedBy
	SelectedLabels(budget state.Ref) state.Labels
}

// AtSource gives a finding its manager, and each of its steps the form that the source of its objects takes.
// Every finding passes here, so no check can print an edit of what AKS manages.
func (c Commands) AtSource(f *finding.Finding, objects Objects) {
	f.ManagedBy = objects.ManagedBy(f.Object)
	steps := []finding.Step{}
	var ofAKS []string
	firstRefused := -1
	for _, step := range f.Fix {
		names := managedByAKS(step, objects)
		if names == nil {
			steps = append(steps, c.stepAtSource(step, objects, f.HoldsDrain))
			continue
		}
		if ofAKS == nil {
			firstRefused = len(steps)
		}
		ofAKS = append(ofAKS, names...)
	}
	if ofAKS != nil {
		steps = slices.Insert(steps, firstRefused, leaveToAKS(ofAKS, f.Level))
	}
	f.Fix = steps
}

func managedByAKS(step finding.Step, objects Objects) []string {
	changed := []state.Ref{step.Changes}
	for _, e := range step.Edits {
		changed = append(changed, e.Target)
	}
	var names []string
	for _, object := range changed {
		if objects.ManagedBy(object).Tool == state.ManagedByAKS {
			names = append(names, object.Kind+" "+object.String())
		}
	}
	return names
}

func leaveToAKS(names []string, level finding.Level) finding.Step {
	slices.Sort(names)
	text := "AKS manages " + List(slices.Compact(names)) + ". Do not edit what AKS manages: that is not supported, and is reverted."
	if level != finding.Info {
		text += " If the problem stays while the nodes are healthy and have room, open a support request."
	}
	return finding.Step{Text: text, ManagedBy: state.ManagedBy{Tool: state.ManagedByAKS}}
}

func (c Commands) stepAtSource(step finding.Step, objects Objects, urgent bool) finding.Step {
	step.Patch = c.patch(step.Edits, objects)
	step.Urgent = urgent && step.Patch != ""
	var managers []state.ManagedBy
	for _, group := range edit.ByTarget(step.Edits) {
		if by := objects.ManagedBy(group[0].Target); by.Tool != "" && !slices.Contains(managers, by) {
			managers = append(managers, by)
			step.Text += " " + reverted(by)
		}
	}
	if managers == nil {
		return step
	}
	step.ManagedBy = managers[0]
	if step.Urgent {
		step.Pause, step.Resume = c.pauseAndResume(step.ManagedBy)
	}
	if step.Pause != "" {
		step.Text += " " + whilePaused(step.ManagedBy)
	}
	return step
}

// Manager words a manager: "Argo CD Application shop", "Helm release shop/api", "AKS".
func Manager(by state.ManagedBy) string {
	tool := map[state.Manager]string{
		state.ManagedByArgoCD: "Argo CD", state.ManagedByFlux: "Flux", state.ManagedByHelm: "Helm",
		state.ManagedByAKS: "AKS", state.ManagedByAddonManager: "the add-on manager",
	}[by.Tool]
	return strings.TrimSpace(tool + " " + by.Kind + " " + by.Source().String())
}

func reverted(by state.ManagedBy) string {
	const helmReverts = "The next helm upgrade may revert the edit: change the release's values too."
	switch {
	case by.Tool == state.ManagedByAddonManager:
		return "The add-on manager will revert the edit: change its manifest under /etc/kubernetes/addons."
	case by.Tool == state.ManagedByOperator:
		return by.Kind + " " + by.Name + " owns this object and will revert the edit: make the change there."
	case by.Tool == state.ManagedByHelm && by.Name == "":
		return helmReverts
	case by.Tool == state.ManagedByHelm:
		return Manager(by) + " manages this object. " + helmReverts
	case by.Kind == state.KindHelmRelease:
		return Manager(by) + " manages this object and may revert the edit: change its values in Git."
	case by.Name != "":
		return Manager(by) + " manages this object and will revert the edit: make it in Git."
	case by.Tool == state.ManagedByArgoCD:
		return "Argo CD manages this object and will revert the edit: make it in Git, or pause auto-sync."
	default:
		return "Flux manages this object and will revert the edit: make it in Git, or suspend reconciliation."
	}
}

// pauseAndResume is empty for a manager that cannot be paused, or whose own object is not known.
func (c Commands) pauseAndResume(by state.ManagedBy) (pause, resume string) {
	switch {
	case by.Tool == state.ManagedByArgoCD && by.Name != "":
		return skipReconcile(by, `"true"`), skipReconcile(by, "null")
	case by.Tool == state.ManagedByFlux && by.Namespace != "":
		return c.flux("suspend", by), c.flux("resume", by)
	default:
		return "", ""
	}
}

// skipReconcile leaves the sync policy alone, which is not known and so could not be restored.
// It is not kubectl, since the Application may be in another cluster.
func skipReconcile(application state.ManagedBy, value string) string {
	annotation := `{"metadata":{"annotations":{"argocd.argoproj.io/skip-reconcile":` + value + `}}}`
	return Shell("argocd", "app", "patch", application.Source().String(), "--type", "merge", "--patch", annotation)
}

func (c Commands) flux(verb string, by state.ManagedBy) string {
	words := []string{"flux", verb, strings.ToLower(by.Kind), by.Name, "-n", by.Namespace}
	if c.KubeContext != "" {
		words = append(words, "--context", c.KubeContext)
	}
	return Shell(words...)
}

func whilePaused(by state.ManagedBy) string {
	const text = "To fix it now, pause that first. It deploys nothing until you resume it: do so once Git has the change, or the upgrade has ended."
	if by.Tool == state.ManagedByArgoCD {
		return text + " An ApplicationSet can undo the pause."
	}
	return text
}
