package tfvalue

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Attributes is a resource's value on the wire, with each attribute left encoded. It is nil for a null.
type Attributes map[string][]byte

// SplitAttributes cuts a resource's MessagePack into its attributes, without copying them.
func SplitAttributes(data []byte) (Attributes, error) {
	if len(data) == 0 || msgpcode.IsExt(data[0]) {
		return nil, nil
	}
	reader := bytes.NewReader(data)
	decoder := msgpack.NewDecoder(reader)
	count, err := decoder.DecodeMapLen()
	if err != nil || count < 0 {
		return nil, err
	}
	attributes := Attributes{}
	for range count {
		name, err := decoder.DecodeString()
		start := len(data) - reader.Len()
		if err == nil {
			err = decoder.Skip()
		}
		if err != nil {
			return nil, err
		}
		attributes[name] = data[start : len(data)-reader.Len()]
	}
	return attributes, nil
}

// Join is the reverse of SplitAttributes.
func (a Attributes) Join() []byte {
	w := newWriter()
	_ = w.EncodeMapLen(len(a))
	for _, name := range slices.Sorted(maps.Keys(a)) {
		_ = w.EncodeString(name)
		w.out.Write(a[name])
	}
	return w.out.Bytes()
}

// Get decodes an attribute whose type is dynamic, or else string.
func (a Attributes) Get(name string, dynamic bool) (Value, error) {
	if len(a[name]) == 0 {
		return Value{}, nil
	}
	t := wireType{"string"}
	if dynamic {
		t = wireType{"dynamic"}
	}
	v, err := decode(msgpack.NewDecoder(bytes.NewReader(a[name])), t)
	if err != nil {
		return Value{}, fmt.Errorf("cannot decode %s: %w", name, err)
	}
	return v, nil
}

// Strings decodes a list of strings. It returns nil for any other value.
func (a Attributes) Strings(name string) []*string {
	var texts []*string
	if msgpack.Unmarshal(a[name], &texts) != nil {
		return nil
	}
	return texts
}

// Set encodes an attribute whose type is dynamic, or else string.
func (a Attributes) Set(name string, dynamic bool, v Value) {
	w := newWriter()
	if dynamic && (v.Kind > Unknown || v.Text != "") {
		_ = w.EncodeArrayLen(2)
		_ = w.EncodeBytes(v.appendType(nil))
	}
	w.value(v)
	a[name] = w.out.Bytes()
}

// writer encodes into memory, which cannot fail.
type writer struct {
	*msgpack.Encoder
	out *bytes.Buffer
}

func newWriter() writer {
	out := &bytes.Buffer{}
	return writer{msgpack.NewEncoder(out), out}
}

func (w writer) value(v Value) {
	switch v.Kind {
	case Null:
		_ = w.EncodeNil()
	case Unknown:
		w.out.Write([]byte{msgpcode.FixExt1, 0, 0})
	case Bool:
		_ = w.EncodeBool(v.Text == "true")
	case String, Number:
		if whole, err := strconv.ParseInt(v.Text, 10, 64); v.Kind == Number && err == nil {
			_ = w.EncodeInt(whole)
		} else {
			// A number in decimal loses no precision.
			_ = w.EncodeString(v.Text)
		}
	case Object, Map:
		_ = w.EncodeMapLen(len(v.Fields))
		for _, key := range slices.Sorted(maps.Keys(v.Fields)) {
			_ = w.EncodeString(key)
			w.value(v.Fields[key])
		}
	case Tuple, List, Set:
		_ = w.EncodeArrayLen(len(v.Items))
		for _, item := range v.Items {
			w.value(item)
		}
	}
}

func decode(decoder *msgpack.Decoder, t wireType) (Value, error) {
	code, err := decoder.PeekCode()
	switch kind := t.kind(); {
	case err != nil:
		return Value{}, err
	case code == msgpcode.Nil:
		return Value{Text: t.text()}, decoder.Skip()
	case msgpcode.IsExt(code):
		return Value{Kind: Unknown, Text: t.text()}, decoder.Skip()
	case kind == Null:
		return decodeDynamic(decoder)
	case kind == String:
		text, err := decoder.DecodeString()
		return Text(text), err
	case kind == Number || kind == Bool:
		scalar, err := decoder.DecodeInterfaceLoose()
		if number, isFloat := scalar.(float64); isFloat {
			return FromFree(number), err
		}
		return Value{Kind: kind, Text: fmt.Sprint(scalar)}, err
	}
	return decodeCollection(decoder, t)
}

func decodeDynamic(decoder *msgpack.Decoder) (Value, error) {
	if count, err := decoder.DecodeArrayLen(); err != nil || count != 2 {
		return Value{}, errMalformed
	}
	data, err := decoder.DecodeBytes()
	if err != nil {
		return Value{}, err
	}
	t, err := parseType(data)
	if err != nil {
		return Value{}, err
	}
	return decode(decoder, t)
}

func decodeCollection(decoder *msgpack.Decoder, t wireType) (Value, error) {
	length := decoder.DecodeArrayLen
	if t.kind() < Tuple {
		length = decoder.DecodeMapLen
	}
	count, err := length()
	if err != nil {
		return Value{}, err
	}
	v := t.collection(count)
	for i := 0; i < count && err == nil; i++ {
		var element Value
		if v.HasItems() {
			element, err = decode(decoder, t.item(i))
			v.Items = append(v.Items, element)
			continue
		}
		var key string
		if key, err = decoder.DecodeString(); err == nil {
			v.Fields[key], err = decode(decoder, t.field(key))
		}
	}
	return v, err
}
