package diagnose

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks/drain"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks/rehearsed"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// partModel stands for a check's name in a fault of what all checks share.
const partModel finding.Check = "model"

// isolate records a panic as a fault of one part, and reports whether there was none.
func (d *Series) isolate(part finding.Check, work func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			fault := finding.Fault{Check: part, Message: state.Message(fmt.Sprint(cause)), Stack: string(debug.Stack())}
			d.faults = append(d.faults, fault)
		}
	}()
	work()
	return true
}

func faultyCheck(name finding.Check) finding.CheckResult {
	return finding.CheckResult{Name: name, State: finding.CheckUnknown, Why: "the check stopped on a bug in the exporter; the log has the details"}
}

func (d *Series) faulted(check finding.Check) bool {
	return slices.ContainsFunc(d.faults, func(f finding.Fault) bool { return f.Check == check })
}

// whyNotRun is empty for a check that runs.
func (d *Series) whyNotRun(c *checks.Check) string {
	switch {
	case !d.enabled(c.Name):
		return "switched off"
	case len(d.Namespaces) > 0 && !c.Namespaced:
		return "not about a namespace"
	default:
		return ""
	}
}

// input is nil for a check that does not run, or that a bug has stopped.
func (d *Series) input(c *checks.Check) *checks.Input {
	if d.whyNotRun(c) != "" || d.faulted(c.Name) {
		return nil
	}
	in := checks.NewInput(d.model, d.KubeContext, c.Feeds)
	in.Rehearsal, in.Change = d.rehearsal, d.change
	return in
}

// checkRun is what a check has said of the cluster, apart from its apps.
type checkRun struct {
	findings []*finding.Finding
	// quiet is its result while it has no open finding, here or on an app; troubled is the other.
	quiet, troubled finding.CheckResult
}

func (d *Series) runCheck(c *checks.Check, in *checks.Input) checkRun {
	if why := d.whyNotRun(c); why != "" {
		otherPlatform := !d.enabled(c.Name) && d.forOtherPlatform(c)
		return checkRun{quiet: finding.CheckResult{Name: c.Name, State: finding.NotRun, Why: why, OtherPlatform: otherPlatform}}
	}
	var out *checks.Outcome
	if in == nil || !d.isolate(c.Name, func() { out = c.Run(in) }) {
		return checkRun{}
	}
	d.weighData(c, out)
	gaps := out.AllGaps()
	if slices.Contains(d.Require, c.Name) {
		out.Unknowns = append(out.Unknowns, gaps...)
	}
	out.Caveats = append(out.Caveats, gaps...)
	describe := func(open bool) finding.CheckResult {
		result := checkResult(c.Name, out, open)
		result.OtherPlatform = result.State == finding.NotRun && d.forOtherPlatform(c)
		result.Incomplete = len(gaps) > 0
		for _, feed := range out.Missing {
			result.Missing = append(result.Missing, feed.Name())
		}
		return result
	}
	return checkRun{findings: d.report(c, out.Findings), quiet: describe(false), troubled: describe(true)}
}

// report completes those of a check's findings that were asked about.
func (d *Series) report(c *checks.Check, findings []*finding.Finding) []*finding.Finding {
	var reported []*finding.Finding
	for _, f := range findings {
		i := slices.IndexFunc(c.Reasons, func(definition finding.Definition) bool { return definition.Reason == f.Reason })
		if i < 0 {
			d.faults = append(d.faults, finding.Fault{Check: c.Name, Message: fmt.Sprintf("reason %q is not declared", f.Reason)})
			continue
		}
		inPools := f.StopsAllPools || d.model.Selected(f.Pools...)
		if inPools && d.concerns(f) {
			d.complete(f, c.Name, c.Reasons[i])
			reported = append(reported, f)
		}
	}
	return reported
}

// complete adds what a check leaves to the diagnosis. Its lists become its own, and never null, for the sake of jq.
func (d *Series) complete(f *finding.Finding, check finding.Check, definition finding.Definition) {
	f.Check = check
	if f.Level == "" {
		f.Level = definition.Level
	}
	// A team asks whether it would go down, so that --fail-on can answer it.
	if len(d.Namespaces) > 0 && f.Certain && f.Reason == rehearsed.Outage {
		f.Level = finding.Warning
	}
	if d.RunbookURL != nil && definition.Alert != "" {
		f.Runbook = d.RunbookURL(alertFor(f, definition))
	}
	d.accept(f)
	f.Pools = append([]string{}, f.Pools...)
	f.Evidence = append([]string{}, f.Evidence...)
	commands := checks.Commands(d.model, d.KubeContext)
	commands.Written = d.patches
	commands.AtSource(f, d.model)
}

// alertFor names the runbook. That of a reason speaks of the next upgrade, which does not fit a drain that is blocked now.
func alertFor(f *finding.Finding, definition finding.Definition) string {
	if f.HoldsDrain {
		return drain.StuckAlert
	}
	return definition.Alert
}

// forOtherPlatform takes a platform that is not known to be AKS, so that what is skipped without Azure stays listed.
func (d *Series) forOtherPlatform(c *checks.Check) bool {
	applies := c.Platforms == nil || slices.Contains(c.Platforms, cmp.Or(d.model.Platform, state.PlatformAKS))
	return !applies && !slices.Contains(d.Require, c.Name)
}

func checkResult(name finding.Check, out *checks.Outcome, open bool) finding.CheckResult {
	join := func(parts []string) string { return strings.Join(distinct(parts), "; ") }
	switch {
	case len(out.Unknowns) > 0:
		return finding.CheckResult{Name: name, State: finding.CheckUnknown, Why: join(out.Unknowns)}
	case open:
		return finding.CheckResult{Name: name, State: finding.Failed, Why: join(out.Caveats)}
	case out.Skipped != "":
		return finding.CheckResult{Name: name, State: finding.NotRun, Why: out.Skipped}
	default:
		return finding.CheckResult{Name: name, State: finding.Passed, Why: join(out.Caveats)}
	}
}

// distinct drops repeats and keeps the order.
func distinct(all []string) []string {
	var kept []string
	for _, s := range all {
		if !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	return kept
}
