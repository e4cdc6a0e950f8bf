package migration

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// store has the server write one listed object as it is. It reports whether that shows that etcd held it in another form.
func (m *Migration) store(ctx context.Context, eng *engine.Engine, listed object.Object) (outdated bool, err error) {
	ref := listed.Ref()
	read := func(ctx context.Context, target cluster.Target) (object.Object, error) {
		if first := listed; first != nil {
			listed = nil
			return first, nil
		}
		return eng.Cluster().Get(ctx, target)
	}
	target := m.collection(m.Storage).At(ref)
	err = eng.Rewrite(ctx, target, read, func(live object.Object) error {
		owners := m.ownersOf(live)
		sameOwners := object.Equal(owners, live.List("metadata", "managedFields"))
		result, err := m.write(ctx, eng.Cluster(), target, live, owners)
		if sameOwners && wasOvertaken(err) {
			return nil
		}
		// A change of managedFields gives a new resourceVersion by itself.
		outdated = err == nil && sameOwners && result.ResourceVersion() != live.ResourceVersion()
		return err
	})
	if err == nil || cluster.IsNotFound(err) {
		return outdated, nil
	}
	return false, cluster.About(ref, fmt.Errorf("storing it as %s: %w", m.Storage, err))
}

// wasOvertaken reports whether someone else has written the object since it was read, and so has stored it anew.
func wasOvertaken(err error) bool { return cluster.IsStale(err) && !cluster.IsQuotaConflict(err) }

// write patches nothing but an object's managedFields, once a dry run has shown that nothing else changes.
func (m *Migration) write(ctx context.Context, client *cluster.Client, target cluster.Target, live object.Object, owners []any) (object.Object, error) {
	send := func(over object.Object, dryRun bool) (object.Object, error) {
		patch := object.Object{}
		patch.Set(over.ResourceVersion(), "metadata", "resourceVersion")
		if len(owners) > 0 {
			patch.Set(owners, "metadata", "managedFields")
		}
		return client.Patch(ctx, target, types.MergePatchType, object.JSON(patch), cluster.Write{Manager: manager, DryRun: dryRun})
	}
	// A refusal may quote the object.
	fields.HideSecrets(ctx, live)
	trial, err := send(live, true)
	if err != nil {
		return nil, err
	}
	err = m.checkUnchanged(live, trial)
	if err != nil {
		return nil, err
	}
	result, err := send(live, false)
	if err != nil || !isOwnedByUs(result) {
		return result, err
	}
	// The server has counted the new version's defaults as ours.
	return send(result, false)
}

// checkUnchanged refuses a write that would alter an object. The new version's defaults come with that version in any case.
func (m *Migration) checkUnchanged(live, trial object.Object) error {
	if len(live.List("metadata", "managedFields")) > 0 && len(trial.List("metadata", "managedFields")) == 0 {
		return m.refuse("the server would drop the managedFields of %s, as it does when an object does not fit the schema of %s. "+
			"Correct the object, and apply again", live.Ref(), m.Storage)
	}
	expected := live.Sendable()
	withDefaults(map[string]any(expected), schemaOf(m.definition(), m.Storage))
	changes := fields.Diff(expected, trial.Sendable())
	if len(changes) == 0 {
		return nil
	}
	return m.refuse("writing %s again would change %s, through an admission webhook or policy. "+
		"Write such objects once yourself, or exempt them from it, and apply again", live.Ref(), strings.Join(describe.Paths(changes), ", "))
}
