package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// HoldsOthers lists the kinds whose deletion takes other objects or data with it.
var HoldsOthers = []string{"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume"}

// Precious reports whether deleting an object may lose data. No setting has such an object replaced.
func Precious(o object.Object) bool {
	deletesClaims := o.String("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
	return deletesClaims || slices.Contains(HoldsOthers, o.Ref().Kind)
}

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
	err = e.ledger.inTurn(ctx, target.Ref(), func() error {
		return retryOnConflict(ctx, func() (err error) {
			live, err = e.find(ctx, target)
			if err != nil {
				return err
			}
			cleared, err = e.deleteToReplace(ctx, target, desired, live, options)
			return err
		})
	})
	if err != nil || !cleared || live == nil {
		return cleared, about(target.Ref(), err)
	}
	return true, e.waitGone(ctx, target.Ref(), live)
}

func (e *Engine) deleteToReplace(ctx context.Context, target cluster.Target, desired, live object.Object, options ApplyOptions) (bool, error) {
	if live == nil {
		return true, nil
	}
	if Precious(live) || claims.KeptByPolicy(live) || !ownsAlone(live, options) {
		return false, nil
	}
	_, refusal := e.Preview(ctx, desired, live, options)
	if !OnlyImmutable(refusal) {
		return false, nil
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
	return found.Has(holder)
}

// CheckSuccessor asks by a dry run whether a body could be created once its predecessors are gone.
// Validation and admission come before the check of the name, so a taken name is a yes.
func (e *Engine) CheckSuccessor(ctx context.Context, desired object.Object, predecessors ...object.Object) error {
	target, err := e.Locate(ctx, desired.Ref())
	if err != nil {
		return err
	}
	body := bodyFor(desired, target).Copy()
	for _, predecessor := range predecessors {
		dropAllocations(body, predecessor)
	}
	_, err = e.cluster.Create(ctx, target, body, cluster.Write{Manager: ClientSideManager, DryRun: true})
	inTheWay := func(predecessor object.Object) bool { return namesAsHolder(err, predecessor) }
	if err == nil || cluster.IsAlreadyExists(err) || slices.ContainsFunc(predecessors, inTheWay) {
		return nil
	}
	if _, refused := errors.AsType[*cluster.StatusError](err); refused {
		err = fmt.Errorf("the server would not create it anew, so nothing was deleted for it: %w", err)
	}
	return about(target.Ref(), err)
}
