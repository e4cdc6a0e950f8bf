package track

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// liveWith returns a pod template with one addition, which a manager owns.
func liveWith(t *testing.T, manager, operation, addition, claim string) (body, live object.Object) {
	t.Helper()
	const template = `{"apiVersion":"v1","kind":"PodTemplate","metadata":{"managedFields":[%s]},` +
		`"template":{"spec":{"containers":[],"hostname":"a","tolerations":[{"key":"a"}]%s}}}`
	entry := fmt.Sprintf(`{"manager":%q,"operation":%q,"fieldsV1":{"f:template":{"f:spec":{%s}}}}`, manager, operation, claim)
	body, bodyErr := object.FromJSON(fmt.Appendf(nil, template, "", ""))
	live, liveErr := object.FromJSON(fmt.Appendf(nil, template, entry, ","+addition))
	if err := errors.Join(bodyErr, liveErr); err != nil {
		t.Fatal(err)
	}
	return body, live
}

func TestWhatTheFirstComparisonAccepts(t *testing.T) {
	const (
		key, ofKey               = `"hostPID":true`, `"f:hostPID":{},"f:hostname":{}`
		toleration, ofToleration = `"tolerations":[{"key":"a"},{"key":"b"}]`, `"f:tolerations":{}`
	)
	for name, each := range map[string]struct {
		state                               State
		manager, operation, addition, claim string
		untouched, isDrift                  bool
	}{
		"a person's key at a switch":           {Foreign, "kubectl-edit", "Update", key, ofKey, false, false},
		"a stranger's key at an upgrade":       {Earlier, "stranger", "Update", key, ofKey, false, false},
		"our own key, after a killed update":   {Foreign, "ours", "Apply", key, ofKey, false, true},
		"our own key, after a move":            {Unwritten, "ours", "Apply", key, ofKey, false, false},
		"a longer list at a switch":            {Foreign, "kubectl-edit", "Update", toleration, ofToleration, false, true},
		"one that the last provider has seen":  {Foreign, "ours", "Apply", toleration, ofToleration, true, false},
		"one that a controller has lengthened": {Foreign, "eks", "Update", toleration, ofToleration, false, false},
		"one that was drift before an upgrade": {Earlier, "kubectl-edit", "Update", toleration, ofToleration, false, true},
	} {
		body, live := liveWith(t, each.manager, each.operation, each.addition, each.claim)
		b := Body{Method: engine.Method{ServerSide: true, Manager: "ours"}}
		eng := engine.New(nil, nil, nil)
		record := Open(Stored{Version: recordVersion, State: each.state, UID: "a"})
		all := b.pair(eng, body, body, live).Drift()
		record.takeStock(eng, b, body, live, all, Judge{Untouched: func(_, _ object.Object) bool { return each.untouched }})
		if got := len(record.differences(all)) > 0; got != each.isDrift || len(all) != 1 || record.State() != Unverified {
			t.Errorf("%s: drift is %v, of %d changes, in the state %q", name, got, len(all), record.State())
		}
	}
}

func TestOnlyAValueThatMeansSomethingCountsAsDropped(t *testing.T) {
	const (
		pod    = `"apiVersion":"v1","kind":"Pod"`
		custom = `"apiVersion":"example.com/v1","kind":"Thing"`
		crd    = `"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition"`
	)
	for text, want := range map[string]bool{
		pod + `,"spec":{"hostUsers":false}`: true, pod + `,"spec":{"hostPID":false}`: false, pod + `,"spec":{"hostname":"a"}`: true,
		custom + `,"spec":{"on":false}`: true, custom + `,"spec":{"list":[]}`: false, crd + `,"spec":{"x":{"nullable":false}}`: false,
	} {
		body, _ := object.FromJSON([]byte("{" + text + "}"))
		changes := fields.Pair(body, body, object.Outline(body.Ref()), fields.Rules{}).Drift()
		if got := len(dropped(body.Ref(), changes)) > 0; got != want {
			t.Errorf("%s counts as dropped: %v", text, got)
		}
	}
}

func TestAMaskFollowsItsItemUntilTheMasksChange(t *testing.T) {
	body := func(mask string, items ...any) Body {
		o := object.Object{"args": items}
		return Body{Digest: object.Sum(object.JSON(o)), Mask: fields.Mask{Sensitive: object.NewPatterns(mask)}, Load: func() (object.Object, error) { return o, nil }}
	}
	var record Record
	if got := record.MovedBy(body("args.1", "a", "secret"), body("args.1", "secret")); !slices.Equal(got, object.Patterns{"args.0"}) {
		t.Errorf("the mask has moved to %q", got)
	}
	if got := record.MovedBy(body("args.1", "a", "secret"), body("args.0", "secret")); got != nil {
		t.Errorf("a corrected mask still has %q", got)
	}
}
