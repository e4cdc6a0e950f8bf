package legacy

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/amend"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	. "github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

func patchResources() map[string]declaration {
	all := map[string]declaration{}
	for name, declare := range map[string]func() patch{
		"labels": labelsPatch, "annotations": annotationsPatch, "env": envPatch, "node_taint": taintPatch,
		"config_map_v1_data": func() patch { return dataPatch("ConfigMap") }, "secret_v1_data": secretDataPatch,
	} {
		all[name] = func(shared *settings.Shared) *schema.Resource { return declare().declare(shared) }
	}
	return all
}

func target(namespace ...Field) Field {
	return One("metadata", append(namespace, Attr("name", Required, Replaces)), Required, Of[metav1.ObjectMeta](), About("Which object to change."))
}

func anyTarget() Fields {
	return Fields{
		target(Attr("namespace", Replaces)),
		Attr("api_version", Required, Of[string](), About("The object's apiVersion.")), Attr("kind", Required, Of[string](), About("The object's kind.")),
	}
}

func entries(name, about string, options ...Option) Field {
	return Attr(name, append(options, Of[map[string]string](), About(about))...)
}

func keyedID(ref object.Ref, _ Values) string {
	id := fmt.Sprintf("apiVersion=%s,kind=%s,name=%s", ref.APIVersion, ref.Kind, ref.Name)
	if ref.Namespace != "" {
		id += ",namespace=" + ref.Namespace
	}
	return id
}

func fillEntries(body object.Object, value any, keys ...string) {
	if !IsZero(value) {
		body.Set(value, keys...)
	}
}

func mappingAt(keys ...string) func(object.Object, Values) []amend.Collection {
	return func(object.Object, Values) []amend.Collection { return []amend.Collection{{Keys: keys}} }
}

func labelsPatch() patch {
	return patch{
		about: "Manages some labels of an object.", id: keyedID,
		fields:      anyTarget().With(Replaces, "api_version", "kind").And(entries("labels", "The labels.", Required)),
		collections: mappingAt("metadata", "labels"),
		fill:        func(body object.Object, values Values) { fillEntries(body, values["labels"], "metadata", "labels") },
		read: func(live object.Object, values Values) Values {
			return Values{"labels": managedKeys(live, values, "labels", "metadata", "labels")}
		},
	}
}

// inTemplate returns the keys that lead into an object's pod template, or into a Pod itself.
func inTemplate(o object.Object, keys ...string) []string {
	switch o.String("kind") {
	case "Pod":
		return keys
	case "CronJob":
		return append([]string{"spec", "jobTemplate", "spec", "template"}, keys...)
	}
	return append([]string{"spec", "template"}, keys...)
}

func annotationsPatch() patch {
	return patch{
		about: "Manages some annotations of an object, or of its pod template.", id: keyedID,
		fields: anyTarget().With(Replaces, "api_version", "kind").And(
			entries("annotations", "The object's annotations."), entries("template_annotations", "The annotations of its pod template."),
		),
		collections: func(body object.Object, _ Values) []amend.Collection {
			own := amend.Collection{Keys: []string{"metadata", "annotations"}}
			if body.String("kind") == "Pod" {
				return []amend.Collection{own}
			}
			return []amend.Collection{own, {Keys: inTemplate(body, own.Keys...)}}
		},
		fill: func(body object.Object, values Values) {
			fillEntries(body, values["annotations"], "metadata", "annotations")
			fillEntries(body, values["template_annotations"], inTemplate(body, "metadata", "annotations")...)
		},
		read: func(live object.Object, values Values) Values {
			found := Values{"annotations": managedKeys(live, values, "annotations", "metadata", "annotations")}
			if live.String("kind") != "Pod" {
				found["template_annotations"] = managedKeys(live, values, "template_annotations", inTemplate(live, "metadata", "annotations")...)
			}
			return found
		},
		amend: func(r *schema.Resource) {
			either := []string{"annotations", "template_annotations"}
			r.Schema[either[0]].AtLeastOneOf, r.Schema[either[1]].AtLeastOneOf = either, either
		},
	}
}

func dataPatch(kind string) patch {
	return patch{
		about: "Manages some keys of a " + kind + ".", apiVersion: "v1", kind: kind,
		fields:      Fields{target(Attr("namespace", Replaces, Default(object.DefaultNamespace))), entries("data", "The keys, with their values in plain text.", Required)},
		id:          func(ref object.Ref, _ Values) string { return idOf(ref) },
		collections: mappingAt("data"),
		fill:        func(body object.Object, values Values) { fillEntries(body, values["data"], "data") },
		read: func(live object.Object, values Values) Values {
			return Values{"data": managedKeys(live, values, "data", "data")}
		},
	}
}

func secretDataPatch() patch {
	p := dataPatch("Secret")
	p.fill = func(body object.Object, values Values) { fillEntries(body, secretData(values), "data") }
	p.read = func(live object.Object, values Values) Values {
		data := managedKeys(live, values, "data", "data")
		for key, value := range data {
			data[key] = Decoded(value)
		}
		return Values{"data": data}
	}
	p.fields = p.fields.With(About("The keys, with their values in plain text. Wrap them in `sensitive()`, or plans show them."), "data")
	return p
}

// containerOf returns which list of a pod spec kubernetes_env addresses, and which container in it.
func containerOf(values Values) (list string, name any) {
	if IsZero(values["container"]) {
		return "initContainers", values["init_container"]
	}
	return "containers", values["container"]
}

// envPatch declares kubernetes_env. A read keeps only the variables that state names, in state's order,
// so that those of other managers are no difference.
func envPatch() patch {
	variables := Many("env", variable(), Required, Of[[]corev1.EnvVar](), About("A variable."))
	mapping := Bind(Fields{variables}, nil)
	return patch{
		about: "Manages some environment variables of one container of a workload.", id: keyedID,
		fields: anyTarget().With(OneOf("CronJob", "Deployment", "Pod", "DaemonSet", "replicationcontroller", "ReplicationController", "StatefulSet", "ReplicaSet"), "kind").And(
			variables, Attr("container", Of[string](), notBlank, About("The container's name. Set either this or `init_container`.")),
			Attr("init_container", Of[string](), notBlank, About("The init container's name.")),
		),
		collections: func(body object.Object, values Values) []amend.Collection {
			list, name := containerOf(values)
			return []amend.Collection{{Keys: inTemplate(body, "spec", list), Container: object.Text(name)}}
		},
		fill: func(body object.Object, values Values) {
			list, name := containerOf(values)
			body.Set([]any{map[string]any{"name": name, "env": mapping.Expand(values)["env"]}}, inTemplate(body, "spec", list)...)
		},
		read: func(live object.Object, values Values) Values {
			list, name := containerOf(values)
			var found []any
			for _, container := range live.Maps(inTemplate(live, "spec", list)...) {
				if container["name"] == name {
					found = append(found, sameVariables(container.Maps("env"), mapping.Expand(values).Maps("env"))...)
				}
			}
			return mapping.Flatten(object.Object{"env": found}, values)
		},
		amend: func(r *schema.Resource) {
			either := []string{"container", "init_container"}
			r.Schema[either[0]].ExactlyOneOf, r.Schema[either[1]].ExactlyOneOf = either, either
			r.Importer = &schema.ResourceImporter{StateContext: importEnv}
		},
	}
}

// sameVariables returns the live variables that have the names of the wanted ones.
func sameVariables(live, wanted []object.Object) []any {
	var found []any
	for _, variable := range wanted {
		i := slices.IndexFunc(live, func(each object.Object) bool { return each["name"] == variable["name"] })
		if i >= 0 {
			found = append(found, map[string]any(live[i]))
		}
	}
	return found
}

func importEnv(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
	ref, err := object.ParseID(d.Id())
	if err != nil {
		return nil, err
	}
	return []*schema.ResourceData{d}, setAll(d, Values{
		"api_version": ref.APIVersion, "kind": ref.Kind, "metadata": []any{Values{"name": ref.Name, "namespace": ref.Namespace}},
	})
}
