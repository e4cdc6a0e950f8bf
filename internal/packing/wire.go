package packing

import (
	"bytes"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// translator rewrites the values of one request. It keeps the first error, so that the
// steps of an RPC read in a line.
type translator struct {
	*Exchange
	err error
}

func (t *translator) check(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) split(value *tfprotov6.DynamicValue) tfvalue.Attributes {
	if value == nil {
		return nil
	}
	attributes, err := tfvalue.SplitAttributes(value.MsgPack)
	t.check(err)
	return attributes
}

// SameState reports whether two values of a resource have the same attributes, in any order.
func SameState(a, b *tfprotov6.DynamicValue) bool {
	if a != nil && b != nil && bytes.Equal(a.MsgPack, b.MsgPack) {
		return true
	}
	// A value that cannot be read is reported where it is translated.
	var unreported translator
	return maps.EqualFunc(unreported.split(a), unreported.split(b), bytes.Equal)
}

func (t *translator) get(attributes tfvalue.Attributes, name string) tfvalue.Value {
	value, err := attributes.Get(name, slices.Contains(t.layout.Dynamic, name))
	t.check(err)
	return value
}

// rewrite passes the dynamic attributes and the packed one through two
// functions. It returns the new value, and the packed attribute between the two steps.
func (t *translator) rewrite(value *tfprotov6.DynamicValue, first, second func(name string, v tfvalue.Value) tfvalue.Value) (*tfprotov6.DynamicValue, tfvalue.Value) {
	attributes := t.split(value)
	if attributes == nil {
		return value, tfvalue.Value{}
	}
	var packed tfvalue.Value
	changed := false
	for name := range attributes {
		dynamic := slices.Contains(t.layout.Dynamic, name)
		if !dynamic && name != t.layout.Attribute {
			continue
		}
		between := first(name, t.get(attributes, name))
		if name == t.layout.Attribute {
			packed = between
		}
		before := attributes[name]
		attributes.Set(name, dynamic, second(name, between))
		changed = changed || !bytes.Equal(before, attributes[name])
	}
	if !changed {
		return value, packed
	}
	return &tfprotov6.DynamicValue{MsgPack: attributes.Join()}, packed
}

// inbound prepares a value for the framework, with the packed attribute passed through store.
// It also returns what store returned.
func (t *translator) inbound(value *tfprotov6.DynamicValue, store func(tfvalue.Value) tfvalue.Value) (*tfprotov6.DynamicValue, tfvalue.Value) {
	return t.rewrite(value, t.onPacked(store), t.toHandle)
}

// outbound is the reverse of inbound. It also returns what store was given.
func (t *translator) outbound(value *tfprotov6.DynamicValue, store func(tfvalue.Value) tfvalue.Value) (*tfprotov6.DynamicValue, tfvalue.Value) {
	return t.rewrite(value, t.fromHandle, t.onPacked(store))
}

func (t *translator) onPacked(store func(tfvalue.Value) tfvalue.Value) func(string, tfvalue.Value) tfvalue.Value {
	return func(name string, v tfvalue.Value) tfvalue.Value {
		if store == nil || name != t.layout.Attribute {
			return v
		}
		return store(v)
	}
}

func (t *translator) toHandle(name string, v tfvalue.Value) tfvalue.Value {
	if !v.IsKnownNonNull() || !slices.Contains(t.layout.Dynamic, name) {
		return v
	}
	return tfvalue.Text(t.Handle(v))
}

func (t *translator) fromHandle(name string, v tfvalue.Value) tfvalue.Value {
	if v.Kind != tfvalue.String || !slices.Contains(t.layout.Dynamic, name) {
		return v
	}
	return t.Value(v.Text)
}
