package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// awaitDefinition waits until the server really serves a CRD that was just written:
// it is established, its versions are in discovery, and its new schema is in force.
func (e *Engine) awaitDefinition(ctx context.Context, before, crd object.Object) (object.Object, error) {
	alreadyServed := before.ResourceVersion() == crd.ResourceVersion() && ready.Established(crd).Done
	if alreadyServed || crd.Terminating() {
		return crd, nil
	}
	crd, err := wait.On(e).For(ctx, crd, ready.Established)
	if err != nil {
		return crd, err
	}
	defer e.cluster.Forget()
	// Its kind is now worth waiting for, even if that has been in vain before.
	e.unmet.Clear()
	for _, version := range crd.Maps("spec", "versions") {
		if version["served"] != true {
			continue
		}
		name := version.String("name")
		ref := object.Ref{
			APIVersion: crd.String("spec", "group") + "/" + name,
			Kind:       crd.String("spec", "names", "kind"),
			Name:       "kubemux-probe",
		}
		target, err := e.Await(ctx, ref)
		if err != nil {
			return crd, err
		}
		probe, hasNewProperty := newProperty(schemaOf(before, name), schemaOf(crd, name)).(map[string]any)
		if hasNewProperty {
			e.awaitProperty(ctx, target, probe)
		}
	}
	return crd, nil
}

func schemaOf(crd object.Object, name string) object.Object {
	for _, version := range crd.Maps("spec", "versions") {
		if version.String("name") == name {
			return version.Map("schema", "openAPIV3Schema")
		}
	}
	return nil
}

// newProperty returns a value that sets one property which the old schema lacks, or nil.
func newProperty(old, schema object.Object) any {
	if old == nil {
		return nil
	}
	if item := newProperty(old.Map("items"), schema.Map("items")); item != nil {
		return []any{item}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Map("properties"))) {
		if old.Map("properties", name) == nil {
			return map[string]any{name: "probe"}
		}
		if nested := newProperty(old.Map("properties", name), schema.Map("properties", name)); nested != nil {
			return map[string]any{name: nested}
		}
	}
	return nil
}

// neverKnown is a field of metadata for which the server refuses every probe while decoding it.
// So no probe reaches the operator's webhooks, which are often down while its CRDs are updated.
const neverKnown = "kubemuxProbe"

// awaitProperty repeats a strict dry run until the server stops calling a new property unknown.
// Nothing in a CRD's status tells when a changed schema is in force, and until then the
// server drops the new fields from objects. It swaps schemas in updateCustomResourceDefinition:
// https://github.com/kubernetes/kubernetes/blob/01d2b61fc8f13255ab84a040025ed0ef98e90f25/staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/customresource_handler.go
func (e *Engine) awaitProperty(ctx context.Context, target cluster.Target, probe object.Object) {
	probe["apiVersion"] = target.APIVersion
	probe["kind"] = target.Kind
	probe["metadata"] = map[string]any{"name": target.Name, neverKnown: true}
	started := time.Now()
	pause := cluster.PollPause()
	for time.Since(started) < e.cluster.RetryTimeout() {
		_, err := e.cluster.Create(ctx, target, probe, cluster.Write{Manager: fields.ClientSideManager, DryRun: true, Strict: true, Once: true})
		message := cluster.StatusOf(err).Message
		// Only a body that was accepted gets as far as a webhook.
		unanswered := cluster.IsTransient(err) && !strings.Contains(message, "webhook")
		if !unanswered && !saysUnknownField(strings.ReplaceAll(message, `unknown field "metadata.`+neverKnown+`"`, "")) {
			return
		}
		if err := pause.Wait(ctx); err != nil {
			return
		}
	}
}

// saysUnknownField recognises a refusal by strict validation, which has no reason of its own:
// https://github.com/kubernetes/apimachinery/blob/v0.37.2/pkg/runtime/converter.go#L213
func saysUnknownField(message string) bool {
	return strings.Contains(message, "unknown field")
}
