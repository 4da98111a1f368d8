package sim

import "github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"

// jobState is what evictions have cost a Job.
type jobState struct {
	failures, failedIndexes int32
	failed                  bool
}

// countFailure does what a Job's controller does with a pod that is evicted or deleted.
func (w *World) countFailure(p *pod) {
	job, s := p.class.workload.job, &w.workloadStates[p.class.workloadID].job
	if job == nil || s.failed || job.OnDisruption == state.DisruptionIgnored {
		return
	}
	s.failures++
	p.failures++
	tooOften := job.RetriesPerIndex != nil && int(p.failures) > *job.RetriesPerIndex
	if tooOften || job.OnDisruption == state.DisruptionFailsIndex {
		p.givenUp = true
		s.failedIndexes++
	}
	tooManyIndexes := job.MaxFailedIndexes != nil && int(s.failedIndexes) > *job.MaxFailedIndexes
	if job.OnDisruption == state.DisruptionFailsJob || int(s.failures) > job.Retries || tooManyIndexes {
		s.failed = true
		w.endJob(p.class.workload)
	}
}

// endJob deletes the pods of a Job that has failed, whatever their budget says.
func (w *World) endJob(job *workload) {
	for _, p := range w.pods {
		if p.class.workload != job || p.phase >= terminating {
			continue
		}
		if p.phase == uncreated {
			w.charge(p.class, 1)
		}
		w.terminate(p)
		if p.Node() == nil {
			w.remove(p)
		}
	}
}
