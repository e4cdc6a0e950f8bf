package engine

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Claim is a bundle's claim on the object of an apply.
type Claim struct {
	Holder string
	// Join returns the marks that the object gets, given those that it has.
	Join func(found claims.Claims, exists bool) claims.Claims
	// Former lists the field managers under which the bundle has made the object, as a hook.
	Former []string
	// Admit, if set, may stop the write on account of the marks that the object has.
	Admit func(found claims.Claims) error
}

// marking is what an apply learns from the object's marks.
type marking struct {
	// claimed says that the body carries claims, so the write must not overtake another's.
	claimed bool
	// shared says that another resource applies the object too.
	shared bool
	// ownAttempt says that the bundle made the object in an apply of which state has no record, as it makes each hook.
	ownAttempt bool
}

// mark puts the claims into an outgoing body. Those of other holders are sent too, or the apply could remove them.
func mark(outgoing, live object.Object, options ApplyOptions) marking {
	holder := claims.Single
	next := claims.Of(live)
	takesOver := false
	switch {
	case options.Claim != nil:
		holder = options.Claim.Holder
		next = options.Claim.Join(next, live != nil)
	case !options.Unclaimed:
		next = next.JoinAsSingle()
		takesOver = live != nil && options.Past.UID == ""
	}
	putClaims(outgoing, next)
	if takesOver && !options.dryRun && mayBeInState(live, options.FieldManager()) {
		// The resource that had the object may be about to delete it, in another provider process.
		outgoing.Set(options.takeover, "metadata", "annotations", object.TakenOver)
	}
	isEarlierHook := options.Unclaimed && len(next.Holders) == 0
	return marking{
		claimed:    len(next.Holders)+len(next.Patchers) > 0,
		shared:     len(next.Others(holder)) > 0,
		ownAttempt: isEarlierHook || options.Claim != nil && !next.Adopted(holder),
	}
}

func putClaims(body object.Object, all claims.Claims) {
	for name, value := range all.Annotations() {
		if value != nil {
			body.Set(value, "metadata", "annotations", name)
		}
	}
}

func isMark(field string) bool {
	return slices.ContainsFunc(object.Marks, func(mark string) bool { return strings.Contains(field, mark) })
}

// mayBeInState reports whether a Terraform provider seems to have written the object.
func mayBeInState(live object.Object, own string) bool {
	entries := live.Maps("metadata", "managedFields")
	byTerraform := func(entry object.Object) bool {
		manager := entry.String("manager")
		isDefault := slices.Contains([]string{own, fields.ClientSideManager, fields.SharedManager, fields.KubectlManager}, manager)
		return isDefault || strings.HasPrefix(manager, fields.BundlePrefix)
	}
	// An object of nothing but a name has no managed fields.
	return len(entries) == 0 || slices.ContainsFunc(entries, byTerraform) || len(claims.Of(live).Holders) > 0
}

// Remarked is an object's metadata before and after a change of its marks. Both are nil if it is gone.
type Remarked struct{ Before, After object.Object }

// Remark changes the claims on an object, and nothing else.
func (e *Engine) Remark(ctx context.Context, ref object.Ref, change func(claims.Claims) claims.Claims) (Remarked, error) {
	var before object.Object
	after, err := e.rewriteByName(ctx, ref, e.cluster.GetMetadata, func(target cluster.Target, live object.Object) (object.Object, error) {
		before = live
		return e.SaveClaims(ctx, target, live, change(claims.Of(live)))
	})
	if after == nil {
		return Remarked{}, err
	}
	return Remarked{Before: before, After: after}, err
}

// SaveClaims gives one reading of an object other marks.
func (e *Engine) SaveClaims(ctx context.Context, target cluster.Target, live object.Object, next claims.Claims) (object.Object, error) {
	if reflect.DeepEqual(next.Annotations(), claims.Of(live).Annotations()) {
		return live, nil
	}
	patch := object.Object{}
	patch.Set(next.Annotations(), "metadata", "annotations")
	for _, holder := range claims.Of(live).Holders {
		if !next.Has(holder) {
			e.ledger.entry(target.Ref()).left.Store(holder, true)
		}
	}
	return e.PatchPinned(ctx, target, live, types.MergePatchType, patch, cluster.Write{Manager: fields.ClientSideManager})
}
