// Package lifecycle is what kubectl_manifest and kubernetes_manifest share: how an object
// given as a body is refreshed, planned and applied, and what is remembered between runs.
package lifecycle

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/body"
	"github.com/kubemux/terraform-provider-kubemux/internal/drift"
	"github.com/kubemux/terraform-provider-kubemux/internal/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// Lifecycle serves one resource type.
type Lifecycle struct {
	Shared *settings.Shared
	Family settings.Family
	Advice explain.Advice
}

// Engine returns the family's engine, or settings.ErrUnknown.
func (l Lifecycle) Engine() (*engine.Engine, error) { return l.Shared.Engine(l.Family) }

// Report adds an error to the diagnostics, and reports whether they now hold any.
func (l Lifecycle) Report(diagnostics *diag.Diagnostics, err error) bool {
	if err != nil {
		problem := explain.Error(err, l.Advice)
		diagnostics.AddError(problem.Summary, problem.Detail)
	}
	return diagnostics.HasError()
}

// IsUnknown reports whether an error only says that the provider block is not known yet.
func IsUnknown(err error) bool { return errors.Is(err, settings.ErrUnknown) }

// Body is the object that a config or a state describes.
type Body struct {
	// Ref is the identity as written, with no scope resolved.
	Ref object.Ref
	// Digest is the same for a body and for its stub.
	Digest body.Digest
	Large  bool
	// Load parses the body, which is put off until it is needed. It may fail with packing.ErrNoBody.
	Load func() (object.Object, error)
	// Ignore lists the fields whose live values are not drift.
	Ignore object.Patterns
	// Describe words changes for the plan. It is nil for a body of which nothing may be shown.
	Describe func([]drift.Change) []string
}

func (b Body) describe(changes []drift.Change) []string {
	if b.Describe == nil {
		return nil
	}
	return b.Describe(changes)
}

// DefaultTimeout bounds a create, update or delete whose timeouts block sets nothing else.
const DefaultTimeout = 10 * time.Minute

// Deadline bounds a context by a duration from a timeouts block.
func Deadline(ctx context.Context, configured types.String, otherwise time.Duration) (context.Context, context.CancelFunc) {
	if duration, err := time.ParseDuration(configured.ValueString()); err == nil {
		otherwise = duration
	}
	return context.WithTimeout(ctx, otherwise)
}

// SameModel reports whether two structs of framework values are equal.
func SameModel[Model any](a, b Model) bool { return sameFields(reflect.ValueOf(a), reflect.ValueOf(b)) }

func sameFields(a, b reflect.Value) bool {
	if first, isValue := reflect.TypeAssert[attr.Value](a); isValue {
		second, _ := reflect.TypeAssert[attr.Value](b)
		return first.Equal(second)
	}
	for i := range a.NumField() {
		if !sameFields(a.Field(i), b.Field(i)) {
			return false
		}
	}
	return true
}

// Known reports whether no part of the values is unknown.
func Known(ctx context.Context, values ...attr.Value) bool {
	return !slices.ContainsFunc(values, func(value attr.Value) bool {
		raw, err := value.ToTerraformValue(ctx)
		return err != nil || !raw.IsFullyKnown()
	})
}

// Strings returns the known elements of a list of strings.
func Strings(list types.List) []string {
	var all []string
	for _, element := range list.Elements() {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			all = append(all, text.ValueString())
		}
	}
	return all
}

// StringMap returns the known elements of a map of strings.
func StringMap(values types.Map) map[string]string {
	all := map[string]string{}
	for key, element := range values.Elements() {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			all[key] = text.ValueString()
		}
	}
	return all
}

// StringOrNull returns null for an empty string.
func StringOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}
