package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// If an update is killed, state does not get the objects that it has created. Should they then leave the
// body, nothing would prune them. So an update first notes their collections on an object that state has,
// and removes the note once it has succeeded. A refresh that finds the note looks there for the bundle's mark.

// maxPlaces bounds the note. Beyond it, a kind is looked for in all namespaces.
const maxPlaces = 200

// placesOf names the collections of some objects, each as apiVersion|kind|namespace.
func placesOf(refs []object.Ref) []string {
	inNamespace, anywhere := map[string]bool{}, map[string]bool{}
	for _, ref := range refs {
		kind := ref.APIVersion + "|" + ref.Kind + "|"
		inNamespace[kind+ref.Scoped(true).Namespace] = true
		anywhere[kind] = true
	}
	if len(inNamespace) > maxPlaces {
		return slices.Sorted(maps.Keys(anywhere))
	}
	return slices.Sorted(maps.Keys(inNamespace))
}

// addedPlaces names the collections in which an apply adds objects.
func (a *applier) addedPlaces() []string {
	var added []object.Ref
	for _, key := range a.due {
		if a.members[key] == nil {
			added = append(added, a.release.objects[key].Ref())
		}
	}
	return placesOf(added)
}

// findAdded makes members of the objects that a killed update has created. One that it has only adopted is left alone.
func (r *Record) findAdded(ctx context.Context, connection track.Cluster, id string) error {
	var places []string
	known := map[string]bool{}
	for _, m := range r.members {
		places = append(places, m.record.Adding()...)
		known[m.uid()] = true
	}
	if len(places) == 0 || !connection.Known() {
		return nil
	}
	eng, err := connection.Engine()
	if err != nil {
		return err
	}
	for _, place := range places {
		apiVersion, rest, _ := strings.Cut(place, "|")
		kind, namespace, _ := strings.Cut(rest, "|")
		collection := object.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace}
		for live, err := range eng.List(ctx, collection, engine.AllNamespaces, cluster.Query{MetadataOnly: true}) {
			if err != nil && !cluster.LacksKind(err) {
				notice.Warn(ctx, "Cannot look for the objects of an unfinished update", fmt.Sprintf(
					"The last update of a bundle may have created objects that state lacks, so that they are not pruned: %v.", err))
			}
			ref := object.Ref{APIVersion: apiVersion, Kind: kind, Namespace: live.Ref().Namespace, Name: live.Ref().Name}
			if !known[live.UID()] && r.members[builtin.Key(ref)] == nil && wasCreatedBy(live, id) {
				r.addUnapplied(ref)
			}
		}
	}
	return nil
}

// wasCreatedBy asks managedFields too, since controllers copy annotations to the objects that they make.
func wasCreatedBy(live object.Object, id string) bool {
	mark := fields.LayoutFor(live, fields.Managers{}).Key("metadata", "annotations", object.HeldBy)
	wasApplied := len(mark.Owners.Where(func(entry *fields.Entry) bool { return entry.Applied })) > 0
	return wasApplied && claims.Of(live).Created(id) && len(live.List("metadata", "ownerReferences")) == 0
}
