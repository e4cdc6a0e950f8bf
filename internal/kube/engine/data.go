package engine

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// HoldsOthers lists the kinds whose deletion takes other objects or data with it.
var HoldsOthers = []string{"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume"}

// HoldsData reports whether something is lost that making the object again does not bring back:
// stored data, what an operator keeps for a custom resource, or a load balancer's address.
func HoldsData(o object.Object) bool {
	switch o.Ref().GroupKind() {
	case "Service":
		return o.String("spec", "type") == "LoadBalancer"
	case "StatefulSet.apps":
		return Irreplaceable(o)
	}
	return MayHoldData(o.Ref())
}

// MayHoldData reports whether an object of this kind can hold data.
func MayHoldData(ref object.Ref) bool {
	dependsOnSpec := ref.GroupKind() == "Service" || ref.GroupKind() == "StatefulSet.apps"
	return dependsOnSpec || slices.Contains(HoldsOthers, ref.Kind) || !builtin.IsKubernetesGroup(ref.Group())
}

// Irreplaceable reports whether deleting an object deletes others, or stored data. No setting has such an object replaced.
func Irreplaceable(o object.Object) bool {
	deletesClaims := o.String("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
	return deletesClaims || slices.Contains(HoldsOthers, o.Ref().Kind)
}
