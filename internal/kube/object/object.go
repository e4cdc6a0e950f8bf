// Package object holds Kubernetes objects as free-form JSON, with the references,
// paths and digests that name them.
package object

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Object is a Kubernetes object. Its values are nil, bool, int64, float64, string,
// []any and map[string]any.
type Object map[string]any

// FromJSON decodes an object, keeping whole numbers as int64.
func FromJSON(data []byte) (Object, error) {
	var fields map[string]any
	if err := kjson.Unmarshal(data, &fields); err != nil {
		return nil, fmt.Errorf("not a JSON object: %w", err)
	}
	return fields, nil
}

// JSON encodes a free-form value with sorted keys, so equal values give equal bytes.
func JSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		// The parsers refuse NaN and infinity, the only values that cannot be encoded.
		panic(err)
	}
	return data
}

// Ref returns the identity that the object states.
func (o Object) Ref() Ref {
	return Ref{
		APIVersion: o.String("apiVersion"),
		Kind:       o.String("kind"),
		Namespace:  o.String("metadata", "namespace"),
		Name:       o.String("metadata", "name"),
	}
}

// UID returns metadata.uid.
func (o Object) UID() string { return o.String("metadata", "uid") }

// ResourceVersion returns metadata.resourceVersion.
func (o Object) ResourceVersion() string { return o.String("metadata", "resourceVersion") }

// Terminating reports whether the object's deletion has begun.
func (o Object) Terminating() bool { return o.String("metadata", "deletionTimestamp") != "" }

// Field returns the value under a chain of keys, or nil.
func (o Object) Field(keys ...string) any {
	var value any = map[string]any(o)
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// String returns the string under a chain of keys, or "".
func (o Object) String(keys ...string) string {
	value, _ := o.Field(keys...).(string)
	return value
}

// Int returns the integer under a chain of keys, or 0.
func (o Object) Int(keys ...string) int64 {
	value, _ := o.Field(keys...).(int64)
	return value
}

// Map returns the mapping under a chain of keys, or nil. It is not a copy.
func (o Object) Map(keys ...string) Object {
	value, _ := o.Field(keys...).(map[string]any)
	return value
}

// List returns the list under a chain of keys, or nil. It is not a copy.
func (o Object) List(keys ...string) []any {
	value, _ := o.Field(keys...).([]any)
	return value
}

// Maps returns the mappings in the list under a chain of keys.
func (o Object) Maps(keys ...string) []Object {
	var all []Object
	for _, item := range o.List(keys...) {
		if fields, ok := item.(map[string]any); ok {
			all = append(all, fields)
		}
	}
	return all
}

// Set stores a value under a chain of keys, making the mappings on the way.
func (o Object) Set(value any, keys ...string) {
	fields := map[string]any(o)
	for _, key := range keys[:len(keys)-1] {
		next, ok := fields[key].(map[string]any)
		if !ok || next == nil {
			next = map[string]any{}
			fields[key] = next
		}
		fields = next
	}
	if nested, ok := value.(Object); ok {
		value = map[string]any(nested)
	}
	fields[keys[len(keys)-1]] = value
}

// Remove deletes the value under a chain of keys.
func (o Object) Remove(keys ...string) {
	delete(o.Map(keys[:len(keys)-1]...), keys[len(keys)-1])
}

// Copy returns a deep copy.
func (o Object) Copy() Object {
	if o == nil {
		return nil
	}
	fields, _ := CopyValue(map[string]any(o)).(map[string]any)
	return fields
}

// CopyValue returns a deep copy of a free-form value.
func CopyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[key] = CopyValue(item)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = CopyValue(item)
		}
		return items
	}
	return value
}

// WithoutNulls returns a deep copy of a free-form value that lacks the null entries of its mappings.
func WithoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			if item != nil {
				fields[key] = WithoutNulls(item)
			}
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = WithoutNulls(item)
		}
		return items
	}
	return value
}

// Text returns a string as it is, and any other value as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(JSON(value))
}

// CheckIdentity refuses an object that does not say what it is and what it is called.
func (o Object) CheckIdentity() error {
	for _, keys := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		name := strings.Join(keys, ".")
		value := o.Field(keys...)
		if _, isText := value.(string); value != nil && !isText {
			return fmt.Errorf("%s is not a string. Put it in quotes", name)
		}
		if o.String(keys...) == "" && name != "metadata.namespace" {
			return fmt.Errorf("the object has no %s. Add it", name)
		}
	}
	return nil
}

// Number returns a whole number as int64, as a JSON round trip does.
func Number(number float64) any {
	if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
		return int64(number)
	}
	return number
}

// Outline returns the smallest object with an identity.
func Outline(ref Ref) Object {
	outline := Object{"apiVersion": ref.APIVersion, "kind": ref.Kind}
	outline.Set(ref.Name, "metadata", "name")
	if ref.Namespace != "" {
		outline.Set(ref.Namespace, "metadata", "namespace")
	}
	return outline
}

// Equal reports whether two free-form values are the same.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Object:
		other, isObject := b.(Object)
		return isObject && maps.EqualFunc(a, other, Equal)
	case map[string]any:
		other, isMap := b.(map[string]any)
		return isMap && maps.EqualFunc(a, other, Equal)
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(a, other, Equal)
	}
	return a == b
}

// IsEmpty reports whether a value is {} or [].
func IsEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	return isMap && len(fields) == 0 || isList && len(items) == 0
}
