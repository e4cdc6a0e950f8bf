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

// batch is the objects that are written or deleted side by side.
type batch struct {
	wave  int
	stage stage
	keys  []string
}

// inBatches groups objects by wave and then by stage, in the order of applying.
func inBatches(refs map[string]object.Ref, waves map[string]int) []batch {
	byWave := map[int]map[string]object.Ref{}
	for key, ref := range refs {
		wave, named := waves[key]
		if !named && stageOf(ref) == stageDefinitions {
			wave = definitionsWave
		}
		if byWave[wave] == nil {
			byWave[wave] = map[string]object.Ref{}
		}
		byWave[wave][key] = ref
	}
	var batches []batch
	for _, wave := range slices.Sorted(maps.Keys(byWave)) {
		for at, keys := range inStages(byWave[wave]) {
			if len(keys) > 0 {
				batches = append(batches, batch{wave: wave, stage: stage(at), keys: keys})
			}
		}
	}
	return batches
}

func keysOf(batches []batch) []string {
	var keys []string
	for _, each := range batches {
		keys = append(keys, each.keys...)
	}
	return keys
}

func inWave(batches []batch, wave int) []batch {
	return slices.DeleteFunc(slices.Clone(batches), func(each batch) bool { return each.wave != wave })
}
