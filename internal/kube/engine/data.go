package engine

import (
	"slices"
	"strings"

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
	return dependsOnSpec || slices.Contains(HoldsOthers, ref.Kind) || !isKubernetesGroup(ref.Group())
}

// Irreplaceable reports whether deleting an object deletes others, or stored data. No setting has such an object replaced.
func Irreplaceable(o object.Object) bool {
	deletesClaims := o.String("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
	return deletesClaims || slices.Contains(HoldsOthers, o.Ref().Kind)
}

// kubernetesGroups are the API server's own groups under k8s.io. CRDs define others there, such as snapshot.storage.k8s.io.
var kubernetesGroups = []string{
	"admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates",
	"coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "networking", "node",
	"rbac.authorization", "resource", "scheduling", "storage", "storagemigration",
}

func isKubernetesGroup(group string) bool {
	name, underK8s := strings.CutSuffix(group, ".k8s.io")
	// The group of a CRD must have a dot.
	return !strings.Contains(group, ".") || underK8s && slices.Contains(kubernetesGroups, name)
}
