package track

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// WarnOfUnknownFields checks a built-in kind against its compiled-in type. That gives no error,
// since the cluster may be newer than the type.
func WarnOfUnknownFields(ctx context.Context, o object.Object) {
	ref := o.Ref()
	kind, compiled := builtin.Lookup(ref.APIVersion, ref.Kind)
	if !compiled {
		return
	}
	sent := maps.Clone(o)
	// It is never sent.
	delete(sent, "status")
	paths := builtin.UnknownFields(kind.Type, nil, map[string]any(sent))
	if len(paths) == 0 {
		return
	}
	listed := strings.Join(describe.AtMost(paths), ", ")
	notice.Warn(ctx, "Unknown field in "+ref.Scoped(kind.Namespaced).String(), fmt.Sprintf(
		"%s has no field %s. Unless the cluster is newer than this provider, it will drop or refuse that. Check the spelling and nesting.",
		ref.Kind, listed))
}

// Trial is a planned write.
type Trial struct {
	// Sent is the body as the apply will send it.
	Sent object.Object
	// Old is nil for a create.
	Old     *Body
	Options engine.ApplyOptions
	// Anew says that the object is deleted first.
	Anew bool
	// Migrates is Proposal.Migrates.
	Migrates bool
}

// dryRunTimeout keeps one slow webhook from holding up the plan.
const dryRunTimeout = 30 * time.Second

// DryRun sends a planned write as a dry run, and warns if it fails. The record stays as it is.
func (r *Record) DryRun(ctx context.Context, connection Cluster, t Trial) {
	if !connection.Known() {
		return
	}
	ref, _ := r.Resolve(t.Sent.Ref())
	WarnOfRefusal(ctx, ref, func(ctx context.Context) error { return r.try(ctx, connection, t) })
}

// WarnOfRefusal makes a dry run, and turns its error into a warning.
func WarnOfRefusal(ctx context.Context, ref object.Ref, dryRun func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	err := dryRun(ctx)
	if err == nil {
		return
	}
	advice := "The apply will fail in the same way, unless it first removes the cause or runs with other credentials."
	if cluster.IsTransient(err) || ctx.Err() != nil {
		advice = "The server gave no verdict. Plan again to get one."
	}
	notice.Warn(ctx, "The dry run of "+ref.String()+" failed", err.Error()+"\n\n"+advice)
}

func (r *Record) try(ctx context.Context, connection Cluster, t Trial) error {
	eng, err := connection.Engine()
	if err != nil {
		return err
	}
	if t.Anew {
		return eng.DryRunAnew(ctx, t.Sent)
	}
	if t.Old != nil {
		last, err := t.Old.loadIfStored()
		if err != nil {
			return err
		}
		t.Options.Past = r.past(eng, *t.Old, t.Options.Past.Method, last)
		// The apply hands our fields to a new manager first, which a dry run cannot do.
		t.Options.Force = t.Options.Force || t.Options.Past.Method != t.Options.Method
	}
	err = eng.DryRun(ctx, t.Sent, t.Options)
	if t.Migrates && cluster.DropsStoredVersion(err) {
		return nil
	}
	if r.Replacing() && engine.OnlyImmutable(err) {
		return eng.DryRunAnew(ctx, t.Sent)
	}
	return err
}
