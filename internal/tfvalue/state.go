package tfvalue

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// State returns a known value as a state file holds a dynamic attribute.
func (v Value) State() []byte {
	if v.Kind == Null {
		return []byte("null")
	}
	return append(v.appendType(append(v.appendJSON([]byte(`{"value":`)), `,"type":`...)), '}')
}

// Compact is State without the type, where the value implies it, as it does after yamldecode.
// Digests are taken of this form, so it must never change.
func (v Value) Compact() []byte {
	if v.Any(func(part Value) bool {
		return part.Kind == Map || part.Kind == List || part.Kind == Set || part.Kind == Null && part.Text != ""
	}) {
		return v.State()
	}
	return append(v.appendJSON([]byte(`{"value":`)), '}')
}

func (v Value) appendJSON(out []byte) []byte {
	switch {
	case v.Kind == String:
		return appendString(out, v.Text)
	case v.Kind == Number || v.Kind == Bool:
		return append(out, v.Text...)
	case v.HasFields():
		return v.appendFields(out, Value.appendJSON)
	case v.HasItems():
		return v.appendItems(out, Value.appendJSON)
	}
	return append(out, "null"...)
}

// FromState reads what State or Compact wrote.
func FromState(data []byte) (Value, error) {
	if len(data) == 0 {
		return Value{}, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var wrapper map[string]any
	if err := decoder.Decode(&wrapper); err != nil {
		return Value{}, err
	}
	return fromJSON(wrapper["value"], wireType{wrapper["type"]}), nil
}

// fromJSON takes from the type only what the value cannot show.
func fromJSON(value any, t wireType) Value {
	switch value := value.(type) {
	case string:
		return Text(value)
	case bool:
		return Value{Kind: Bool, Text: strconv.FormatBool(value)}
	case json.Number:
		return Value{Kind: Number, Text: value.String()}
	case map[string]any:
		if t.tree == "dynamic" {
			return fromJSON(value["value"], wireType{value["type"]})
		}
		v := Value{Kind: Object, Fields: make(map[string]Value, len(value))}
		if t.kind() == Map {
			v = t.collection(len(value))
		}
		for key, field := range value {
			v.Fields[key] = fromJSON(field, t.field(key))
		}
		return v
	case []any:
		v := Value{Kind: Tuple}
		if t.kind() > Tuple {
			v = t.collection(len(value))
		}
		for i, item := range value {
			v.Items = append(v.Items, fromJSON(item, t.item(i)))
		}
		return v
	}
	return Value{Text: t.text()}
}
