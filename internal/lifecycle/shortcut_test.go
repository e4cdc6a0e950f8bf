package lifecycle_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// situation is something that happens to the resource x after its apply.
type situation struct {
	name    string
	happens func(w *workspace, address string)
	// argument adds one to the config.
	argument bool
	action   providertest.Action
}

var situations = []situation{
	{name: "at rest", happens: func(*workspace, string) {}, action: providertest.Keep},
	{name: "foreign field", happens: edit(`{"data":{"foreign":"by hand"}}`), action: providertest.Keep},
	{name: "drifted", happens: edit(`{"data":{"key":"by hand"}}`), action: providertest.Update},
	{name: "drift in state", happens: driftIntoState, action: providertest.Update},
	{name: "pending", happens: func(w *workspace, address string) { setInRecord(w, address, "pending", true) }, action: providertest.Update},
	{name: "changed argument", happens: func(*workspace, string) {}, argument: true, action: providertest.Update},
	{name: "gone", happens: func(w *workspace, _ string) { w.Delete(theConfigMap) }, action: providertest.Create},
}

func edit(patch string) func(*workspace, string) {
	return func(w *workspace, _ string) { w.Edit(theConfigMap, patch) }
}

// driftIntoState leaves an object that has drifted, and has not changed since the last refresh.
func driftIntoState(w *workspace, _ string) {
	w.Edit(theConfigMap, `{"data":{"key":"by hand"}}`)
	w.Refresh()
}

// setInRecord changes a field of the record, whose names are part of the state format.
func setInRecord(w *workspace, address, name string, value any) {
	var private object.Object
	w.Check(json.Unmarshal(w.Private(address), &private))
	record := private.Map("kubemux", "record")
	same(w, "whether private state has a record", record != nil, true)
	record[name] = value
	w.SetPrivate(address, kubetest.Must(json.Marshal(private))(w.T))
}

// inOrder returns JSON with its keys sorted.
func inOrder(w *workspace, data []byte) string {
	var value any
	w.Check(json.Unmarshal(data, &value))
	return string(kubetest.Must(json.Marshal(value))(w.T))
}

// inEachSituation applies two resources that differ only in their objects' names, and lets something happen to x.
// The config then plans x after the other, which is at rest. The test also gets the block of x alone.
func inEachSituation(t *testing.T, test func(w *workspace, f family, s situation, block string)) {
	t.Parallel()
	for _, s := range situations {
		t.Run(s.name, func(t *testing.T) {
			providertest.Each(t, []family{providertest.ClientSide, providertest.Manifest}, func(w *workspace, f family) {
				rest := f.Resource("rest", configMap("rest", "{key: one}"))
				body := configMap("x", "{key: one}")
				w.Config(rest, f.Resource("x", body)).Apply()
				s.happens(w, f.Address("x"))
				argument := ""
				if s.argument {
					argument = `timeouts { update = "3m" }`
				}
				w.Config(rest, f.Resource("x", body, argument, "depends_on = ["+f.Address("rest")+"]"))
				test(w, f, s, f.Resource("x", body, argument))
			})
		})
	}
}

// A read takes the full path if the record does not know the object's resourceVersion.
func TestTheShortcutReadsAsTheFullPathDoes(t *testing.T) {
	inEachSituation(t, func(w *workspace, f family, s situation, _ string) {
		x := f.Address("x")
		full := w.Fork()
		setInRecord(full, x, "seen", "")
		same(w, "the warnings", w.Refresh().Warnings, full.Refresh().Warnings)
		same(w, "what is in state", fmt.Sprint(w.Addresses()), fmt.Sprint(full.Addresses()))
		if s.action == providertest.Create {
			same(w, "the number of resources in state", len(w.Addresses()), 1)
			return
		}
		same(w, "the state", w.State(x), full.State(x))
		same(w, "the private state", inOrder(w, w.Private(x)), inOrder(w, full.Private(x)))
	})
}

// The first plan of a process takes the full path. The shortcut repeats its answer for the same arguments.
func TestTheShortcutPlansAsTheFullPathDoes(t *testing.T) {
	inEachSituation(t, func(w *workspace, f family, s situation, block string) {
		x := f.Address("x")
		alone := w.Fork()
		alone.Forget(f.Address("rest"))
		wanted := alone.Config(block).Plan()
		found := w.Plan()

		same(w, "the action", found.Changes[x].Action, s.action)
		same(w, "the text", found.Text(), wanted.Text())
		same(w, "whether the planned states are equal", found.Changes[x].Planned.RawEquals(wanted.Changes[x].Planned), true)
		same(w, "the private state", inOrder(w, found.Changes[x].Private), inOrder(w, wanted.Changes[x].Private))
		same(w, "the identity", string(found.Changes[x].Identity), string(wanted.Changes[x].Identity))
	})
}

func TestAValidResourceVouchesForNoOther(t *testing.T) {
	w := providertest.New(t)
	f := providertest.ClientSide
	w.Config(
		f.Resource("valid", configMap("valid", "{}"), `delete_cascade = "Foreground"`),
		f.Resource("x", configMap("x", "{}"), `delete_cascade = "Sideways"`, "depends_on = [kubectl_manifest.valid]"),
	).TryPlan().Failed().Has("Sideways")
}
