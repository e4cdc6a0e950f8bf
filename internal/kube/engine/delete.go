package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// DeleteOptions steer one deletion.
type DeleteOptions struct {
	// UID, if set, spares an object that has since taken the name.
	UID string
	// Holder is the id of the bundle that lets go of the object. It is empty for any other resource.
	Holder string
	// OnlyCreated spares an object that the bundle adopted.
	OnlyCreated bool
	// TakenOver, if set, is that mark as the resource knows it. A new one spares the object.
	TakenOver *string
	// EvenIfApplied is for a caller that has itself applied the object in this run.
	EvenIfApplied bool
	// SharedWith are the other holders that the plan saw. Data is deleted only if it is this run that has removed their claims.
	SharedWith []string
	// Keep, if set, has the last word. It returns a reason why the object must stay, or "".
	Keep func(ctx context.Context, live object.Object) string
	// Propagation is Background, Foreground, or empty for the kind's default.
	Propagation string
	// Wait returns only once the object is gone.
	Wait bool
}

// Delete lets go of an object, and removes it unless someone else still wants it.
// One that is already gone, or whose kind is, is no error.
func (e *Engine) Delete(ctx context.Context, ref object.Ref, options DeleteOptions) error {
	_, err := e.Release(ctx, ref, options)
	return err
}

// Release is Delete, and also reports whether the object stays in the cluster.
func (e *Engine) Release(ctx context.Context, ref object.Ref, options DeleteOptions) (stays bool, err error) {
	// The delete of a single resource may be half of a replacement, which may have to put the object back.
	mayPutBack := options.Holder == "" && !slices.Contains(HoldsOthers, ref.Kind)
	read := e.cluster.GetMetadata
	if mayPutBack {
		read = e.cluster.Get
	}
	going, err := e.rewriteByName(ctx, ref, read, func(target cluster.Target, live object.Object) (object.Object, error) {
		fields.HideSecrets(ctx, live)
		var err error
		stays, err = e.spareIfWanted(ctx, target, live, options)
		switch {
		case stays || err != nil:
			return nil, err
		case live.Terminating():
			return live, nil
		}
		if options.Holder == "" {
			e.ledger.entry(target.Ref()).noteDeleted(live)
		}
		return e.deletePinned(ctx, target, live, cmp.Or(options.Propagation, defaultPropagation(target.Ref())))
	})
	if ref.IsCRD() {
		e.cluster.Forget()
	}
	if cluster.StatusOf(err).Code != 0 && !cluster.IsTransient(err) && !mayPutBack {
		// A policy's refusal may quote the object, of which only the metadata was read.
		live, _ := e.Get(ctx, ref)
		fields.HideSecrets(ctx, live)
	}
	if err != nil || going == nil || !options.Wait {
		return stays, err
	}
	return false, wait.On(e).Gone(ctx, going.Ref(), going)
}

// spareIfWanted lets go of an object that must stay, and reports whether it must.
func (e *Engine) spareIfWanted(ctx context.Context, target cluster.Target, live object.Object, options DeleteOptions) (bool, error) {
	if options.UID != "" && live.UID() != options.UID {
		warnOfSpared(ctx, target, "the object that Terraform managed is gone. Another one now has its name, and stays in the cluster.")
		return true, nil
	}
	wanted := e.ledger.entry(target.Ref()).wanted.Load() && !options.EvenIfApplied
	reason := reasonToSpare(live, options, wanted)
	if reason == "" && e.lostClaimSincePlan(target.Ref(), options) {
		reason = "the plan said that it stays for another resource, which has let go of it since. It stays in the cluster all the same."
	}
	if reason == "" && options.Keep != nil && !live.Terminating() {
		reason = options.Keep(ctx, live)
	}
	if reason == "" {
		return false, nil
	}
	return true, e.spare(ctx, target, live, options, reason)
}

// lostClaimSincePlan reports whether another run has removed a claim on which the plan has counted to keep data.
func (e *Engine) lostClaimSincePlan(ref object.Ref, options DeleteOptions) bool {
	leftElsewhere := func(holder string) bool {
		_, leftHere := e.ledger.entry(ref).left.Load(holder)
		return !leftHere
	}
	return MayHoldData(ref) && slices.ContainsFunc(options.SharedWith, leftElsewhere)
}

// deletePinned sends a delete that holds only for the reading of the object whose marks were checked.
func (e *Engine) deletePinned(ctx context.Context, target cluster.Target, live object.Object, propagation string) (object.Object, error) {
	request := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(live.UID())}
	if propagation != "" {
		request.PropagationPolicy = new(metav1.DeletionPropagation(propagation))
	}
	return e.pinned(live, nil, func(version string) (object.Object, error) {
		if version != "" {
			request.Preconditions.ResourceVersion = &version
		}
		return e.cluster.Delete(ctx, target, request)
	})
}

// reasonToSpare says why an object must stay, or returns "".
func reasonToSpare(live object.Object, options DeleteOptions, wanted bool) string {
	holder := cmp.Or(options.Holder, claims.Single)
	found := claims.Of(live).As(holder)
	others := found.Others(holder)
	switch {
	case len(others) > 0:
		return fmt.Sprintf("another resource holds it too (%s), so it stays in the cluster. "+
			"If that resource no longer exists, delete the object with kubectl.", strings.Join(others, ", "))
	case options.Holder != "" && !found.Has(options.Holder):
		return "it no longer has this bundle's mark, so it stays in the cluster."
	case options.Holder != "" && claims.KeptByPolicy(live):
		return "its annotation " + claims.ResourcePolicy + " says keep, so it stays in the cluster."
	case options.Holder != "" && claims.KeptBySyncOption(live):
		return "its annotation " + claims.SyncOptions + " keeps it, so it stays in the cluster."
	case options.OnlyCreated && found.Adopted(options.Holder):
		return "it was there before this bundle, whose first apply never succeeded, so it stays in the cluster."
	case wanted, wasTakenOver(live, options):
		// Two resources name one object, as when a for_each key is renamed or under create_before_destroy.
		return "another resource has just applied this object, or is about to, so it stays in the cluster."
	}
	return ""
}

func wasTakenOver(live object.Object, options DeleteOptions) bool {
	mark := live.String("metadata", "annotations", object.TakenOver)
	return options.TakenOver != nil && mark != "" && mark != *options.TakenOver
}

func (e *Engine) spare(ctx context.Context, target cluster.Target, live object.Object, options DeleteOptions, reason string) error {
	holder := cmp.Or(options.Holder, claims.Single)
	found := claims.Of(live)
	next := found.Leave(holder)
	switch {
	case options.Holder == "" && e.ledger.entry(target.Ref()).single.Load(), wasTakenOver(live, options):
		// All single resources share one mark, and it now stands for the other.
		next = found
	case found.As(holder).Created(holder) && (options.OnlyCreated || target.Ref().IsNamespace()):
		// Those who hold it on answer for it. As adopters they would leave it behind.
		next.Adopters = nil
	}
	_, err := e.SaveClaims(ctx, target, live, next)
	if err != nil {
		return err
	}
	if e.ledger.entry(target.Ref()).wanted.Load() {
		// Under create_before_destroy the new instance gets no state, so its apply is an adoption.
		reason += " So does any field that only this resource had set: remove that with kubectl."
	}
	warnOfSpared(ctx, target, reason)
	return nil
}

func warnOfSpared(ctx context.Context, target cluster.Target, reason string) {
	notice.Warn(ctx, "Object was not deleted", target.Ref().String()+": "+reason)
}

// defaultPropagation differs from the server's for the two kinds whose pods it would leave behind.
func defaultPropagation(ref object.Ref) string {
	if ref.GroupKind() == "Job.batch" || ref.GroupKind() == "ReplicationController" {
		return string(metav1.DeletePropagationBackground)
	}
	return ""
}
