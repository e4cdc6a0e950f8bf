package kubectl

import (
	"encoding/json"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

// defaults are the values of the arguments that some fork lacks, or leaves null after an import.
var defaults = map[string]string{
	"apply_only": `false`, "force_conflicts": `false`, "force_new": `false`, "server_side_apply": `false`,
	"upgrade_api_version": `false`, "validate_schema": `true`, "wait_for_rollout": `true`,
	"field_manager": `"kubectl"`, "drift_engine": `"client"`, "show_drift_values": `"none"`, "drift": `""`, "wait_for": `[]`,
}

// upgradeManifest opens the state of gavinbunney 1.x, alekc 2.x and 3, and our own.
func upgradeManifest(_ *packing.Exchange, version int64, state packing.State) error {
	for name, value := range defaults {
		if state.IsNull(name) {
			state[name] = json.RawMessage(value)
		}
	}
	if state.Text("delete_cascade") == "" {
		delete(state, "delete_cascade")
	}
	large := len(state["yaml_body"]) >= object.Threshold && len(state.Text("yaml_body")) >= object.Threshold
	for _, name := range []string{"yaml_incluster", "live_manifest_incluster"} {
		// Version 0 holds the values themselves, and alekc a line for each path of the body.
		text := state.Text(name)
		holdsValues := version == 0 && text != ""
		tooLong := large && len(text) > len(hash(""))
		if holdsValues || tooLong {
			state[name] = object.JSON(hash(text))
		}
	}
	ref := object.Ref{APIVersion: state.Text("api_version"), Kind: state.Text("kind"), Namespace: state.Text("namespace"), Name: state.Text("name")}
	switch {
	case large:
		state["yaml_body_parsed"] = object.JSON(summary(ref))
	case ref.IsSecret() && version < manifestVersion:
		// gavinbunney does not mask stringData.
		state["yaml_body_parsed"] = object.JSON(remask(ref, state.Text("yaml_body_parsed")))
	}
	return nil
}

// remask hides a Secret's values in its rendered body. What cannot be read is replaced, since it may show them.
func remask(ref object.Ref, rendered string) string {
	parsed, err := parseManifest(rendered)
	if err != nil {
		return summary(ref)
	}
	rendered, err = yaml.Render(fields.Mask{}.Redact(parsed.Object))
	if err != nil {
		return summary(ref)
	}
	return rendered
}

// movedState is the state of an imported or moved object, until a read fills in its body.
// yaml_body_parsed stays a summary, since sensitive_fields is not known yet.
func movedState(ref object.Ref) (packing.State, error) {
	outline, err := yaml.Render(object.Outline(ref))
	if err != nil {
		return nil, err
	}
	state := packing.State{}
	for name, value := range map[string]string{
		"id": ref.Link(), "api_version": ref.APIVersion, "kind": ref.Kind, "namespace": ref.Namespace, "name": ref.Name,
		"yaml_body": outline, "yaml_body_parsed": summary(ref),
	} {
		if value != "" {
			state[name] = object.JSON(value)
		}
	}
	return state, upgradeManifest(nil, manifestVersion, state)
}
