package chart

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file answers the template function lookup.

func (l lookup) ref() object.Ref {
	return object.Ref{APIVersion: l.APIVersion, Kind: l.Kind, Namespace: l.Namespace, Name: l.Name}
}

func (l lookup) String() string {
	if l.Name == "" {
		return "the list of " + l.Kind
	}
	return l.ref().String()
}

// lookup returns nil for what is not there. Unlike Helm it does so for an unknown kind too, whose CRD may be still to come.
func (f *facts) lookup(ctx context.Context, wanted lookup) (object.Object, error) {
	found, asked := f.found[wanted]
	if asked {
		return found, nil
	}
	found, err := f.fetch(ctx, wanted)
	if err != nil && !cluster.LacksKind(err) {
		return nil, err
	}
	if f.request.Regenerate && found.Ref().IsSecret() && f.request.owns(found) {
		// Such a chart makes a password only where it finds none.
		found = nil
	}
	f.request.undoLateEdits(found)
	f.found[wanted] = found
	return found, nil
}

// undoLateEdits gives one of the release's own objects the data that the last refresh has found in it. The render
// within an apply then sees what that of its plan saw, and an edit in between is drift for the next plan.
func (r *Request) undoLateEdits(live object.Object) {
	last, wasRendered := r.Past.Documents[builtin.Key(live.Ref())]
	if !wasRendered || !holdsSettings(live.Ref()) || !r.Past.InOrder(live.Ref()) {
		return
	}
	for key, value := range last.Decode().Sendable().Map("data") {
		if value != nil && !r.Ignored(last).Cover(object.Keys("data", key)) {
			live.Set(value, "data", key)
		}
	}
}

func holdsSettings(ref object.Ref) bool { return ref.IsSecret() || ref.GroupKind() == "ConfigMap" }

func (r *Request) owns(live object.Object) bool {
	_, wasRendered := r.Past.Documents[builtin.Key(live.Ref())]
	annotations := live.Map("metadata", "annotations")
	return wasRendered || annotations[claims.HelmRelease] == r.Release.Name && annotations[claims.HelmNamespace] == r.Release.Namespace
}

func (f *facts) fetch(ctx context.Context, wanted lookup) (object.Object, error) {
	target, err := f.engine.Locate(ctx, wanted.ref())
	switch {
	case err != nil:
		return nil, err
	case wanted.Name != "" && wanted.Namespace == "" && target.Namespaced:
		return nil, nil
	case wanted.Name != "":
		return f.engine.Get(ctx, wanted.ref())
	}
	items := []any{}
	for item, err := range f.engine.List(ctx, wanted.ref(), engine.AllNamespaces, cluster.Query{}) {
		if err != nil {
			return nil, err
		}
		items = append(items, map[string]any(item))
	}
	return object.Object{"apiVersion": wanted.APIVersion, "kind": wanted.Kind + "List", "metadata": map[string]any{}, "items": items}, nil
}

// foundSecrets reports whether a lookup has given the chart a Secret's values.
func (f *facts) foundSecrets() bool {
	for wanted, found := range f.found {
		if found != nil && wanted.ref().IsSecret() {
			return true
		}
	}
	return false
}

// ownLookups returns the Secrets and ConfigMaps among some documents that the chart has looked up.
func (f *facts) ownLookups(documents []document) []object.Ref {
	wanted := map[string]bool{}
	for each := range f.found {
		wanted[builtin.Key(each.ref())] = holdsSettings(each.ref())
	}
	var own []object.Ref
	for _, d := range documents {
		if wanted[d.key()] {
			own = append(own, d.Ref())
		}
	}
	return own
}
