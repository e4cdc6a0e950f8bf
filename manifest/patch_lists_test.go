package manifest_test

import (
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	theDaemonSet = "apps/v1 DaemonSet aws-node"
	podSpec      = "spec.template.spec"
)

func createDaemonSet(w *workspace, manager string) (spec string) {
	createWith(w, manager, theDaemonSet, `spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {
		nodeSelector: {os: linux},
		containers: [{name: agent, image: a, args: [one]}, {name: node, image: a, env: [{name: A, value: old}, {name: B, value: old}]}]}}}`)
	return object.Text(w.Require(theDaemonSet)["spec"])
}

func inPod(fields string) string { return "{spec = {template = {spec = {" + fields + "}}}}" }

func TestPatchOfAControllersVariable(t *testing.T) {
	document := inPod(`containers = [{name = "node", env = [{name = "B", value = "new"}, {name = "C", value = "new"}]}]`)
	for language, patch := range map[string]string{
		"server-side": "patch = " + document,
		"strategic":   patchJSON("strategic", document),
		"json": patchJSON("json", `[{op = "replace", path = "/spec/template/spec/containers/1/env/1/value", value = "new"},
			{op = "add", path = "/spec/template/spec/containers/1/env/-", value = {name = "C", value = "new"}}]`),
	} {
		t.Run(language, func(t *testing.T) {
			w := providertest.New(t)
			before := createDaemonSet(w, "eks")
			w.Config(patchOf("x", theDaemonSet, patch, restores)).Fails().Has(`conflict with "eks": spec.template.spec.containers[1].env[1].value`, "force_conflicts = true")
			w.Holds(theDaemonSet, "spec", before)

			w.Config(patchOf("x", theDaemonSet, patch, restores, "force_conflicts = true")).Converges()
			w.Holds(theDaemonSet, podSpec+".containers[0].env", "null",
				podSpec+".containers[1].env", `[{"name":"A","value":"old"},{"name":"B","value":"new"},{"name":"C","value":"new"}]`)

			w.EditAs("eks", theDaemonSet, `[{"op": "add", "path": "/spec/template/spec/containers/1/env/0", "value": {"name": "Z"}}]`)
			w.Settles()
			w.Destroy()
			w.Holds(theDaemonSet, podSpec+".containers[1].env", `[{"name":"Z"},{"name":"A","value":"old"},{"name":"B","value":"old"}]`)
		})
	}
}

func TestRestoreLeavesNoTrace(t *testing.T) {
	for name, patch := range map[string]string{
		"a container with defaults": "patch = " + inPod(`containers = [{name = "extra", image = "a", ports = [{containerPort = 53}], resources = {limits = {cpu = 0.5}}}]`),
		"a probe with defaults":     "patch = " + inPod(`containers = [{name = "node", livenessProbe = {httpGet = {port = 80}}}]`),
		"a value and its rival":     "patch = " + inPod(`containers = [{name = "node", env = [{name = "A", value = null, valueFrom = {fieldRef = {fieldPath = "spec.nodeName"}}}]}]`),
		"an empty mapping":          "patch = " + inPod(`volumes = [{name = "tmp", emptyDir = {}}]`),
		"a list without keys":       "patch = " + inPod(`tolerations = [{operator = "Exists"}]`),
		"another strategy":          `patch = {spec = {updateStrategy = {type = "OnDelete", rollingUpdate = null}}}`,
		"a deleted item":            patchJSON("strategic", inPod(`containers = [{name = "node", env = [{name = "A", "$patch" = "delete"}]}]`)),
		"a replaced list":           patchJSON("merge", inPod(`containers = [{name = "only", image = "b"}]`)),
		"a moved item":              patchJSON("json", `[{op = "move", from = "/spec/template/spec/containers/0", path = "/spec/template/spec/containers/1"}]`),
		"a removed item":            patchJSON("json", `[{op = "remove", path = "/spec/template/spec/containers/0"}]`),
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			before := createDaemonSet(w, "helm")
			w.Config(patchOf("x", theDaemonSet, patch, restores)).Converges().Lacks("did not keep")
			same(w, "unchanged", object.Text(w.Require(theDaemonSet)["spec"]) == before, false)
			w.Destroy()
			w.Holds(theDaemonSet, "spec", before)
		})
	}
}

func TestPatchesShareASelector(t *testing.T) {
	w := providertest.New(t)
	createDaemonSet(w, "helm")
	first := patchOf("x", theDaemonSet, "patch = "+inPod(`nodeSelector = {a = "1"}`), restores)
	second := patchOf("y", theDaemonSet, "patch = "+inPod(`nodeSelector = {b = "2"}`), restores)
	w.Config(first, second).Converges()
	w.Holds(theDaemonSet, podSpec+".nodeSelector", `{"a":"1","b":"2","os":"linux"}`)
	w.Config(second).Converges()
	w.Holds(theDaemonSet, podSpec+".nodeSelector", `{"b":"2","os":"linux"}`)
}

func appendsArgument(value string) string {
	return patchJSON("json", `[{op = "add", path = "/spec/template/spec/containers/0/args/-", value = "`+value+`"}]`)
}

func TestJSONPatchAppendsOnce(t *testing.T) {
	const args = podSpec + ".containers[0].args"
	w := providertest.New(t)
	createDaemonSet(w, "helm")
	w.Config(patchOf("x", theDaemonSet, appendsArgument("two"))).Converges()
	other := patchOf("y", theDaemonSet, appendsArgument("other"), restores)
	w.Config(patchOf("x", theDaemonSet, appendsArgument("two"), restores), other).Converges()
	w.Holds(theDaemonSet, args, `["one","two","other"]`)

	w.EditAs("kubectl-edit", theDaemonSet, `[{"op": "remove", "path": "/spec/template/spec/containers/0/args/1"}]`)
	w.Converges().Does(patchUpdated)
	w.Holds(theDaemonSet, args, `["one","two","other"]`)

	w.Config(patchOf("x", theDaemonSet, appendsArgument("three"), restores), other).Converges()
	w.Holds(theDaemonSet, args, `["one","other","three"]`)

	id := w.Attribute(thePatch, "id")
	imported := w.Fork()
	imported.Forget(thePatch)
	imported.Import(thePatch, id)
	imported.Converges()
	w.Holds(theDaemonSet, args, `["one","other","three"]`)

	w.Destroy()
	w.Holds(theDaemonSet, args, `["one"]`)
}

func TestPatchAwaitsACustomResourceAndMergesItsItems(t *testing.T) {
	w := providertest.New(t)
	first := patchOf("x", theGadget, `patch = {parts = [{id = "a", size = 1}]}`, restores)
	second := patchOf("y", theGadget, `patch = {parts = [{id = "b", size = 2}]}`, restores)
	w.Config(patchOf("x", theGadget, `patch = {data = {a = "b"}}`, `timeouts { create = "300ms" }`)).Fails().Has("not found after", "does not serve the kind Gadget")

	definition := providertest.ClientSide.Resource("crd", gadgetDefinition)
	gadget := providertest.ClientSide.Resource("gadget", `{apiVersion: "@ns.example.com/v1", kind: Gadget, metadata: {name: x, namespace: "@ns"}, data: {a: b}}`)
	w.Config(first, definition, gadget).Converges().Has("The apply waits for it")
	w.Config(first, second, definition, gadget).Converges()
	w.Holds(theGadget, "parts", `[{"id":"a","size":1},{"id":"b","size":2}]`)
	w.Config(second, definition, gadget).Converges()
	w.Holds(theGadget, "parts", `[{"id":"b","size":2}]`)
}

// A list without keys is replaced, so a patch that adds to one must repeat its items.
func TestRemoveFieldsTakesFromAListOnlyWhatWasAdded(t *testing.T) {
	document := inPod(`containers = [{name = "agent", args = ["one", "two"]}]`)
	for language, patch := range map[string]string{"server-side": "patch = " + document, "strategic": patchJSON("strategic", document)} {
		t.Run(language, func(t *testing.T) {
			w := providertest.New(t)
			before := createDaemonSet(w, "helm")
			w.Config(patchOf("x", theDaemonSet, patch, `destroy_behavior = "remove_fields"`)).Converges()
			w.Destroy()
			w.Holds(theDaemonSet, "spec", before)
		})
	}
}

func TestAnAddedItemFollowsItsIndex(t *testing.T) {
	for _, behavior := range []string{"relinquish", "restore"} {
		t.Run(behavior, func(t *testing.T) {
			w := providertest.New(t)
			createDaemonSet(w, "helm")
			for _, step := range [][2]string{{"0", `["new","one"]`}, {"-", `["one","new"]`}, {"0", `["new","one"]`}} {
				add := patchJSON("json", `[{op = "add", path = "/spec/template/spec/containers/0/args/`+step[0]+`", value = "new"}]`)
				w.Config(patchOf("x", theDaemonSet, add, `destroy_behavior = "`+behavior+`"`)).Converges()
				w.Holds(theDaemonSet, podSpec+".containers[0].args", step[1])
			}
		})
	}
}

func TestAnUndoThatTheServerRefusesNamesTheWayOut(t *testing.T) {
	w := providertest.New(t)
	createDaemonSet(w, "helm")
	patch := "patch = " + inPod(`containers = [{name = "node", image = "b"}]`)
	w.Config(patchOf("x", theDaemonSet, patch, `destroy_behavior = "remove_fields"`)).Converges()
	w.TryDestroy().Failed().Has("The patch cannot be undone", "image: Required value", "destroy_behavior")
	w.Config(patchOf("x", theDaemonSet, patch, restores)).Converges()
	w.Destroy()
	w.Holds(theDaemonSet, podSpec+".containers[1].image", "a")
}

func TestRestoreKeepsWhatTheOwnerHasSetSince(t *testing.T) {
	for name, patched := range map[string]string{"the patch follows": "v2", "the patch insists": "mine"} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			createDaemonSet(w, "eks")
			image := func(tag string) string {
				return patchOf("x", theDaemonSet, "patch = "+inPod(`containers = [{name = "agent", image = "`+tag+`"}]`), restores, "force_conflicts = true")
			}
			w.Config(image("mine")).Converges()
			w.EditAs("eks", theDaemonSet, `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"v2"}]`)
			w.Config(image(patched)).Converges()
			w.Destroy()
			w.Holds(theDaemonSet, podSpec+".containers[0].image", "v2")
		})
	}
}

func TestAPatchDoesNotRunAgainOnARestoredObject(t *testing.T) {
	const args = podSpec + ".containers[0].args"
	w := providertest.New(t)
	createDaemonSet(w, "helm")
	w.EditAs("helm", theDaemonSet, `[{"op":"add","path":"/spec/template/spec/containers/0/args/-","value":"two"}]`)
	original := w.Require(theDaemonSet).Content()
	w.Config(patchOf("x", theDaemonSet, patchJSON("json", `[{op = "remove", path = "/spec/template/spec/containers/0/args/0"}]`))).Converges()
	for _, anew := range []object.Object{w.Require(theDaemonSet).Content(), original} {
		w.Delete(theDaemonSet)
		w.Create("velero", anew)
		w.Converges()
		w.Holds(theDaemonSet, args, `["two"]`)
	}
}
