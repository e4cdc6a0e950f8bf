package bundle

import (
	"cmp"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// phase is a point of a run at which hooks run.
type phase int

const (
	preInstall phase = iota
	postInstall
	preUpgrade
	postUpgrade
	preDelete
	postDelete
	// withWave is together with the objects of the hook's wave.
	withWave
	onFailure
)

func (p phase) isOfDestroy() bool { return p == preDelete || p == postDelete }

// moment is when a hook's object is deleted.
type moment int

const (
	beforeRun moment = iota
	afterSuccess
	afterFailure
)

// dialect is how one tool reads hooks and runs them. Its methods are pure.
type dialect interface {
	// read returns a document as a hook, if the tool calls it one.
	read(Document) (hook, bool)
	// nameOf returns the tool's word for a phase.
	nameOf(phase) string
	// compare orders two hooks of the same weight.
	compare(a, b hook) int
	// check returns what a started hook is awaited for. It may be nil.
	check(hook) ready.Check

	// start returns the steps that run the hooks of one weight.
	start(phase, []hook) []step
	// endPhase returns the steps that follow all the hooks of a phase.
	endPhase(phase, []hook) []step
	// endRun returns the steps that follow all the hooks of an install or upgrade.
	endRun([]hook) []step
	// abandon returns the hooks to delete when the last of some steps has failed.
	abandon([]step) []hook
}

// hook is a document that is run, not kept: the bundle does not claim its object or watch it for drift.
type hook struct {
	Document
	// key is that of the document. Several hooks may name one object.
	key     string
	dialect dialect
	// phases is empty for a hook that never runs here, such as a test.
	phases   []phase
	weight   int
	deleteAt []moment
	// namePrefix is set for a hook that gets a new name at each run.
	namePrefix string
	// twin is the document of the bundle's ordinary object of the same name. It may be nil.
	twin *Document
	// misread tells of annotations that the tool passes over.
	misread []string
}

// isTask reports whether a hook does its work once, when it is created.
func (h hook) isTask() bool { return ready.Succeeded(h.Ref()) != nil }

// succeeded judges the object of a task.
func (h hook) succeeded(live object.Object) ready.Status { return ready.Succeeded(h.Ref())(live) }

func (h hook) runsAt(at phase) bool { return slices.Contains(h.phases, at) }

// deletedAt is false for the kinds that would take other objects or data with them, whatever the policy.
func (h hook) deletedAt(when moment) bool {
	return slices.Contains(h.deleteAt, when) && !slices.Contains(HoldsOthers, h.Ref().Kind)
}

// shown returns the name under which a plan has the hook.
func (h hook) shown() object.Ref {
	ref := h.Ref()
	if h.namePrefix != "" {
		ref.Name = h.namePrefix + "*"
	}
	return ref
}

// where returns the hooks that pass a test, in their order.
func where(hooks []hook, passes func(hook) bool) []hook {
	var found []hook
	for _, each := range hooks {
		if passes(each) {
			found = append(found, each)
		}
	}
	return found
}

func deletedAt(hooks []hook, when moment) []hook {
	return where(hooks, func(each hook) bool { return each.deletedAt(when) })
}

func ofDialect(hooks []hook, tool dialect) []hook {
	return where(hooks, func(each hook) bool { return each.dialect == tool })
}

// installOrder is the order of kinds that Helm has, and that Argo CD has taken from it.
var installOrder = []string{
	"PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy", "PodDisruptionBudget",
	"ServiceAccount", "Secret", "ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition",
	"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "DaemonSet", "Pod", "ReplicationController", "ReplicaSet",
	"Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob", "IngressClass", "Ingress", "APIService",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}

// compareKinds puts the kinds that installOrder lacks last, and does not tell them apart.
func compareKinds(a, b hook) int {
	rank := func(h hook) int {
		if at := slices.Index(installOrder, h.Ref().Kind); at >= 0 {
			return at
		}
		return len(installOrder)
	}
	return cmp.Compare(rank(a), rank(b))
}

// hookNames returns the hooks that either tool's annotation names, in lower case.
func hookNames(o object.Object) []string {
	return append(claims.Words(o, claims.HelmHook), claims.Words(o, argoHook)...)
}

// neverObjects are the hooks that would do harm, or nothing of use, if they were applied with the release.
var neverObjects = []string{
	"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success", "test-failure",
	"predelete", "postdelete", "syncfail",
}

// isNeverObject reports whether a document is a hook only for deletes, failures, rollbacks or tests.
func isNeverObject(o object.Object) bool {
	names := hookNames(o)
	isOther := func(name string) bool { return !slices.Contains(neverObjects, name) }
	return len(names) > 0 && !slices.ContainsFunc(names, isOther)
}

// generatedSuffix stands in for the part of a hook's name that generateName leaves open.
const generatedSuffix = "hook"

// nameGeneratedHook gives a name to a hook that has only a prefix, since documents go by their names.
func nameGeneratedHook(o object.Object) {
	prefix := o.String("metadata", "generateName")
	if prefix != "" && o.Ref().Name == "" && len(hookNames(o)) > 0 {
		o.Set(prefix+generatedSuffix, "metadata", "name")
	}
}

// generatedPrefix returns the generateName of a document that nameGeneratedHook has named, or "".
func generatedPrefix(o object.Object) string {
	prefix := o.String("metadata", "generateName")
	if o.Ref().Name != prefix+generatedSuffix {
		return ""
	}
	return prefix
}
