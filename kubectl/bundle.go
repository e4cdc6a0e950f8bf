package kubectl

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/overlap"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// Bundle holds what kubectl_manifests and kubectl_chart have in common: all but where their documents come from.
// Its methods translate for package bundle, which has the rules.
type Bundle struct {
	Arguments
	AlsoPrune             types.Set    `tfsdk:"also_prune"`
	WaitForJobs           types.Bool   `tfsdk:"wait_for_jobs"`
	ReplaceOnImmutable    types.Bool   `tfsdk:"replace_on_immutable"`
	RestartOnChange       types.Bool   `tfsdk:"restart_on_change"`
	MigrateStoredVersions types.Bool   `tfsdk:"migrate_stored_versions"`
	RerunHooks            types.String `tfsdk:"rerun_hooks"`
	Rules                 types.List   `tfsdk:"rule"`
	Status                types.String `tfsdk:"status"`
	Changes               types.String `tfsdk:"planned_changes"`
	Drift                 types.String `tfsdk:"drift"`
	Inventory             types.String `tfsdk:"inventory"`
	FinishedJobs          types.String `tfsdk:"finished_jobs"`
}

// withBundleAdvice returns the backend with the next steps that a bundle offers.
func withBundleAdvice(backend lifecycle.Backend) lifecycle.Backend {
	backend.Advice.Immutable = "Undo the change, or set replace_on_immutable, in a rule for this object alone. " +
		"Where that does not apply, as to an object that holds data, that helm.sh/resource-policy keeps or that another resource holds, " +
		"give the object a new name."
	return backend
}

func newBundleID() types.String { return types.StringValue(strings.ToLower(rand.Text())) }

// unfinished reports whether the bundle's first apply has failed.
func (m Bundle) unfinished() bool { return m.Status.ValueString() == statusPartlyCreated }

func (m Bundle) complete() bool { return m.Status.ValueString() == statusComplete }

// settings returns a spec that still lacks its documents.
func (m Bundle) settings(ctx context.Context) bundle.Spec {
	rules, _ := m.rules(ctx) // patched reports an invalid rule.
	spec := bundle.Spec{
		Rules:                 rules,
		ID:                    m.ID.ValueString(),
		Unfinished:            m.unfinished(),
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
	return spec
}

// patched returns some documents as the rules make them, and keeps the values that a spec masks out of messages.
func (m Bundle) patched(ctx context.Context, all bundle.Documents, masks bundle.Spec) (bundle.Documents, error) {
	rules, err := m.rules(ctx)
	if err != nil {
		return nil, err
	}
	all, err = all.Patched(rules)
	if err != nil {
		return nil, explain.Problemf("Invalid rule", "In this bundle, %v", err)
	}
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

// record returns the bundle's private state.
func (m Bundle) record(bodies *packing.Exchange) *bundle.Record {
	var stored bundle.Stored
	bodies.Record(&stored)
	var inventory bundle.Inventory
	_ = json.Unmarshal([]byte(m.Inventory.ValueString()), &inventory) // It is null before the first apply.
	var jobs bundle.FinishedJobs
	_ = json.Unmarshal([]byte(m.FinishedJobs.ValueString()), &jobs) // It is null without any.
	return bundle.Open(stored, inventory, jobs)
}

// store saves the record, and brings the attributes in line with it.
func (m *Bundle) store(bodies *packing.Exchange, record *bundle.Record) {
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
}

func (m *Bundle) refresh(ctx context.Context, call lifecycle.Call, record *bundle.Record, stored bundle.Spec) error {
	if err := record.Refresh(ctx, call, stored); err != nil {
		return err
	}
	m.Drift = types.StringNull()
	if lines := record.Drift(); len(lines) > 0 {
		m.Drift = types.StringValue(strings.Join(lines, "\n") + "\n")
	}
	m.store(call.Bodies, record)
	return nil
}

// create makes the first apply of a planned bundle, whose spec needs no id. It reports whether state must hold the result.
func (m *Bundle) create(ctx context.Context, call lifecycle.Call, next bundle.Spec) (bool, error) {
	record := m.record(call.Bodies)
	m.ID = newBundleID()
	next.ID = m.ID.ValueString()
	err := record.Create(ctx, call, next)
	record.NoteRules(next)
	if err != nil {
		m.Status = types.StringValue(statusPartlyCreated)
	}
	m.store(call.Bodies, record)
	return len(record.Inventory()) > 0, err
}

// update applies a planned bundle over a state.
func (m *Bundle) update(ctx context.Context, call lifecycle.Call, state Bundle, next, prior bundle.Spec) error {
	record := state.record(call.Bodies)
	err := record.Apply(ctx, call, next, prior)
	record.NoteRules(next)
	if err != nil && state.unfinished() {
		m.Status = state.Status
	} else if err != nil {
		m.Status = types.StringValue(statusPartlyUpdated)
	}
	m.store(call.Bodies, record)
	return err
}

// planDelete names the objects in a warning, since the plan of a delete has no attribute to show them in.
func (m Bundle) planDelete(ctx context.Context, call lifecycle.Call, typeName string, stored bundle.Spec) error {
	record := m.record(call.Bodies)
	stored.SkipDeleteHooks = call.Shared.SkipsDeleteHooks()
	found := record.PlanDelete(ctx, call, stored)
	if len(found.Entries) == 0 {
		return nil
	}
	// Terraform folds warnings that share a summary, so each bundle needs its own.
	deleted := "nothing (id " + m.ID.ValueString() + ")"
	if all := slices.Concat(found.Deletes, found.DeletesIfEmpty); len(all) > 0 {
		deleted = overlap.Headline(all)
	}
	notice.Warn(ctx, "Destroying a bundle deletes "+deleted, unwrapped(found.Lines()))
	intent := m.intent(typeName, found)
	intent.Removed = true
	intent.Groups = record.Groups(stored)
	return call.Intend(ctx, intent)
}

// unwrapped indents the lines of a detail, which Terraform would otherwise wrap.
func unwrapped(lines []string) string { return "  " + strings.Join(lines, "\n  ") }

func (m Bundle) destroy(ctx context.Context, call lifecycle.Call, stored bundle.Spec) error {
	stored.SkipDeleteHooks = call.Shared.SkipsDeleteHooks()
	err := m.record(call.Bodies).Delete(ctx, call, stored)
	if err != nil {
		// A refusal may quote a masked value, which parsing hides.
		_, _ = stored.Documents()
	}
	return err
}

// stateOf returns the state of a change, which is empty for a create.
func stateOf[Model any](change lifecycle.Change[Model]) Model {
	return *cmp.Or(change.State, new(Model))
}
