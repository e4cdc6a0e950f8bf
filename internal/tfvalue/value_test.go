package tfvalue

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// cty is what Terraform itself encodes with.
var sample = cty.ObjectVal(map[string]cty.Value{
	"text": cty.StringVal("a \"<é>\"\n"), "truth": cty.True, "whole": cty.NumberIntVal(-9007199254740993),
	"half": cty.NumberFloatVal(0.5), "tenth": cty.MustParseNumberVal("0.1"), "huge": cty.MustParseNumberVal("1e30"),
	"bare": cty.NullVal(cty.DynamicPseudoType), "typed": cty.NullVal(cty.List(cty.String)),
	"tuple": cty.TupleVal([]cty.Value{cty.Zero, cty.EmptyObjectVal, cty.EmptyTupleVal}),
	"list":  cty.ListVal([]cty.Value{cty.MapVal(map[string]cty.Value{"a": cty.StringVal("b")}), cty.MapValEmpty(cty.String)}),
	"set":   cty.SetVal([]cty.Value{cty.StringVal("a")}),
})

var resourceType = cty.Object(map[string]cty.Type{"value": cty.DynamicPseudoType})

func fromWire(t *testing.T, value cty.Value) Value {
	t.Helper()
	data, _ := msgpack.Marshal(cty.ObjectVal(map[string]cty.Value{"value": value}), resourceType)
	attributes, err := SplitAttributes(data)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := attributes.Get("value", true)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestValuesSurviveTheWire(t *testing.T) {
	want := cty.TupleVal([]cty.Value{sample, cty.DynamicVal, cty.MapVal(map[string]cty.Value{"a": cty.UnknownVal(cty.String)})})
	attributes := Attributes{}
	attributes.Set("value", true, fromWire(t, want))
	if got, err := msgpack.Unmarshal(attributes.Join(), resourceType); err != nil || !got.GetAttr("value").RawEquals(want) {
		t.Errorf("got %#v and %v", got, err)
	}
}

func TestValuesSurviveTheStateFile(t *testing.T) {
	value := fromWire(t, sample)
	if got, err := ctyjson.Unmarshal(value.State(), cty.DynamicPseudoType); err != nil || !got.RawEquals(sample) {
		t.Errorf("got %#v and %v", got, err)
	}
	theirs, _ := ctyjson.Marshal(sample, cty.DynamicPseudoType)
	if got, err := FromState(theirs); err != nil || !got.Equal(value) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestTheDigestedFormNeverChanges(t *testing.T) {
	for want, value := range map[string]cty.Value{
		`{"value":{"a":[1,"\u003c",null],"b":0.5}}`: cty.ObjectVal(map[string]cty.Value{
			"b": cty.NumberFloatVal(0.5), "a": cty.TupleVal([]cty.Value{cty.NumberIntVal(1), cty.StringVal("<"), cty.NullVal(cty.DynamicPseudoType)}),
		}),
		`{"value":[],"type":["list","string"]}`: cty.ListValEmpty(cty.String),
	} {
		if got := string(fromWire(t, value).Compact()); got != want {
			t.Errorf("got %s, not %s", got, want)
		}
	}
}
