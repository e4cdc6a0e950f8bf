package kubectl

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

const (
	bundleType = "kubectl_manifests"

	statusComplete      = "complete"
	statusPartlyCreated = "partly created"
	statusPartlyUpdated = "partly updated"
)

// Schema has the arguments of kubectl_manifest that make sense for many objects.
func (bundleHandler) Schema() schema.Schema {
	attributes := bundleAttributes()
	attributes["override_namespace"] = overrideNamespace()
	attributes["yaml_body"] = schema.StringAttribute{
		Required: true, Sensitive: true,
		MarkdownDescription: "Any number of YAML documents, `List` kinds included, in any order. It may be unknown at plan, but not empty. " +
			"From 16 KiB it is packed, unless `state_storage` is `full`.",
	}
	attributes["default_namespace"] = schema.StringAttribute{
		Optional:   true,
		Validators: []validator.String{stringvalidator.ConflictsWith(path.MatchRoot("override_namespace"))},
		MarkdownDescription: "Namespace for the documents that name none, hooks included, as with `kubectl -n` and Helm. " +
			"Changing it creates their objects in the new namespace, and prunes the old ones. Conflicts with `override_namespace`.",
	}
	attributes["honor_annotations"] = schema.SetAttribute{
		Optional: true, ElementType: types.StringType,
		Validators: []validator.Set{setvalidator.ValueStringsAre(stringvalidator.OneOf("helm", "argocd"))},
		MarkdownDescription: "Whose annotations to follow: `helm` for hooks, their weights and delete policies, and `argocd` for sync waves and hooks. " +
			"A hook that is only for deletes, failures, rollbacks or tests is never applied as an object.",
	}
	return schema.Schema{
		MarkdownDescription: "Manages a whole YAML bundle. It applies the objects server-side in dependency order, " +
			"adopts those that exist, and prunes those that leave the body.",
		Attributes: attributes, Blocks: bundleBlocks(),
	}
}

// bundleAttributes and bundleBlocks declare Bundle.
func bundleAttributes() map[string]schema.Attribute {
	attributes := sharedArguments()
	attributes["wait_for_rollout"] = flag(true, "Once all is applied, wait until each written object is ready: a workload by its rollout, "+
		"any other by its conditions. Defaults to `true`.")
	attributes["also_prune"] = schema.SetAttribute{
		Optional: true, ElementType: types.StringType,
		Validators: []validator.Set{setvalidator.ValueStringsAre(stringvalidator.OneOf(bundle.HoldsOthers...))},
		MarkdownDescription: "Which of `Namespace`, `CustomResourceDefinition`, `PersistentVolumeClaim` and `PersistentVolume` are deleted when " +
			"they leave the body. By default they stay in the cluster, since all that they hold would go with them. " +
			"A destroy keeps a CRD that still has objects, and a Namespace that the bundle adopted or that holds others' claims, unless its kind is named here.",
	}
	attributes["wait_for_jobs"] = schema.BoolAttribute{
		Optional: true, MarkdownDescription: "Wait until each written Job has ended. A Job that is seen to fail is an error in any case. Defaults to `false`.",
	}
	attributes["replace_on_immutable"] = schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Replace an object when the server confirms that an edit cannot be made in place. " +
			"A Namespace, CRD, claim or volume is never replaced. Defaults to `false`.",
	}
	attributes["restart_on_change"] = schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Restart a Deployment, StatefulSet or DaemonSet when an apply changes the data of a ConfigMap or Secret " +
			"of this bundle that it uses. Turning this on or off restarts nothing. Defaults to `false`.",
	}
	attributes["migrate_stored_versions"] = schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Before a CRD drops a version that its `status.storedVersions` lists, write all its objects again, unchanged, " +
			"and trim that list. The plan fails if an object would lose a field. Defaults to `false`.",
	}
	attributes["rerun_hooks"] = schema.StringAttribute{
		Optional:            true,
		MarkdownDescription: "Any text. A new value runs the upgrade hooks again, or the install hooks if it starts with `install`. Removing it runs none.",
	}
	attributes["id"] = result("The bundle's ownership mark, which its objects carry in the annotation `" + object.HeldBy + "`.")
	attributes["status"] = result("`complete`, or after a failed apply `partly created` or `partly updated`.")
	attributes["planned_changes"] = result("The objects that the plan adds, changes, repairs or prunes, with the changed paths. " +
		"Deletes and security changes come first, and a change that many share is shown once. It is null again from the next plan.")
	attributes["drift"] = result("A line for each object that was changed or deleted outside Terraform, with the changed paths. Null if there is none.")
	attributes["inventory"] = schema.StringAttribute{
		Computed: true, Sensitive: true,
		MarkdownDescription: "The applied objects, as a JSON object of import ids and UIDs. It is marked sensitive only to keep plans short.",
	}
	attributes["finished_jobs"] = result("The provider's record of the Jobs with a time to live, which are not run again once they are gone. Its format may change.")
	return attributes
}

func bundleBlocks() map[string]schema.Block {
	return map[string]schema.Block{"timeouts": timeoutsBlock(), "rule": ruleBlock()}
}

// upgradeBundle is the part of a Layout's Upgrade that every Bundle needs.
func upgradeBundle(state packing.State) {
	// Terraform would print the last plan's lines as removed, among this plan's.
	delete(state, "planned_changes")
	if state.IsNull("rule") {
		// Terraform gives a configuration without such blocks an empty list.
		state["rule"] = []byte("[]")
	}
}

func bundleLayout() packing.Layout {
	return packing.Layout{
		Attribute: "yaml_body", Codec: textCodec{bundle: true}, KeptEmpty: keptEmpty,
		Upgrade: func(_ *packing.Exchange, _ int64, state packing.State) error {
			upgradeBundle(state)
			moveFinishedJobs(state)
			return nil
		},
		Unpack: func(*packing.Exchange, packing.State, packing.Incumbent) (int64, error) {
			return 0, errors.New("only kubemux has this resource type. Put its documents into kubectl_manifest resources, " +
				"which adopt the objects, and take it out of state with terraform state rm")
		},
	}
}

// moveFinishedJobs opens the state of a failed first apply whose inventory has entries of the form "UID ran DIGEST".
func moveFinishedJobs(state packing.State) {
	if state.Text("status") != statusPartlyCreated {
		return
	}
	var inventory bundle.Inventory
	_ = json.Unmarshal([]byte(state.Text("inventory")), &inventory) // One that cannot be read has no such entry.
	jobs := bundle.FinishedJobs{}
	for id, entry := range inventory {
		if uid, digest, ran := strings.Cut(entry, " ran "); ran {
			inventory[id] = uid
			jobs[id] = track.Open(track.Stored{UID: uid}).Salted(object.Digest(digest))
		}
	}
	if len(jobs) > 0 {
		state["inventory"] = object.JSON(string(object.JSON(inventory)))
		state["finished_jobs"] = object.JSON(string(object.JSON(jobs)))
	}
}
