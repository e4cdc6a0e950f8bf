package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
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
	// Propagation is Background, Foreground, or empty for the kind's default.
	Propagation string
	// Wait returns only once the object is gone.
	Wait bool
}

// Delete lets go of an object, and removes it unless someone else still wants it.
// One that is already gone, or whose kind is, is no error.
func (e *Engine) Delete(ctx context.Context, ref object.Ref, options DeleteOptions) error {
	going, err := e.onMetadata(ctx, ref, func(ctx context.Context, target cluster.Target, live object.Object) (object.Object, error) {
		return e.letGo(ctx, target, live, options)
	})
	if ref.IsCRD() {
		e.cluster.Forget()
	}
	if err != nil || going == nil || !options.Wait {
		return err
	}
	return e.waitGone(ctx, going.Ref(), going)
}

// letGo returns the object if it is being deleted but is still there.
func (e *Engine) letGo(ctx context.Context, target cluster.Target, live object.Object, options DeleteOptions) (object.Object, error) {
	if options.UID != "" && live.UID() != options.UID {
		warnOfSpared(ctx, target, "the object that Terraform managed is gone. Another one now has its name, and stays in the cluster.")
		return nil, nil
	}
	wanted := e.ledger.entry(target.Ref()).wanted.Load() && !options.EvenIfApplied
	reason := reasonToSpare(live, options, wanted)
	switch {
	case reason != "":
		return nil, e.spare(ctx, target, live, options, reason)
	case live.Terminating():
		return live, nil
	}
	return e.deletePinned(ctx, target, live, cmp.Or(options.Propagation, defaultPropagation(target.Ref())))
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
	found := claims.Of(live)
	others := found.Others(cmp.Or(options.Holder, claims.Single))
	switch {
	case len(others) > 0:
		return fmt.Sprintf("another resource holds it too (%s), so it stays in the cluster. "+
			"If that resource no longer exists, delete the object with kubectl.", strings.Join(others, ", "))
	case options.Holder != "" && !found.Has(options.Holder) && !found.Has(claims.Unfinished):
		return "it no longer has this bundle's mark, so it stays in the cluster."
	case options.Holder != "" && claims.KeptByPolicy(live):
		return "its annotation " + claims.ResourcePolicy + " says keep, so it stays in the cluster."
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
	case options.OnlyCreated && found.Has(holder) && !found.Adopted(holder):
		// Whoever holds it on answers for it, or a second failed attempt would orphan it.
		next.Adopters = nil
	}
	_, err := e.saveClaims(ctx, target, live, next)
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
