package bundle

import (
	"context"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// judge plans one object.
func judge(ctx context.Context, cluster track.Cluster, m *member, d Document, next, prior Spec) (track.Verdict, error) {
	if m == nil || m.digest != d.digest {
		d.head.Warn(ctx, "yaml_body")
		desired := d.Decode()
		track.WarnOfUnknownFields(ctx, desired)
		if err := track.CheckBody(desired); err != nil {
			return track.Verdict{}, err
		}
		if m == nil {
			body := next.body(d.Ref(), d.digest, false)
			return track.Verdict{Action: track.Update, Edits: body.Tell(fields.Privileges(desired), nil, desired)}, nil
		}
	}
	if m.record.Expired() && m.digest == d.digest {
		return track.Verdict{Action: track.Keep}, nil
	}
	own := next.settingsFor(d.head.Object)
	// Until its first apply has succeeded, a bundle deletes only what it created.
	adopting := prior.Unfinished && m.record.FoundThere()
	return m.record.Plan(ctx, cluster, track.Proposal{
		Old:                prior.bodyOf(m),
		New:                next.body(d.Ref(), d.digest, m.large),
		Reapply:            m.method != next.Method && m.method != next.method() || m.record.Recreated() || !slices.Equal(own.Ignore, prior.settingsOf(m).Ignore),
		NeverReplace:       own.ApplyOnly || adopting || m.record.KeptByPolicy(),
		ReplaceOnImmutable: own.ReplaceOnImmutable,
		ReplacesItself:     true,
		Migrates:           next.MigrateStoredVersions,
		Options:            next.options(d.head.Object, m.method),
	})
}

func (p *Plan) addWrite(m *member, d Document, verdict track.Verdict) {
	entry := Entry{Action: Change, Ref: d.Ref(), Edits: verdict.Edits, Details: verdict.Notes, Security: verdict.SecurityDrift}
	switch {
	case m == nil:
		entry.Action = Add
		entry.Security = fields.IsRBAC(d.Ref())
		p.Adds = append(p.Adds, d.Ref())
	case verdict.Replaces:
		entry.Action = Replace
	case verdict.MayReplace:
		entry.Action = ChangeOrReplace
	case m.digest == d.digest && !m.onlyRestarts(d):
		entry.Action = Repair
	}
	if verdict.Pending && len(verdict.Edits)+len(verdict.Notes) == 0 {
		entry.Details = []string{"The last apply ended before this object was seen to be ready."}
	}
	p.add(entry)
	if m != nil && (verdict.Summary == "" && !m.onlyRestarts(d) || verdict.MayReplace) {
		p.Unstable = true
	}
}
