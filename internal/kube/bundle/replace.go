package bundle

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file is about a bundle that Terraform replaces: on request, or because its first apply has failed.

// handOver leaves some members to the create half, and takes them out of the record. After a failed first apply
// those are all that the new body has, or may have. Otherwise they are only those that hold data.
func (r *Record) handOver(ctx context.Context, eng *engine.Engine, stored Spec) error {
	handover := engine.Handover{Body: digestOfKeys(r.due)}
	if stored.Unfinished {
		handover.Runs = r.runs()
	}
	inBody := r.inNewBody(ctx, eng)
	keys := slices.Collect(maps.Keys(r.members))
	changes, err := inParallel(keys, func(key string) (*engine.Remarked, error) {
		ref := r.members[key].ref
		stays, err := r.outlivesReplacement(ctx, eng, stored, ref, inBody(key))
		if err != nil || !stays {
			return nil, err
		}
		change, err := eng.Remark(ctx, ref, func(found claims.Claims) claims.Claims {
			if len(stored.Honor) > 0 && !stored.Unfinished {
				// What outlives the release must not make its successor an upgrade.
				found = found.WithProgress(stored.ID, claims.Installing)
			}
			return found.FinishCreating(stored.ID).Inherit(stored.ID, claims.Unfinished)
		})
		return &change, err
	})
	if err != nil {
		return err
	}
	for i, change := range changes {
		if change == nil {
			continue
		}
		if claims.Of(change.After).Has(claims.Unfinished) {
			handover.Objects = append(handover.Objects, change.After.Ref())
		}
		delete(r.members, keys[i])
	}
	eng.Ledger().HandOver(handover)
	return nil
}

func (r *Record) outlivesReplacement(ctx context.Context, eng *engine.Engine, stored Spec, ref object.Ref, inBody bool) (bool, error) {
	switch {
	case !inBody:
		return needsPlan(ctx, eng, stored, ref)
	case stored.Unfinished:
		return true, nil
	case ref.IsSecret() && stored.Secret[builtin.Key(ref)] != nil:
		// Its passwords are those of the volumes that stay. Should the create be killed, nothing else has them.
		return true, nil
	}
	live, err := dataIn(ctx, eng, ref)
	return live != nil, err
}

// inNewBody returns a function that reports whether the body of the create half has a member, or may have it.
func (r *Record) inNewBody(ctx context.Context, eng *engine.Engine) func(key string) bool {
	due := make(map[string]bool, len(r.due))
	dueNames := make(map[string]bool, len(r.due))
	for _, key := range r.due {
		due[key] = true
		kind, rest, _ := strings.Cut(key, "/")
		_, name, _ := strings.Cut(rest, "/")
		dueNames[kind+"/"+name] = true
	}
	return func(key string) bool {
		ref := r.members[key].ref
		return len(due) == 0 || due[key] || dueNames[ref.Scoped(false).Key()] && isClusterScoped(ctx, eng, ref)
	}
}

func isClusterScoped(ctx context.Context, eng *engine.Engine, ref object.Ref) bool {
	target, err := eng.Locate(ctx, ref)
	return err == nil && !target.Namespaced
}

// digestOfKeys is empty for no keys.
func digestOfKeys(keys []string) object.Digest {
	if len(keys) == 0 {
		return ""
	}
	return object.Sum(object.JSON(slices.Sorted(slices.Values(keys))))
}

// dataIn returns an object if it holds data, and else nil.
func dataIn(ctx context.Context, eng *engine.Engine, ref object.Ref) (object.Object, error) {
	if !engine.MayHoldData(ref) {
		return nil, nil
	}
	read := eng.Get
	if ref.IsCRD() {
		read = eng.Metadata
	}
	live, err := read(ctx, ref)
	if err != nil || live == nil {
		return nil, err
	}
	// A reply of metadata does not say what it is.
	live["apiVersion"] = ref.APIVersion
	live["kind"] = ref.Kind
	if !engine.HoldsData(live) {
		return nil, nil
	}
	return live, nil
}

// needsPlan reports whether letting go of an object that has left the body could delete data. The plan of a
// replacement is made without the old state, so it has neither shown that, nor checked that nobody wants the object.
func needsPlan(ctx context.Context, eng *engine.Engine, spec Spec, ref object.Ref) (bool, error) {
	live, err := dataIn(ctx, eng, ref)
	if live == nil {
		return false, err
	}
	shared := len(claims.Of(live).As(spec.ID).Others(spec.ID)) > 0
	return spec.prunes(ref) || shared, nil
}

// putOff keeps as members, and takes out of the leaving, the inherited objects that need a plan.
func (a *applier) putOff(ctx context.Context, spec Spec, leaving map[string]object.Ref) error {
	for key, ref := range leaving {
		later, err := needsPlan(ctx, a.engine, spec, ref)
		if err != nil {
			return err
		}
		if !later {
			continue
		}
		_, err = a.engine.Remark(ctx, ref, func(found claims.Claims) claims.Claims {
			return found.Inherit(claims.Unfinished, spec.ID).WithProgress(spec.ID, "")
		})
		if err != nil {
			return err
		}
		delete(leaving, key)
		notice.Warn(ctx, "The next apply prunes "+ref.String(), "It has left the body of a bundle that was replaced. It holds data, so it stays until a plan has shown its removal.")
	}
	return nil
}
