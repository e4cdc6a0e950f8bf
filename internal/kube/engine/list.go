package engine

import (
	"context"
	"iter"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Reach says what a list without a namespace covers.
type Reach bool

// The two meanings of no namespace.
const (
	OneNamespace  Reach = false
	AllNamespaces Reach = true
)

// List streams the objects of the referenced kind, page by page. An error is the last thing it yields.
func (e *Engine) List(ctx context.Context, ref object.Ref, reach Reach, query cluster.Query) iter.Seq2[object.Object, error] {
	return func(yield func(object.Object, error) bool) {
		fail := func(err error) {
			all := ref
			all.Name = "*"
			yield(nil, cluster.About(all, e.cluster.ExplainMissingKind(ctx, ref, err)))
		}
		target, err := e.Locate(ctx, ref)
		if err != nil {
			fail(err)
			return
		}
		if reach == AllNamespaces && ref.Namespace == "" {
			target.Namespace = ""
		}
		for item, err := range e.cluster.List(ctx, target, query) {
			if err != nil {
				fail(err)
				return
			}
			if !yield(item, nil) {
				return
			}
		}
	}
}
