package builtin

import (
	"reflect"
	"strings"
)

// Field is a field of an API struct, under its JSON name.
type Field struct {
	Name string
	Type reflect.Type
	// Owner is the struct that declares the field. It differs from the one asked about
	// for the fields of inline structs.
	Owner reflect.Type
	Tag   reflect.StructTag
}

// Fields returns the fields that an API struct has in JSON, with inline structs flattened.
func Fields(t reflect.Type) []Field {
	var fields []Field
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous:
			fields = append(fields, Fields(field.Type)...)
		case name != "" && name != "-":
			fields = append(fields, Field{Name: name, Type: field.Type, Owner: t, Tag: field.Tag})
		}
	}
	return fields
}
