package kubectl

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

type bundleModel struct {
	Arguments
	DefaultNamespace      types.String `tfsdk:"default_namespace"`
	AlsoPrune             types.Set    `tfsdk:"also_prune"`
	WaitForJobs           types.Bool   `tfsdk:"wait_for_jobs"`
	ReplaceOnImmutable    types.Bool   `tfsdk:"replace_on_immutable"`
	RestartOnChange       types.Bool   `tfsdk:"restart_on_change"`
	MigrateStoredVersions types.Bool   `tfsdk:"migrate_stored_versions"`
	HonorAnnotations      types.Set    `tfsdk:"honor_annotations"`
	RerunHooks            types.String `tfsdk:"rerun_hooks"`
	Rules                 types.List   `tfsdk:"rule"`
	Status                types.String `tfsdk:"status"`
	Changes               types.String `tfsdk:"planned_changes"`
	Drift                 types.String `tfsdk:"drift"`
	Inventory             types.String `tfsdk:"inventory"`
	FinishedJobs          types.String `tfsdk:"finished_jobs"`
}

// unfinished reports whether the bundle's first apply has failed.
func (m bundleModel) unfinished() bool { return m.Status.ValueString() == statusPartlyCreated }

func (m bundleModel) namespaces() bundle.Namespaces {
	return bundle.Namespaces{Override: m.OverrideNamespace.ValueString(), Default: m.DefaultNamespace.ValueString()}
}

// spec describes the model to package bundle.
func (m bundleModel) spec(ctx context.Context, bodies *packing.Exchange) bundle.Spec {
	rules, _ := m.rules(ctx) // Documents reports an invalid rule.
	spec := bundle.Spec{
		Rules:                 rules,
		ID:                    m.ID.ValueString(),
		Unfinished:            m.unfinished(),
		Documents:             sync.OnceValues(func() (bundle.Documents, error) { return m.parse(ctx, bodies) }),
		Namespaces:            m.namespaces(),
		Method:                m.serverSide(),
		Force:                 m.ForceConflicts.ValueBool(),
		Ignore:                m.ignored(),
		Sensitive:             tfvalue.Patterns(m.SensitiveFields),
		Public:                tfvalue.Patterns(m.PublicFields),
		PathsOnly:             m.hidesValues(),
		WaitUntilReady:        m.WaitForRollout.ValueBool(),
		WaitForJobs:           m.WaitForJobs.ValueBool(),
		ReplaceOnImmutable:    m.ReplaceOnImmutable.ValueBool(),
		Rerun:                 m.RerunHooks.ValueString(),
		RestartOnChange:       m.RestartOnChange.ValueBool(),
		MigrateStoredVersions: m.MigrateStoredVersions.ValueBool(),
		ApplyOnly:             m.ApplyOnly.ValueBool(),
		Deletion:              m.deletion(),
	}
	if !m.AlsoPrune.IsNull() {
		// An unknown element is an error here, and the plan has then stopped short of using the spec.
		_ = m.AlsoPrune.ElementsAs(ctx, &spec.AlsoPrune, false)
	}
	if !m.HonorAnnotations.IsNull() {
		_ = m.HonorAnnotations.ElementsAs(ctx, &spec.Honor, false) // As above.
	}
	return spec
}

// refreshSpec is spec for a refresh, which parses only the documents that it compares.
func (m bundleModel) refreshSpec(ctx context.Context, bodies *packing.Exchange) bundle.Spec {
	spec := m.spec(ctx, bodies)
	picker := sync.OnceValue(func() *bundle.Picker {
		text, _ := bodies.Expand(tfvalue.Text(m.YAMLBody.ValueString())) // Without it nothing is found, and Documents says why.
		return bundle.NewPicker(text.Text, spec.Namespaces, spec.Rules)
	})
	spec.Pick = func(ref object.Ref, digest object.Digest) (bundle.Document, bool) {
		document, found := picker().Pick(ref, digest)
		if found {
			hideIn(ctx, document, spec.SensitiveIn(document))
		}
		return document, found
	}
	return spec
}

// parse reads the bundle, from the configuration or from private state.
func (m bundleModel) parse(ctx context.Context, bodies *packing.Exchange) (bundle.Documents, error) {
	text, err := bodies.Expand(tfvalue.Text(m.YAMLBody.ValueString()))
	if err != nil {
		return nil, err
	}
	all, err := parseBundle(text.Text, digestOf(m.YAMLBody.ValueString()), m.namespaces())
	if err != nil {
		return nil, invalidYAML("yaml_body", err)
	}
	if len(all) == 0 {
		return nil, explain.Problemf("The bundle is empty", "yaml_body holds no object. Nothing was deleted. "+
			"Check the files or the template that it comes from. To delete all its objects, destroy the resource")
	}
	rules, err := m.rules(ctx)
	if err != nil {
		return nil, err
	}
	all, err = all.Patched(rules)
	if err != nil {
		return nil, explain.Problemf("Invalid rule", "In this bundle, %v", err)
	}
	masks := bundle.Spec{Sensitive: tfvalue.Patterns(m.SensitiveFields), Rules: rules}
	for _, document := range all {
		hideIn(ctx, document, masks.SensitiveIn(document))
	}
	return all, nil
}

// hideIn keeps a document's masked values out of messages. What is secret by its name, the engine hides when it sends the document.
func hideIn(ctx context.Context, document bundle.Document, sensitive object.Patterns) {
	if len(sensitive) == 0 && !document.Ref().IsSecret() {
		notice.HideIn(ctx, object.Outline(document.Ref()), nil)
		return
	}
	fields.Mask{Sensitive: sensitive}.Hide(ctx, document.Decode())
}

// parseBundle remembers its last results: the refresh, the plan and the apply each need the same one.
// They go by the digest, so that the text is not held.
func parseBundle(text string, digest object.Digest, namespaces bundle.Namespaces) (bundle.Documents, error) {
	type bundleKey struct {
		digest     object.Digest
		namespaces bundle.Namespaces
	}
	key := bundleKey{digest, namespaces}
	cached, _ := recent().Get(key)
	if all, known := cached.(bundle.Documents); known {
		return all, nil
	}
	all, err := bundle.Parse(text, namespaces)
	if err != nil {
		return nil, err
	}
	recent().Add(key, all)
	return all, nil
}

// record returns the bundle's private state.
func (m bundleModel) record(bodies *packing.Exchange) *bundle.Record {
	var stored bundle.Stored
	bodies.Record(&stored)
	var inventory bundle.Inventory
	_ = json.Unmarshal([]byte(m.Inventory.ValueString()), &inventory) // It is null before the first apply.
	var jobs bundle.FinishedJobs
	_ = json.Unmarshal([]byte(m.FinishedJobs.ValueString()), &jobs) // It is null without any.
	return bundle.Open(stored, inventory, jobs)
}

// result stores the record, and returns the model as state should hold it.
func (m bundleModel) result(bodies *packing.Exchange, record *bundle.Record) lifecycle.Result[bundleModel] {
	record.DropPlan()
	bodies.SetRecord(record.Stored())
	m.Inventory = types.StringValue(string(object.JSON(record.Inventory())))
	m.FinishedJobs = types.StringNull()
	if jobs := record.FinishedJobs(); len(jobs) > 0 {
		m.FinishedJobs = types.StringValue(string(object.JSON(jobs)))
	}
	if m.Changes.IsUnknown() {
		m.Changes = types.StringNull()
	}
	return lifecycle.Result[bundleModel]{Model: m}
}
