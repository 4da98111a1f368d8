// Package diagnose runs the checks on a state and works out the verdict. It does no
// I/O and reads no clock, so metrics, page and gate cannot disagree.
package diagnose

import (
	"cmp"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks/argocd"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/fix"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/rehearsal"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Run diagnoses st as of now. The order of st's slices does not matter.
func Run(st *state.State, now time.Time, options Options) *finding.Result {
	return NewSeries(options).Run(st, now, options.Clock)
}

// Series diagnoses the states of one cluster, one after the other. Each result is that of Run,
// but only what has changed since the last state, or has aged, is judged again.
type Series struct {
	Options
	checks []checks.Check

	model     *model.Model
	rehearsal *rehearsal.Result
	// dataTooOld is empty while the data meets --max-age.
	dataTooOld string
	judged     judged
	patches    fix.WrittenPatches
	// last is nil until the parts have been put together, and again once one of them changes.
	last *finding.Result

	// These are of the present diagnosis.
	sources []finding.Source
	faults  []finding.Fault
}

// NewSeries has judged nothing yet.
func NewSeries(options Options) *Series {
	d := &Series{Options: options, checks: Checks(), patches: fix.WrittenPatches{}}
	if options.change != nil {
		d.checks = allChecks()
	}
	return d
}

// Run diagnoses st as of now. The clock is the real time, where that differs.
func (d *Series) Run(st *state.State, now, clock time.Time) *finding.Result {
	clock = cmp.Or(clock, now).UTC()
	if len(d.faults) > 0 {
		d.model = nil // Work that a bug cut short is not built on.
	}
	d.faults = nil
	d.sources = []finding.Source{sourceHealth(st, state.SourceKubernetes), sourceHealth(st, state.SourceAzure)}
	var result *finding.Result
	if d.isolate(partModel, func() { d.refresh(st, now, clock) }) {
		result = new(*d.last)
		result.Measures.Budgets = st.Budgets
		result.Starting = d.awaitsRehearsal()
	} else {
		result = d.unjudged()
	}
	result.SchemaVersion = finding.SchemaVersion
	result.Demo = st.Demo
	result.ObservedAt = st.ObservedAt.UTC()
	result.GeneratedAt = clock
	result.JudgedAt = now
	result.Sources = d.sources
	result.Faults = d.faults
	return result
}

func (d *Series) refresh(st *state.State, now, clock time.Time) {
	if d.model == nil || !d.model.Update(st, now) {
		d.forget()
		d.model = nil // So that it can be freed while the new one is built.
		d.model = model.New(st, now, d.forModel())
	}
	rehearsed, dataTooOld := d.rehearse(), d.tooOld(clock)
	if rehearsed != d.rehearsal || dataTooOld != d.dataTooOld {
		d.forget()
		d.rehearsal, d.dataTooOld = rehearsed, dataTooOld
	}
	d.judgeWhatChanged()
	if d.last == nil || len(d.faults) > 0 {
		d.last = d.assemble()
	}
}

func (d *Series) forget() { d.judged, d.last = judged{}, nil }

// unjudged is the result when a bug has stopped what all checks share.
func (d *Series) unjudged() *finding.Result {
	r := emptyResult()
	r.Verdict = finding.Unknown
	r.Progress = finding.Progress{Waiting: []string{"the cluster cannot be judged"}}
	for _, c := range d.checks {
		r.Checks = append(r.Checks, faultyCheck(c.Name))
	}
	return &r
}

func emptyResult() finding.Result {
	return finding.Result{Findings: []finding.Finding{}, Pools: []finding.Pool{}, Cordons: []finding.Cordon{}, BlockedPods: []finding.BlockedPod{}}
}

// Verdicts is what a snapshot must hold to be judged alike without the templates' contents.
func Verdicts(st *state.State, options Options) map[string]state.Verdict {
	return rehearsal.Verdicts(model.New(st, st.ObservedAt, options.forModel()))
}

// SupportCommands lists the commands for what a snapshot leaves out of an Argo CD support request.
func SupportCommands(st *state.State, options Options) []string {
	m := model.New(st, st.ObservedAt, options.forModel())
	return argocd.SupportCommands(checks.NewInput(m, options.KubeContext, checks.Feeds{}))
}
