package bundle

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// definitionsWave holds the Namespaces and CRDs that name no wave. They come before all else, hooks included.
const definitionsWave = math.MinInt32

// ErrOnlyHooks refuses a bundle that would hold no object.
var ErrOnlyHooks = errors.New("every document of the bundle is a hook, so it would hold no object. Add one, or leave honor_annotations unset")

// schedule is a bundle's documents, sorted by their annotations into objects and hooks.
type schedule struct {
	objects Documents
	// waves holds those that an annotation gives, by key.
	waves map[string]int
	hooks []hook
	// release stands for all documents. It is empty without hooks, which run when it changes.
	release string
}

func (s Spec) schedule() (schedule, error) {
	all, err := s.Documents()
	if err != nil || len(s.Honor) == 0 {
		return schedule{objects: all}, err
	}
	sorted := schedule{objects: Documents{}, waves: map[string]int{}}
	var digests []object.Digest
	for _, key := range slices.Sorted(maps.Keys(all)) {
		digests = append(digests, all[key].digest)
		err := sorted.add(key, all[key], s.Honor)
		if err != nil {
			return schedule{}, err
		}
	}
	if len(sorted.objects) == 0 {
		return schedule{}, ErrOnlyHooks
	}
	if len(sorted.hooks) > 0 {
		sorted.release = string(object.Sum(object.JSON(digests)))
	}
	slices.SortStableFunc(sorted.hooks, compareHooks)
	return sorted, nil
}

func (s *schedule) add(key string, d Document, honor []string) error {
	// Argo CD too reads Helm's annotations only where its own are absent.
	for _, tool := range []dialect{argo, helm} {
		if !slices.Contains(honor, tool.name) {
			continue
		}
		h, err := tool.read(d)
		if err != nil {
			return err
		}
		if h != nil {
			s.hooks = append(s.hooks, *h)
			return nil
		}
	}
	s.objects[key] = d
	if !slices.Contains(honor, argo.name) || d.head.Object.Field("metadata", "annotations", argo.weight) == nil {
		return nil
	}
	wave, err := number(d.head.Object, argo.weight)
	s.waves[key] = wave
	return err
}

// hookKinds is the order in which Helm and Argo CD both install these kinds. All others come after.
var hookKinds = []string{
	"Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodDisruptionBudget", "ServiceAccount", "Secret", "ConfigMap",
	"StorageClass", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding",
	"Role", "RoleBinding", "Service", "DaemonSet", "Pod", "Deployment", "StatefulSet", "Job", "CronJob", "Ingress",
}

// compareHooks orders by weight. Within one, Argo CD goes by kind and then name. Helm's manual
// says the same, but Helm goes by name first, and charts rely on what it does.
func compareHooks(a, b hook) int {
	rank := func(h hook) uint { return uint(slices.Index(hookKinds, h.Ref().Kind)) }
	byKind := cmp.Compare(rank(a), rank(b))
	byName := cmp.Compare(a.Ref().Name, b.Ref().Name)
	first := cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.tool, b.tool))
	if a.tool == helm.name {
		return cmp.Or(first, byName, byKind)
	}
	return cmp.Or(first, byKind, byName)
}

// hookKeys returns the set of the hooks' objects.
func (s schedule) hookKeys() map[string]bool {
	keys := map[string]bool{}
	for _, each := range s.hooks {
		keys[builtin.Key(each.Ref())] = true
	}
	return keys
}

// at returns the hooks of a phase, in order.
func (s schedule) at(moment phase) []hook {
	return slices.DeleteFunc(slices.Clone(s.hooks), func(h hook) bool { return !slices.Contains(h.phases, moment) })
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

// wavesOf returns the waves that have something to write or a hook to run, after the definitions.
func (s schedule) wavesOf(batches []batch) []int {
	var waves []int
	for _, each := range batches {
		waves = append(waves, each.wave)
	}
	for _, each := range s.at(withWave) {
		waves = append(waves, each.weight)
	}
	slices.Sort(waves)
	return slices.DeleteFunc(slices.Compact(waves), func(wave int) bool { return wave == definitionsWave })
}
