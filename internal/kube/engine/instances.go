package engine

import (
	"context"
	"errors"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// DefinedBy returns where the objects of a CRD are listed. It is zero if the CRD is gone.
func (e *Engine) DefinedBy(ctx context.Context, ref object.Ref) (cluster.Resource, error) {
	crd, err := e.Get(ctx, ref)
	if err != nil || crd == nil {
		return cluster.Resource{}, err
	}
	version := listedVersion(crd)
	if version == "" {
		return cluster.Resource{}, errors.New("no version is served")
	}
	return cluster.Resource{
		APIVersion: crd.String("spec", "group") + "/" + version,
		Kind:       crd.String("spec", "names", "kind"),
		Plural:     crd.String("spec", "names", "plural"),
		Namespaced: crd.String("spec", "scope") == "Namespaced",
	}, nil
}

// listedVersion prefers the storage version, which needs no conversion webhook.
func listedVersion(crd object.Object) string {
	var name string
	for _, version := range crd.Maps("spec", "versions") {
		if version["served"] == true && (name == "" || version["storage"] == true) {
			name = version.String("name")
		}
	}
	return name
}
