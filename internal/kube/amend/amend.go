// Package amend writes some fields of an object that something else manages: a part such as some
// labels, a node's taints, or a patch. It never creates the object, and does not keep the run from deleting it.
package amend

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// amend runs a write on an object that exists, or that the same run is about to have a place for.
func amend(ctx context.Context, eng *engine.Engine, ref object.Ref, write func(cluster.Target, object.Object) error) error {
	return eng.WhilePending(ctx, ref, func(target cluster.Target) error {
		return eng.Rewrite(ctx, target, eng.Existent, func(live object.Object) error {
			visit.Patches(ctx, live)
			return write(target, live)
		})
	})
}

// replace turns one version of an object into the next, unless another has come since.
func replace(ctx context.Context, eng *engine.Engine, target cluster.Target, live, next object.Object, manager string) (object.Object, error) {
	changes := object.MergePatch(live, next)
	if len(changes) == 0 {
		return live, nil
	}
	return eng.PatchPinned(ctx, target, live, types.MergePatchType, changes, cluster.Write{Manager: manager})
}

// declare notes on the object whether a manager with a name of the user's choice has fields in it.
// The resource that holds the object would otherwise take those for a stranger's, and remove them.
func declare(ctx context.Context, eng *engine.Engine, target cluster.Target, live object.Object, manager string, writes bool) (object.Object, error) {
	if (fields.Managers{}).ClassOf(claims.Claims{}, manager, "") != fields.Unknown {
		return live, nil
	}
	hasFields := slices.ContainsFunc(live.Maps("metadata", "managedFields"), func(entry object.Object) bool { return entry["manager"] == manager })
	return eng.SaveClaims(ctx, target, live, claims.Of(live).Patching(manager, writes || hasFields))
}

func layoutOf(live object.Object, manager string) fields.Layout {
	return fields.LayoutFor(live, fields.Managers{Own: []string{manager}})
}

func conflict(path object.Path, owner fields.Owner) error {
	return &engine.OwnedError{Field: fields.Change{Path: path, Owner: owner}}
}
