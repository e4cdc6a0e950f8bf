package chart

import (
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestValuesAreMergedAsHelmMergesThem(t *testing.T) {
	cases := map[string]struct {
		values Values
		wanted string
	}{
		"later files win":     {Values{Files: []string{"a: {b: 1, c: [1]}", "", "# Empty.", "null", "a: {c: [2]}"}}, `{"a":{"b":1,"c":[2]}}`},
		"as Windows saves it": {Values{Files: []string{"\ufeff---\r\na: |\r\n  text\r\n...\r\n"}}, `{"a":"text\n"}`},
		"settings win":        {Values{Files: []string{"a: {b: 1}"}, Settings: []Setting{{Name: "a.b", Value: "true"}}}, `{"a":{"b":true}}`},
		"as a string":         {Values{Settings: []Setting{{Name: "a[0]", Value: "1", Type: AsString}}}, `{"a":["1"]}`},
		"as a literal":        {Values{Settings: []Setting{{Name: "a.b", Value: `{"c": 1}`, Type: AsLiteral}}}, `{"a.b":{"c":1}}`},
	}
	for name, each := range cases {
		merged, err := each.values.merged()
		if found := string(object.JSON(merged)); err != nil || found != each.wanted {
			t.Errorf("%s: the values are %s, with the error %v", name, found, err)
		}
	}
}

func TestValuesThatCannotBeReadNameTheCauseAndNoSecret(t *testing.T) {
	for wanted, values := range map[string]Values{
		"values[1]: line 2":                  {Files: []string{"", "a: otter\n\tb: c"}},
		"line 3: a second YAML document":     {Files: []string{"a: otter\n---\nb: c"}},
		"the value of a cannot be set. It":   {Settings: []Setting{{Name: "a", Value: "x,otter", Secrecy: Sensitive}}},
		"the value of a.b cannot be set: un": {Files: []string{"a: text"}, Settings: []Setting{{Name: "a.b", Value: "x"}}},
	} {
		_, err := values.merged()
		if err == nil || !strings.Contains(err.Error(), wanted) || strings.Contains(err.Error(), "otter") {
			t.Errorf("the error is %v, and should hold %q", err, wanted)
		}
	}
}
