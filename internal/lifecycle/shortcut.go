package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

type readingKey struct{}

// Unchanged reports whether the object is as the last refresh saw it. If it is not,
// a Refresh with the returned context goes on from what was read.
func (l Lifecycle) Unchanged(ctx context.Context, record *Record, b Body) (context.Context, bool) {
	eng, err := l.Engine()
	if err != nil || record.Origin != "" || !record.current(b) {
		return ctx, false
	}
	seen := read(ctx, eng, record, b)
	if seen.err != nil || seen.live == nil || !seen.unchanged {
		return context.WithValue(ctx, readingKey{}, seen), false
	}
	l.Shared.MarkRefreshed(seen.live.UID())
	return ctx, true
}

// Settled reports whether the record gives a plan no reason to apply a stored body again.
func Settled(ctx context.Context) bool {
	r := Load(packing.From(ctx))
	return r.UID != "" && r.Origin == "" && len(r.Drifted) == 0 && !r.Pending && !r.Unchecked && !r.StateOnly
}

// StoredString returns a string attribute of a state.
func StoredString(state tfvalue.Attributes, name string) types.String {
	if value, err := state.Get(name, false); err == nil && value.Kind == tfvalue.String {
		return types.StringValue(value.Text)
	}
	return types.StringNull()
}

// StoredStrings returns an attribute of a state that is a list of strings.
func StoredStrings(state tfvalue.Attributes, name string) types.List {
	texts := state.Strings(name)
	if texts == nil {
		return types.ListNull(types.StringType)
	}
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = types.StringPointerValue(text)
	}
	return types.ListValueMust(types.StringType, elements)
}
