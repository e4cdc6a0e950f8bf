package notice

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// HideIn hides some values of an object, and keeps its names readable: a Secret called
// postgres-login may well hold the value postgres.
func HideIn(ctx context.Context, o object.Object, values []string) {
	Hide(ctx, values...)
	names := namesOf(o)
	board := boardOf(ctx)
	board.mu.Lock()
	defer board.mu.Unlock()
	for _, name := range names {
		board.names.add(name)
	}
}

// namesOf returns the ways in which a message names an object, and the keys of a Secret.
func namesOf(o object.Object) []string {
	ref := o.Ref()
	if ref.Name == "" {
		return nil
	}
	names := []string{ref.String(), ref.Name, "/" + ref.Name, ref.APIVersion}
	if ref.Namespace != "" {
		names = append(names, ref.Namespace)
	}
	if !ref.IsSecret() {
		return names
	}
	for _, field := range []string{"data", "stringData"} {
		for key := range o.Map(field) {
			names = append(names, object.Keys("data", key).String(), object.Keys(field, key).String(), "data["+key+"]")
		}
	}
	return names
}
