package legacy_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/amend"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// patchType is a patch-style resource, with the place in its target that it writes to.
type patchType struct {
	resource, argument string
	// target is the name of the object, and is the ConfigMap x, the Secret x or the Deployment web.
	target string
	place  amend.Collection
}

const (
	patchedMap    = "v1 ConfigMap x"
	patchedSecret = "v1 Secret x"
)

var (
	labelsType = patchType{"labels", "labels", patchedMap, amend.Collection{Keys: []string{"metadata", "labels"}}}
	dataType   = patchType{"config_map_v1_data", "data", patchedMap, amend.Collection{Keys: []string{"data"}}}
	secretType = patchType{"secret_v1_data", "data", patchedSecret, amend.Collection{Keys: []string{"data"}}}
	envType    = patchType{"env", "env", typedWeb, amend.Collection{Keys: []string{"spec", "template", "spec", "containers"}, Container: "web"}}
	patchTypes = []patchType{
		labelsType, dataType, secretType, envType,
		{"annotations", "annotations", patchedMap, amend.Collection{Keys: []string{"metadata", "annotations"}}},
		{"annotations", "template_annotations", typedWeb, amend.Collection{Keys: []string{"spec", "template", "metadata", "annotations"}}},
	}
)

func eachPatchType(t *testing.T, test func(*providertest.Workspace, patchType)) {
	t.Parallel()
	for _, p := range patchTypes {
		t.Run(p.resource+"."+p.argument, func(t *testing.T) { test(providertest.New(t), p) })
	}
}

func (p patchType) address(name string) string { return "kubernetes_" + p.resource + "." + name }

// block returns a resource for entries such as "a=1 b=2".
func (p patchType) block(name, entries string, more ...string) string {
	target := strings.Fields(p.target)
	lines := append(more, fmt.Sprintf("metadata {\nname = %q\nnamespace = \"@ns\"\n}", target[2]))
	if p.argument != "data" {
		lines = append(lines, fmt.Sprintf("api_version = %q\nkind = %q", target[0], target[1]))
	}
	var pairs []string
	for _, entry := range strings.Fields(entries) {
		key, value, _ := strings.Cut(entry, "=")
		pairs = append(pairs, fmt.Sprintf("%s = %q", key, value))
		if p.resource == "env" {
			lines = append(lines, fmt.Sprintf("env {\nname = %q\nvalue = %q\n}", key, value))
		}
	}
	last := p.argument + " = {" + strings.Join(pairs, ", ") + "}"
	if p.resource == "env" {
		last = `container = "web"`
	}
	return fmt.Sprintf("resource \"kubernetes_%s\" %q {\n%s\n%s\n}", p.resource, name, strings.Join(lines, "\n"), last)
}

// part returns a body of the target that has nothing but the entries.
func (p patchType) part(w *providertest.Workspace, entries string) object.Object {
	body := object.Outline(w.Ref(p.target))
	var variables []any
	for _, entry := range strings.Fields(entries) {
		key, value, _ := strings.Cut(entry, "=")
		if p.target == patchedSecret {
			value = base64.StdEncoding.EncodeToString([]byte(value))
		}
		variables = append(variables, map[string]any{"name": key, "value": value})
		body.Set(value, append(slices.Clone(p.place.Keys), key)...)
	}
	if p.resource == "env" {
		body.Set([]any{map[string]any{"name": "web", "env": variables}}, p.place.Keys...)
	}
	return body
}

// whole returns the target with the entries, as a manifest.
func (p patchType) whole(w *providertest.Workspace, entries string) string {
	body := p.part(w, entries)
	body.Set("yes", "metadata", "labels", "whole")
	if p.target == typedWeb {
		labels := map[string]any{"app": "web"}
		body.Set(int64(0), "spec", "replicas")
		body.Set(labels, "spec", "selector", "matchLabels")
		body.Set(labels, "spec", "template", "metadata", "labels")
		if p.resource != "env" {
			body.Set([]any{map[string]any{"name": "web"}}, envType.place.Keys...)
		}
		body.Maps(envType.place.Keys...)[0]["image"] = "web"
	}
	return string(object.JSON(body))
}

// holds checks that the place has exactly these entries, apart from marks.
func (p patchType) holds(w *providertest.Workspace, wanted string) {
	w.T.Helper()
	var found []string
	entries := p.place.Entries(w.Require(p.target))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value := object.Text(entries[key])
		if variable, isVariable := entries[key].(map[string]any); isVariable {
			value = object.Object(variable).String("value")
		}
		if p.target == patchedSecret {
			plain, err := base64.StdEncoding.DecodeString(value)
			w.Check(err)
			value = string(plain)
		}
		if key != "whole" && !strings.Contains(key, "/") {
			found = append(found, key+"="+value)
		}
	}
	if got := strings.Join(found, " "); got != wanted {
		w.T.Fatalf("%s has %q, want %q", p.target, got, wanted)
	}
}

// set overwrites or adds entries as a person does.
func (p patchType) set(w *providertest.Workspace, entries string) {
	edited := fields.Carry(object.Outline(w.Ref(p.target)), p.part(w, entries), w.Require(p.target))
	if p.resource == "env" {
		container := w.Require(p.target).Maps(p.place.Keys...)[0]
		variables := p.place.Entries(w.Require(p.target))
		maps.Copy(variables, p.place.Entries(p.part(w, entries)))
		var list []any
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			list = append(list, variables[name])
		}
		container["env"] = list
		edited.Set([]any{container}, p.place.Keys...)
	}
	edited.Remove("metadata", "resourceVersion")
	w.EditAs("kubectl-edit", p.target, string(object.JSON(edited)))
}

func TestPatchesOfOneTypeHoldSideBySide(t *testing.T) {
	eachPatchType(t, func(w *providertest.Workspace, p patchType) {
		w.Put(p.whole(w, "t=0"))
		w.Config(p.block("a", "a=1 both=1 moves=1"), p.block("b", "b=1 both=1")).Converges()
		p.holds(w, "a=1 b=1 both=1 moves=1 t=0")

		w.Config(p.block("a", "a=2"), p.block("b", "b=1 both=1 moves=1")).RunInOrder(p.address("b"), p.address("a")).Succeeded()
		p.holds(w, "a=2 b=1 both=1 moves=1 t=0")

		w.Config(p.block("a", "a=2 b=2"), p.block("b", "b=1 both=1 moves=1")).Fails().Has("force = true")
		w.Config(p.block("a", "a=2")).Converges()
		p.holds(w, "a=2 t=0")

		p.set(w, "a=edited")
		w.Fails().Has("force = true", "kubectl-edit")
		w.Config(p.block("a", "a=2", "force = true")).Converges()
		p.holds(w, "a=2 t=0")

		w.Destroy().Lacks("stays")
		p.holds(w, "t=0")
		if managers := managersOf(w, p.target); strings.Contains(fmt.Sprint(managers), "Terraform") {
			w.T.Errorf("the managers are still %v", managers)
		}
	})
}

func TestPatchesKeepAFieldManagerThatIsFree(t *testing.T) {
	w := providertest.New(t)
	p := labelsType
	w.Put(p.whole(w, "t=0"))
	team := `field_manager = "team"`
	w.Config(p.block("a", "a=1", team), p.block("b", "b=1", team), dataType.block("c", "c=1", team)).Converges()
	p.holds(w, "a=1 b=1 t=0")
	if managers := managersOf(w, p.target); !slices.Contains(managers, "team") {
		t.Errorf("the managers are %v", managers)
	}
	w.Config(p.block("a", "a=2", `field_manager = "other"`), p.block("b", "bb=1", team)).Converges()
	p.holds(w, "a=2 bb=1 t=0")
	dataType.holds(w, "")
	w.Destroy()
	p.holds(w, "t=0")
}

func managersOf(w *providertest.Workspace, name string) []string {
	var managers []string
	for _, entry := range w.Require(name).Maps("metadata", "managedFields") {
		managers = append(managers, entry.String("manager"))
	}
	return managers
}

func TestPatchesHoldBesideAManifest(t *testing.T) {
	t.Parallel()
	families := []providertest.Family{providertest.Manifest, providertest.ClientSide, providertest.ServerSide, providertest.Bundle}
	for _, p := range []patchType{labelsType, dataType, secretType, envType} {
		t.Run(p.resource, func(t *testing.T) {
			providertest.Each(t, families, func(w *providertest.Workspace, f providertest.Family) {
				checkBeside(w, p, func(entries string) string { return f.Resource("m", p.whole(w, entries)) })
			})
		})
	}
}

func TestPatchesHoldBesideATypedResource(t *testing.T) {
	t.Parallel()
	for _, p := range []patchType{labelsType, dataType, secretType, envType} {
		t.Run(p.resource, func(t *testing.T) {
			checkBeside(providertest.New(t), p, func(entries string) string {
				key, value, _ := strings.Cut(entries, "=")
				mapping := fmt.Sprintf("%s = { %s = %q }", p.argument, key, value)
				const config = "resource \"kubernetes_%s_v1\" \"m\" {\nmetadata {\nname = \"x\"\nnamespace = \"@ns\"\n%s\n}\n%s\n}"
				switch p.resource {
				case "env":
					return typedWebConfig("", fmt.Sprintf("env {\nname = %q\nvalue = %q\n}", key, value))
				case "labels":
					return fmt.Sprintf(config, "config_map", mapping, "")
				}
				return fmt.Sprintf(config, strings.TrimSuffix(p.resource, "_v1_data"), "", mapping)
			})
		})
	}
}

// checkBeside has a patch and the resource of the whole object each create, edit and repair their entries.
func checkBeside(w *providertest.Workspace, p patchType, whole func(entries string) string) {
	w.Config(whole("m=1")).Apply()
	w.Config(whole("m=1"), p.block("p", "p=1")).Converges()
	p.holds(w, "m=1 p=1")
	w.Config(whole("n=2"), p.block("p", "p=1")).Apply()
	p.holds(w, "n=2 p=1")
	if p.resource != "labels" {
		// kubernetes_manifest counts labels as computed, and does not repair them.
		p.set(w, "n=edited")
	}
	w.Config(whole("n=2"), p.block("p", "q=2")).Converges()
	p.holds(w, "n=2 q=2")
	w.Config(whole("n=2")).Converges()
	p.holds(w, "n=2")
}

func TestPatchesLeaveEntriesWithoutAnOwner(t *testing.T) {
	eachPatchType(t, func(w *providertest.Workspace, p patchType) {
		w.Put(p.whole(w, "t=0"))
		w.Config(p.block("a", "a=1")).Apply()
		entries := slices.DeleteFunc(w.Require(p.target).Maps("metadata", "managedFields"), func(entry object.Object) bool {
			return !strings.HasPrefix(entry.String("manager"), "Terraform")
		})
		w.Edit(p.target, `{"metadata":{"managedFields":`+string(object.JSON(entries))+`}}`)
		w.Destroy()
		p.holds(w, "t=0")
	})
}

func TestPatchesOfEnvReplaceARivalOnlyByForce(t *testing.T) {
	w := providertest.New(t)
	p := envType
	w.Put(p.whole(w, "t=0"))
	variable := "env {\nname = \"t\"\nvalue_from {\nfield_ref { field_path = \"metadata.name\" }\n}\n}"
	w.Config(p.block("a", "", variable)).Fails().Has("force = true")
	w.Config(p.block("a", "", variable, "force = true")).Converges()
	w.Config(p.block("a", "t=1")).Converges()
	p.holds(w, "t=1")
	w.Config(strings.Replace(p.block("a", "t=1"), `container = "web"`, `container = "typo"`, 1)).Fails().Has(`no container "typo"`)
}

func TestPatchesOutliveANewRevisionOfASecret(t *testing.T) {
	w := providertest.New(t)
	const secret = "resource \"kubernetes_secret_v1\" \"m\" {\nmetadata {\nname = \"x\"\nnamespace = \"@ns\"\n}\ndata_wo = { m%[1]d = \"1\" }\ndata_wo_revision = %[1]d\n}"
	w.Config(fmt.Sprintf(secret, 1)).Apply()
	w.Config(fmt.Sprintf(secret, 1), secretType.block("p", "p=1")).Apply()
	w.Config(fmt.Sprintf(secret, 2), secretType.block("p", "p=1")).Converges()
	secretType.holds(w, "m2=1 p=1")
}
