package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// This file is about what Kubernetes deletes together with a Namespace or a CRD.

// ContentsError reports the prune of a Namespace or CRD that would take with it an object which should stay.
type ContentsError struct{ Pruned, Wanted object.Ref }

func (e *ContentsError) Error() string {
	return fmt.Sprintf("%s has left yaml_body. Deleting it would also delete %s, which is still in yaml_body or is meant to stay in the cluster. "+
		"Nothing was changed. Put the document back, take %s out of also_prune, or have that object deleted too", e.Pruned, e.Wanted, e.Pruned.Kind)
}

// containers are the Namespaces and CRDs that a plan deletes.
type containers []object.Ref

func (p *Plan) containers() containers {
	return slices.DeleteFunc(slices.Clone(p.Deletes), func(ref object.Ref) bool {
		return !ref.IsContainer()
	})
}

// around returns the container that an object is deleted with. A CRD is named by its plural and its group.
func (c containers) around(ref object.Ref, plural string) (object.Ref, bool) {
	for _, container := range c {
		name := ref.Namespace
		if container.IsCRD() {
			name = plural + "." + ref.Group()
		}
		if container.Name == name {
			return container, true
		}
	}
	return object.Ref{}, false
}

// pluralOf asks the cluster, but only about a kind in the group of one of the CRDs. It is empty for a kind that
// is not served yet, and while the cluster is unknown: Terraform plans again before it applies.
func (c containers) pluralOf(ctx context.Context, cluster track.Cluster, ref object.Ref) string {
	mayDefine := func(container object.Ref) bool {
		return container.IsCRD() && container.DefinedGroup() == ref.Group()
	}
	if !slices.ContainsFunc(c, mayDefine) {
		return ""
	}
	eng, err := cluster.Engine()
	if err != nil {
		return ""
	}
	target, _ := eng.Locate(ctx, ref)
	return target.Plural
}

// checkContents fails if a prune would take with it an object, a hook, or something that the plan says will stay.
func (p *Plan) checkContents(ctx context.Context, cluster track.Cluster, next release) error {
	pruned := p.containers()
	if len(pruned) == 0 {
		return nil
	}
	var wanted []object.Ref
	for _, key := range slices.Sorted(maps.Keys(next.objects)) {
		wanted = append(wanted, next.objects[key].Ref())
	}
	for _, h := range next.hooks {
		wanted = append(wanted, h.Ref())
	}
	for _, entry := range p.Entries {
		if entry.Action == Forget {
			wanted = append(wanted, entry.Ref)
		}
	}
	for _, ref := range wanted {
		ref = p.scoped(ref)
		container, goes := pruned.around(ref, pruned.pluralOf(ctx, cluster, ref))
		if goes {
			return &ContentsError{Pruned: container, Wanted: ref}
		}
	}
	return nil
}

// admitContents corrects the lines of a destroy which say that an object stays, where its container does not.
func (p *Plan) admitContents() {
	deleted := p.containers()
	for i, entry := range p.Entries {
		container, goes := deleted.around(entry.Ref, entry.plural)
		if goes && entry.Action == Forget {
			p.Entries[i] = Entry{Action: Delete, Ref: entry.Ref, Reason: "it goes with " + container.String()}
		}
	}
}
