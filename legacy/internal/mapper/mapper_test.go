package mapper

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var podTemplate = Bind(Fields{One("template", Fields{One("spec", Fields{
	Attr("hostname"), Attr("host_pid"), Attr("host_users"), Attr("node_selector"), Attr("scheduler_name", Computed),
	Attr("active_deadline_seconds", OmitsZero), Many("toleration", Attrs("key")), Many("container", Attrs("name")),
})})}, reflect.TypeFor[corev1.PodTemplate]())

func inSpec(values Values) Values {
	return Values{"template": []any{Values{"spec": []any{values}}}}
}

func TestAZeroIsSentOnlyWhereTheAPITellsItFromUnset(t *testing.T) {
	sent := podTemplate.Expand(inSpec(Values{"hostname": "", "host_pid": false, "host_users": false, "active_deadline_seconds": 0}))
	if got := object.Text(sent.Field("template", "spec")); got != `{"hostUsers":false}` {
		t.Errorf("got %s", got)
	}
}

func TestWhoseAdditionsAreRead(t *testing.T) {
	prior := inSpec(Values{"container": []any{Values{"name": "a"}}, "toleration": []any{Values{"key": "a"}}, "node_selector": Values{"a": "a"}})
	const (
		added = `{"hostname":"added","nodeSelector":{"a":"a","b":"added"},"tolerations":[{"key":"a"},{"key":"added"}],"containers":[{"name":"a"},{"name":"added"}]}`
		claim = `{"f:hostname":{},"f:nodeSelector":{},"f:tolerations":{},"f:containers":{"k:{\"name\":\"added\"}":{".":{},"f:name":{}}}}`
	)
	// What we wrote whole may have come from admission.
	for manager, want := range map[string]int{"kubectl-edit": 4, "stranger": 4, "helm": 4, "HashiCorp": 2, "eks": 0, "listed": 0} {
		live, err := object.FromJSON(fmt.Appendf(nil, `{"apiVersion":"v1","kind":"PodTemplate","template":{"spec":%s},
			"metadata":{"managedFields":[{"manager":%q,"operation":"Update","fieldsV1":{"f:template":{"f:spec":%s}}}]}}`, added, manager, claim))
		if err != nil {
			t.Fatal(err)
		}
		podTemplate.HideAdditions(live, prior, fields.Managers{Own: []string{"HashiCorp"}, Controllers: []string{"listed"}})
		if read := object.Text(podTemplate.Flatten(live, prior)); strings.Count(read, "added") != want {
			t.Errorf("of %s, not %d additions are read: %s", manager, want, read)
		}
	}
}

func TestAComputedFieldIsRemovedOnlyIfTheConfigHadSetIt(t *testing.T) {
	mapping := Bind(Fields{Attr("scheduler_name", Computed), Attr("node_name", Computed)}, reflect.TypeFor[corev1.PodSpec]())
	with := func(value cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"scheduler_name": value, "node_name": cty.NullVal(cty.String)})
	}
	stored, unset := with(cty.StringVal("mine")), with(cty.NullVal(cty.String))
	if _, removals := mapping.PlanRemovals(stored, stored, unset, mapping.Configured(unset)); len(removals) > 0 {
		t.Errorf("what the server filled in is removed: %v", removals)
	}
	planned, removals := mapping.PlanRemovals(stored, stored, unset, mapping.Configured(stored))
	if len(removals) != 1 || planned.GetAttr("scheduler_name").IsKnown() {
		t.Errorf("the removals are %v, and the plan is %#v", removals, planned)
	}
}
