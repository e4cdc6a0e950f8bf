package bundle

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// A restart puts the time into the pod template. The usual checksum of the data would let whoever reads the workload
// test guesses of a password, would restart it when the setting is turned on, and would miss a repair.
//
// Without a checksum, a killed apply must leave word that the pods are outdated. So an update marks each workload
// before it writes any data, and the request that restarts the workload removes the mark.

// RestartTime says when an apply restarts a workload. Its texts are part of the state format.
type RestartTime string

const (
	restartWithWrite RestartTime = "with write"
	// restartLast is for a workload whose wave comes before that of its data.
	restartLast RestartTime = "last"
)

// planRestarts makes due the workloads whose ConfigMaps or Secrets get other data, and those that an earlier apply
// has left marked. It tells of each restart in the workload's verdict.
func (r *Record) planRestarts(plan *Plan, wanted release, keys []string, verdicts map[string]track.Verdict, next, prior Spec) {
	changing := r.changingData(plan, wanted.objects, verdicts, next, prior)
	for _, key := range keys {
		m, verdict := r.applied(key), verdicts[key]
		if m == nil || verdict.Replaces || !slices.Contains(rollingKinds, m.ref.GroupKind()) {
			continue
		}
		causes, when := wanted.restartOf(key, changing)
		switch {
		case len(causes) > 0:
			verdict.Notes = append(verdict.Notes, "Its pods restart, for the new data of "+strings.Join(causes, ", ")+".")
		case m.record.RestartDue():
			verdict.Notes = append(verdict.Notes, "Its pods restart: the last apply ended before it had restarted them.")
		default:
			continue
		}
		m.restart = when
		if verdict.Action != track.Update {
			r.due = append(r.due, key)
			verdict.Action = track.Update
		}
		verdicts[key] = verdict
	}
}

// changingData returns the keys of the ConfigMaps and Secrets whose new data restarts workloads.
func (r *Record) changingData(plan *Plan, all Documents, verdicts map[string]track.Verdict, next, prior Spec) map[string]bool {
	changing := map[string]bool{}
	for key, d := range all {
		if !next.RestartOnChange || !isConfiguration(d.Ref()) {
			continue
		}
		m := r.applied(key)
		if m == nil || verdicts[key].Action == track.Update && slices.ContainsFunc(verdicts[key].Paths, isData) {
			changing[key] = true
		}
		if m != nil && !slices.Equal(next.settingsOf(m).Ignore, prior.settingsOf(m).Ignore) {
			// Only the cluster says whether the values that are no longer ignored will change.
			plan.Unstable = true
		}
	}
	return changing
}

// restartOf names those of the changing objects that a workload uses, and says when all of them have been written.
func (r release) restartOf(workload string, changing map[string]bool) (causes []string, when RestartTime) {
	when = restartWithWrite
	if len(changing) == 0 {
		return nil, when
	}
	for _, ref := range configurationOf(r.objects[workload].Decode()) {
		key := builtin.Key(ref)
		if !changing[key] {
			continue
		}
		causes = append(causes, ref.String())
		if r.waves[key] > r.waves[workload] {
			when = restartLast
		}
	}
	return causes, when
}

// onlyRestarts reports whether a restart is the only reason to write a member.
func (m *member) onlyRestarts(d Document) bool {
	return m.restart != "" && m.digest == d.digest && m.record.AtRest()
}

// restarting returns the keys of the members that the plan restarts at one of the given times.
func (r *Record) restarting(times ...RestartTime) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.members)), func(key string) bool {
		return !slices.Contains(times, r.members[key].restart)
	})
}

// markRestarts puts the mark on each workload that the plan restarts.
func (r *Record) markRestarts(ctx context.Context, eng *engine.Engine, holder string) error {
	_, err := inParallel(r.restarting(restartWithWrite, restartLast), func(key string) (engine.Remarked, error) {
		m := r.members[key]
		change, err := eng.Remark(ctx, m.ref, func(found claims.Claims) claims.Claims { return found.WithRestart(holder, true) })
		if change.After != nil {
			m.record.NoteRestart(true)
		}
		return change, err
	})
	return err
}

// writeRestarting writes a workload and then restarts it, unless the write has done that by changing the template.
func writeRestarting(ctx context.Context, connection track.Cluster, old *member, d Document, next, prior Spec, claim *engine.Claim) (outcome, error) {
	eng, err := connection.Engine()
	if err != nil {
		return outcome{}, err
	}
	before, err := eng.Get(ctx, d.Ref())
	if err != nil {
		return outcome{}, err
	}
	written, err := writeOrReplace(ctx, connection, old, d, next, prior, claim)
	if written.live == nil || err != nil {
		return written, err
	}
	live, err := written.member.restartPods(ctx, eng, next.ID, before)
	if live != nil {
		written.live = live
	}
	return written, err
}

// restartAll ends the restarts that had to wait for a later wave. The last wait then covers them.
func (a *applier) restartAll(ctx context.Context, keys []string) error {
	_, err := inParallel(keys, func(key string) (struct{}, error) {
		w := a.stillWritten(key)
		if w == nil {
			return struct{}{}, nil
		}
		live, err := w.member.restartPods(ctx, a.engine, a.next.ID, w.live)
		if err == nil {
			w.live = live
		}
		return struct{}{}, err
	})
	return err
}

// restartPods removes a workload's mark. It stamps the template too, if that is still as in an earlier reading.
func (m *member) restartPods(ctx context.Context, eng *engine.Engine, holder string, before object.Object) (result object.Object, err error) {
	err = eng.WhilePending(ctx, m.ref, func(target cluster.Target) error {
		return eng.Rewrite(ctx, target, eng.Existent, func(live object.Object) (err error) {
			result = live
			marks := claims.Of(live)
			if !marks.RestartDue(holder) {
				// It was made anew, or the reply to an earlier attempt was lost.
				return nil
			}
			patch := object.Object{}
			patch.Set(marks.WithRestart(holder, false).Annotations(), "metadata", "annotations")
			if object.Equal(live.Field("spec", "template"), before.Field("spec", "template")) {
				patch.Set(time.Now().UTC().Format(time.RFC3339Nano), "spec", "template", "metadata", "annotations", object.RestartedAt)
			}
			result, err = eng.PatchPinned(ctx, target, live, types.MergePatchType, patch, cluster.Write{Manager: fields.ClientSideManager})
			return err
		})
	})
	if err == nil {
		m.record.NoteRestart(false)
	}
	return result, err
}
