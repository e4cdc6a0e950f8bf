package bundle

import (
	"context"
	"errors"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// readiness returns what a written object is awaited for, or nil.
func (s Spec) readiness(o object.Object) ready.Check {
	isJob := o.Ref().GroupKind() == "Job.batch"
	waits := s.settingsFor(o).WaitUntilReady
	// A rule that turns the wait off for a Job does so whatever the bundle waits for.
	allWaiting := s
	allWaiting.WaitUntilReady = true
	exempt := !allWaiting.settingsFor(o).WaitUntilReady
	switch {
	case isJob && s.WaitForJobs && !exempt:
		return ready.UnlessSuspended(ready.JobComplete)
	case waits:
		return ready.Current
	case isJob:
		return ready.JobNotFailed
	}
	return nil
}

// waitUntil waits for a check, which may be nil, and notes a Job that fails. It returns the last reading.
func (m *member) waitUntil(ctx context.Context, eng *engine.Engine, live object.Object, check ready.Check) (object.Object, error) {
	if check == nil {
		return live, nil
	}
	last, err := wait.On(eng).For(ctx, live, func(o object.Object) ready.Status {
		m.failed = ready.JobFailed(o)
		return check(o)
	})
	failure, isWait := errors.AsType[*wait.Error](err)
	if isWait && m.failed && failure.Ending == wait.Hopeless {
		failure.Reason += ". To run the Job again, change its template or delete it"
	}
	if errors.Is(err, wait.ErrDeletedUnfinished) {
		m.failed = true
	}
	return last, err
}

// observeJob notes what a refresh saw of a Job. One that has failed stays due, so that no plan reads as success.
func (m *member) observeJob(seen track.Observation) {
	if seen.Live != nil {
		m.failed = ready.JobFailed(seen.Live)
	}
	if seen.Gone && m.hasRun() {
		m.record.Expire()
	}
	if m.failed {
		m.record.StartWait()
	}
}

// hasRun reports whether the member is a Job that counts as done once it is gone.
func (m *member) hasRun() bool { return m.expires && !m.failed }

// isSpent reports whether writing a document would run a Job again that has done its work and expired.
func (m *member) isSpent(ctx context.Context, cluster track.Cluster, d Document) (bool, error) {
	if m == nil || !m.hasRun() || m.digest != d.digest {
		return false, nil
	}
	eng, err := cluster.Engine()
	if err != nil {
		return false, err
	}
	live, err := eng.Metadata(ctx, m.ref)
	return err == nil && (live == nil || live.Terminating()), err
}

// FinishedJobs maps the import id of each Job that counts as done once it is gone to a salted digest of its document.
// It is kept in public state: Terraform drops the private state of a tainted resource, and when a provider dies in an update.
type FinishedJobs map[string]object.Digest

// FinishedJobs lists the Jobs that only an edit runs again.
func (r *Record) FinishedJobs() FinishedJobs {
	jobs := FinishedJobs{}
	for _, m := range r.members {
		if m.hasRun() {
			jobs[m.ref.ID()] = m.ranWith()
		}
	}
	return jobs
}

// ranWith returns the member's entry in FinishedJobs.
func (m *member) ranWith() object.Digest {
	if m.digest == "" {
		return m.listedDigest
	}
	return m.record.Salted(m.digest)
}

// recognizeJobs gives a digest to the Jobs that only FinishedJobs tells of, if their documents are as they ran.
func (r *Record) recognizeJobs(all Documents) {
	for key, m := range r.members {
		if m.digest == "" && m.hasRun() && m.listedDigest == m.record.Salted(all[key].digest) {
			m.digest = all[key].digest
		}
	}
}

// runs lists the Jobs that the next attempt must not run again.
func (r *Record) runs() []engine.Run {
	var runs []engine.Run
	for _, m := range r.members {
		if m.hasRun() {
			runs = append(runs, engine.Run{Ref: m.ref, UID: m.record.UID(), Digest: m.ranWith()})
		}
	}
	return runs
}

// inheritRuns makes members of the Jobs that an earlier attempt ran with the same document.
func (r *Record) inheritRuns(runs []engine.Run, all Documents) {
	for _, run := range runs {
		key := builtin.Key(run.Ref)
		record := track.Open(track.Stored{UID: run.UID})
		if record.Salted(all[key].digest) == run.Digest {
			r.members[key] = &member{record: record, ref: run.Ref, digest: all[key].digest, expires: true, inherited: true}
		}
	}
}
