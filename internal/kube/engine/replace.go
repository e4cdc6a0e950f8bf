package engine

import (
	"context"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// OnlyImmutable reports whether the server refused a write for immutable fields, and for nothing else.
func OnlyImmutable(err error) bool {
	refusal := cluster.StatusOf(err)
	causes := refusal.Causes()
	otherFault := slices.ContainsFunc(causes, func(cause metav1.StatusCause) bool { return !saysImmutable(cause) })
	return refusal.Code == http.StatusUnprocessableEntity && len(causes) > 0 && !otherFault
}

// PartlyImmutable reports whether an immutable field is among the causes of a refusal.
func PartlyImmutable(err error) bool {
	return slices.ContainsFunc(cluster.StatusOf(err).Causes(), saysImmutable)
}

// MakeWay deletes the object that a body cannot be applied to in place, and returns once it is gone.
// The options are those of the refused apply, and must have a claim. It reports false, and deletes
// nothing, unless the object is the claimant's alone and the server confirms the refusal.
func (e *Engine) MakeWay(ctx context.Context, desired object.Object, options ApplyOptions) (bool, error) {
	target, err := e.Locate(ctx, desired.Ref())
	if err != nil {
		return false, err
	}
	var live object.Object
	var cleared bool
	err = e.Rewrite(ctx, target, e.find, func(found object.Object) (err error) {
		live = found
		cleared, err = e.deleteToReplace(ctx, target, desired, live, options)
		return err
	})
	if err != nil || !cleared || live == nil {
		return cleared, cluster.About(target.Ref(), err)
	}
	return true, wait.On(e).Gone(ctx, target.Ref(), live)
}

func (e *Engine) deleteToReplace(ctx context.Context, target cluster.Target, desired, live object.Object, options ApplyOptions) (bool, error) {
	if live == nil {
		return true, nil
	}
	if Irreplaceable(live) || claims.KeptByPolicy(live) || !ownsAlone(live, options) {
		return false, nil
	}
	_, refusal := e.Preview(ctx, desired, live, options)
	if !OnlyImmutable(refusal) {
		// The answer may have been about a free name, as when a Job has just expired.
		current, err := e.find(ctx, target)
		return current == nil && err == nil, err
	}
	err := e.CheckSuccessor(ctx, desired, live)
	if err != nil {
		return false, err
	}
	propagation := "Background"
	if target.Ref().GroupKind() == "Job.batch" {
		// The old pods must not work beside the new ones.
		propagation = "Foreground"
	}
	e.ledger.entry(target.Ref()).noteDeleted(live)
	_, err = e.deletePinned(ctx, target, live, propagation)
	if cluster.StatusOf(err).Code == http.StatusNotFound {
		return true, nil
	}
	return err == nil, err
}

// ownsAlone reports whether nobody else holds an object. Without a last apply, the claimant must have created it.
func ownsAlone(live object.Object, options ApplyOptions) bool {
	holder := options.Claim.Holder
	found := claims.Of(live)
	joined := options.Claim.Join(found, true)
	if len(joined.Others(holder)) > 0 {
		return false
	}
	if options.Past.UID == "" {
		return !joined.Adopted(holder)
	}
	return found.As(holder).Has(holder)
}
