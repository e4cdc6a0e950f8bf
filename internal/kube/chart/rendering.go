package chart

import (
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Rendering is the result of Render.
type Rendering struct {
	Release Release
	Source  source.Known
	// Notes is empty if they hold something of a write-only value.
	Notes string
	Pins  Pins
	// Secret has the fields that hold something of a sensitive, generated or looked-up secret, by builtin.Key.
	Secret map[string]object.Patterns
	// Labels are the keys and the objects' names that hold something of a sensitive or write-only value.
	Labels []string
	// Confidential says, by key, which documents have a write-only value as a key. Nothing knows the earlier one, so no path may be shown.
	Confidential map[string]bool
	// Hidden are the secret values that the chart was given.
	Hidden    []string
	WriteOnly SaltedDigest
	// LookedUp are the release's own objects whose live data the chart uses.
	LookedUp []object.Ref
	// Unsettled names what the documents depend on, and what may change before the apply.
	Unsettled []string

	documents []document
	isFolder  bool
	// withheld says, by key, which documents must not be stored.
	withheld map[string]bool
}

// Documents returns them all.
func (r *Rendering) Documents() bundle.Documents { return bundleOf(r.documents) }

// Storable is the part of a rendering that state may hold.
type Storable struct {
	// Body has only the identity of an object with a write-only value, and nothing of such a hook.
	Body Body
	// Labels are those of the rendering, unless one may be a write-only value.
	Labels []string
	// Partial says that it has some such document, and LacksDeleteHook that a destroy would have run one.
	Partial, LacksDeleteHook bool
}

// Storable returns that part.
func (r *Rendering) Storable() Storable {
	var s Storable
	if r.WriteOnly == "" {
		s.Labels = r.Labels
	}
	for _, d := range r.documents {
		isWithheld := r.withheld[d.key()]
		s.Partial = s.Partial || isWithheld
		switch {
		case !isWithheld:
			s.Body = append(append(s.Body, d.JSON()...), '\n')
		case len(d.events) == 0:
			s.Body = append(append(s.Body, object.JSON(object.Outline(d.Ref()))...), '\n')
		case slices.ContainsFunc(d.events, func(event string) bool { return strings.HasSuffix(event, "-delete") }):
			s.LacksDeleteHook = true
		}
	}
	return s
}
