package kubectl

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// unpackManifest writes schema version 1, which gavinbunney 1.x and alekc 2.x have, and alekc 3 upgrades.
func unpackManifest(x *packing.Exchange, state packing.State, fork packing.Incumbent) (int64, error) {
	if state.IsNull("yaml_body") {
		return 0, errors.New("it uses yaml_body_wo, so its body is not in state. Set yaml_body instead and apply")
	}
	text, err := x.Expand(tfvalue.Text(state.Text("yaml_body")))
	if err != nil {
		return 0, err
	}
	parsed, err := parseFirst(text.Text)
	if err != nil {
		return 0, err
	}
	o := parsed.Object
	if namespace := state.Text("override_namespace"); namespace != "" {
		o.Set(namespace, "metadata", "namespace")
	}
	var ignored, sensitive []string
	_ = json.Unmarshal(state["ignore_fields"], &ignored) // Each is null or a list of strings.
	_ = json.Unmarshal(state["sensitive_fields"], &sensitive)

	// The forks plan an update unless these are what they would compute.
	applied := fingerprintAs(fork, state.Text("yaml_incluster"), pairsOf(o, asStored(o), ignored))
	rendered, err := yaml.Render(maskedAs(fork, o, sensitive))
	if err != nil {
		return 0, err
	}
	for name, value := range map[string]string{
		"yaml_body": text.Text, "yaml_body_parsed": rendered, "yaml_incluster": applied, "live_manifest_incluster": applied,
	} {
		state[name] = object.JSON(value)
	}
	for _, name := range []string{"yaml_body_wo", "last_change", "drift", "drift_engine", "show_drift_values", "mask_paths", "show_values", "public_fields", "replace_on_immutable"} {
		delete(state, name)
	}
	return 1, nil
}

// fingerprintAs keeps a stored fingerprint that has the fork's form, and otherwise computes one:
// alekc's has a line for each path, and gavinbunney's is one hash.
func fingerprintAs(fork packing.Incumbent, stored string, found pairs) string {
	hasLines := strings.Contains(stored, "=")
	switch {
	case fork == packing.Alekc && !hasLines:
		return found.alekc()
	case fork == packing.Gavinbunney && hasLines:
		return found.gavinbunney()
	}
	return stored
}

// asStored guesses what the server made of a body: its quantities canonical, its zeros dropped.
func asStored(o object.Object) object.Object {
	sent := o.Sendable()
	kind, compiled := builtin.Lookup(o.Ref().APIVersion, o.Ref().Kind)
	if !compiled || !kind.Strategic {
		return sent
	}
	typed := reflect.New(kind.Type).Interface()
	if err := json.Unmarshal(object.JSON(sent), typed); err != nil {
		return sent
	}
	stored, _ := object.FromJSON(object.JSON(typed))
	return stored
}

// maskedAs hides what the fork hides in yaml_body_parsed.
func maskedAs(fork packing.Incumbent, o object.Object, fields []string) object.Object {
	if len(fields) == 0 && o.Ref().IsSecret() {
		fields = []string{"data"}
		if fork == packing.Alekc {
			fields = append(fields, "stringData")
		}
	}
	for _, field := range fields {
		if keys := strings.Split(field, "."); o.Field(keys...) != nil {
			o.Set(notice.Hidden, keys...)
		}
	}
	return o
}
