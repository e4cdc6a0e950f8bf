package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// writeIntent writes the object as it should be. If the server refuses that over leftovers, such as
// a default of the old strategy or a probe's old handler, they are cleared in the same write.
func (w *writer) writeIntent(ctx context.Context) (object.Object, error) {
	pinned := w.pinned || w.intent.MergesLists || w.intent.Direct
	result, refusal := w.sendDirect(ctx, w.live, w.intent.Object, pinned)
	if !cluster.IsInvalid(refusal) {
		return result, refusal
	}
	return w.writeWithoutLeftovers(ctx, refusal)
}

// writeWithoutLeftovers returns the refusal if no leftover is its cause.
func (w *writer) writeWithoutLeftovers(ctx context.Context, refusal error) (object.Object, error) {
	blocking := w.blockingLeftovers(ctx, cluster.StatusOf(refusal).Causes())
	if len(blocking) == 0 {
		return nil, refusal
	}
	result, err := w.sendDirect(ctx, w.live, fields.Without(w.intent.Object, blocking), true)
	if err != nil || w.options.dryRun {
		return result, err
	}
	notice.Warn(ctx, "Fields were cleared in "+w.target.Ref().String(), fmt.Sprintf(
		"The API server refused the change beside fields that the configuration does not set, so these were removed: %s.", listed(blocking)))
	return result, nil
}

func listed(paths []object.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	return strings.Join(names, ", ")
}

// searchRadii are how many steps above a refused field the search for leftovers reaches, in turn.
// The last takes in the whole object.
var searchRadii = []int{0, 1, 2, 1000}

// blockingLeftovers asks the server, by dry runs, for the fewest leftovers without which it takes the update.
func (w *writer) blockingLeftovers(ctx context.Context, causes []metav1.StatusCause) []object.Path {
	if slices.ContainsFunc(causes, saysImmutable) {
		return nil
	}
	tried := 0
	for _, radius := range searchRadii {
		suspects := near(w.intent.Leftovers, causes, radius)
		if len(suspects) == tried {
			continue
		}
		tried = len(suspects)
		if w.acceptedWithout(ctx, suspects) {
			return w.fewest(ctx, nil, suspects)
		}
	}
	return nil
}

// near returns the leftovers that hold a refused field, or lie within some steps above one.
func near(leftovers []object.Path, causes []metav1.StatusCause, radius int) []object.Path {
	var found []object.Path
	for _, leftover := range leftovers {
		isNear := func(cause metav1.StatusCause) bool {
			// A field that cannot be read stands for the whole object.
			refused, _ := object.ParsePath(cause.Field)
			return refused.Within(leftover) || leftover.Within(refused[:max(len(refused)-radius, 0)])
		}
		if slices.ContainsFunc(causes, isNear) {
			found = append(found, leftover)
		}
	}
	slices.SortFunc(found, func(a, b object.Path) int { return strings.Compare(a.String(), b.String()) })
	return found
}

// fewest narrows the suspects by halves. The server is known to take the update without both sets.
func (w *writer) fewest(ctx context.Context, certain, suspects []object.Path) []object.Path {
	if len(suspects) == 1 {
		return suspects
	}
	first, second := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
	for _, half := range [][]object.Path{first, second} {
		if w.acceptedWithout(ctx, slices.Concat(certain, half)) {
			return w.fewest(ctx, certain, half)
		}
	}
	first = w.fewest(ctx, slices.Concat(certain, second), first)
	return slices.Concat(first, w.fewest(ctx, slices.Concat(certain, first), second))
}

func (w *writer) acceptedWithout(ctx context.Context, leftovers []object.Path) bool {
	_, err := w.try(ctx, fields.Without(w.intent.Object, leftovers))
	return err == nil
}

// try returns what the server would make of another version of the live object.
func (w *writer) try(ctx context.Context, version object.Object) (object.Object, error) {
	trial := *w
	trial.options.dryRun = true
	return trial.sendDirect(ctx, w.live, version, false)
}
