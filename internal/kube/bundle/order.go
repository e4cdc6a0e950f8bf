package bundle

import (
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// stage is when an object is applied. Deletion runs in reverse.
type stage int

const (
	stageDefinitions stage = iota
	// stagePolicies holds what admission reads when it judges later objects.
	stagePolicies
	stageSupport
	stageWorkloads
	stageCustom
	// stageWebhooks is last, so that no webhook is called before its backend exists.
	stageWebhooks
)

func stageOf(ref object.Ref) stage {
	_, builtIn := builtin.Lookup(ref.APIVersion, ref.Kind)
	switch {
	case ref.IsContainer():
		return stageDefinitions
	case ref.Group() == "admissionregistration.k8s.io":
		return stageWebhooks
	case !builtIn:
		return stageCustom
	}
	switch ref.Kind {
	case "ServiceAccount", "Role", "ClusterRole", "PriorityClass", "RuntimeClass", "StorageClass", "IngressClass",
		"ResourceQuota", "LimitRange", "PersistentVolume", "CSIDriver":
		return stagePolicies
	case "RoleBinding", "ClusterRoleBinding", "ConfigMap", "Secret", "Service", "PersistentVolumeClaim", "NetworkPolicy":
		return stageSupport
	}
	return stageWorkloads
}

// inStages groups keys by the stage of their objects, in the order of applying.
func inStages(refs map[string]object.Ref) [][]string {
	stages := make([][]string, stageWebhooks+1)
	for _, key := range slices.Sorted(maps.Keys(refs)) {
		at := stageOf(refs[key])
		stages[at] = append(stages[at], key)
	}
	return stages
}
