package engine

import (
	"context"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Preview returns what an apply would make of the live object, and changes nothing.
// It needs the right to write and runs webhooks, so callers treat it as best effort.
func (e *Engine) Preview(ctx context.Context, desired, live object.Object, options ApplyOptions) (object.Object, error) {
	fields.HideSecrets(ctx, desired)
	target, err := e.Locate(ctx, desired.Ref())
	if err != nil {
		return nil, err
	}
	options.dryRun = true
	options.Force = true
	applied, err := e.applyTo(ctx, target, desired, live, options)
	return applied.Live, cluster.About(target.Ref(), err)
}

// CheckImmutable returns an ImmutableError if the server confirms that it cannot go from the old
// body to the new one in place. The dry run is made only for a change to a field that is
// known to be immutable, and any doubt counts as no.
func (e *Engine) CheckImmutable(ctx context.Context, old, desired object.Object, dryRun func(live object.Object) error) error {
	changes := fields.Diff(old.Sendable(), desired.Sendable())
	if len(fields.MaybeImmutable(old, changes)) == 0 {
		return nil
	}
	live, err := e.Get(ctx, desired.Ref())
	if err != nil || live == nil {
		return nil //nolint:nilerr // The apply will meet the same fault, and report it.
	}
	refusal := cluster.StatusOf(dryRun(live))
	if refusal.Code != http.StatusUnprocessableEntity {
		return nil
	}
	var verdict *ImmutableError
	suspects := fields.MaybeImmutable(live, changes)
	for _, cause := range refusal.Causes() {
		at := slices.IndexFunc(suspects, func(field fields.Immutable) bool { return refuses(cause, field.Path) })
		switch {
		case at >= 0 && !suspects[at].Replaceable:
			return cluster.About(live.Ref(), &ImmutableError{Path: changedWithin(changes, suspects[at].Path, cause.Field)})
		case at >= 0:
			verdict = &ImmutableError{Path: suspects[at].Path, Replaceable: true}
		case !saysImmutable(cause):
			// The new body is also invalid, so a replacement would delete and then fail to create.
			return nil
		}
	}
	if verdict == nil {
		return nil
	}
	return cluster.About(live.Ref(), verdict)
}

// changedWithin narrows a refused field to the change that the user made in it.
func changedWithin(changes []fields.Change, immutable object.Path, refused string) object.Path {
	if path, err := object.ParsePath(refused); err == nil && path.Within(immutable) {
		immutable = path
	}
	wholeSpec := len(immutable) == 1 && immutable[0].Key == "spec"
	for _, change := range changes {
		if wholeSpec && change.Path.Within(immutable) {
			return change.Path
		}
	}
	return immutable
}

// refuses reports whether a cause calls the field, a part of it or its parent immutable.
func refuses(cause metav1.StatusCause, field object.Path) bool {
	named := strings.ToLower(cause.Field)
	own := strings.ToLower(field.String())
	return saysImmutable(cause) && (strings.HasPrefix(named, own) || strings.HasPrefix(own, named+"."))
}

// immutableMessages are the ways in which validation says that a field cannot change. Its
// causes have the same types as those of an invalid value, so they are told by their text:
// https://github.com/kubernetes/kubernetes/issues/107919
var immutableMessages = []string{
	// https://github.com/kubernetes/apimachinery/blob/v0.37.2/pkg/api/validation/objectmeta.go#L37
	"immutable",
	// https://github.com/kubernetes/kubernetes/blob/036ae50761389440bd949a548e24d9e622492bb8/pkg/apis/rbac/validation/validation.go
	"cannot change",
	// https://github.com/kubernetes/kubernetes/issues/121855
	"may not change",
	// Older servers say this of a PriorityClass, in pkg/apis/scheduling/validation.
	"may not be changed",
	// https://github.com/kubernetes/kubernetes/blob/00bdb3fade2ef1ada898bd8fae2c6a1958da3a5d/pkg/apis/storage/validation/validation.go
	"are forbidden",
	// Of a claim that shrinks: https://github.com/helm/charts/issues/23640
	"can not be less than",
	// Of a Pod that loses its activeDeadlineSeconds.
	"must not update from a positive integer",
}

func saysImmutable(cause metav1.StatusCause) bool {
	return containsAny(cause.Message, immutableMessages)
}
