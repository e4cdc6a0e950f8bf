package bundle

import (
	"cmp"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// rollingKinds replace their pods when their template changes. A CronJob's next pod reads the new data
// by itself, and a Job or a Pod could only be restarted by doing its work again.
var rollingKinds = []string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}

// configurationOf returns the ConfigMaps and Secrets that a workload's containers read, each once.
func configurationOf(workload object.Object) []object.Ref {
	return readBy(workload, func(object.Object) bool { return true })
}

// neededBy returns the objects without which a Job's or Pod's containers never start.
func neededBy(task object.Object) []object.Ref {
	account := object.Ref{APIVersion: "v1", Kind: "ServiceAccount", Namespace: task.Ref().Namespace, Name: podOf(task).String("serviceAccountName")}
	return append(readBy(task, func(reference object.Object) bool { return reference["optional"] != true }), account)
}

func podOf(workload object.Object) object.Object {
	if workload.Ref().GroupKind() == "Pod" {
		return workload.Map("spec")
	}
	return workload.Map("spec", "template", "spec")
}

// readBy returns the ConfigMaps and Secrets to which a pod has a reference that counts.
func readBy(workload object.Object, counts func(reference object.Object) bool) []object.Ref {
	var used []object.Ref
	seen := map[object.Ref]bool{}
	use := func(kind string, reference object.Object) {
		name := cmp.Or(reference.String("name"), reference.String("secretName"))
		ref := object.Ref{APIVersion: "v1", Kind: kind, Namespace: workload.Ref().Namespace, Name: name}
		if name != "" && counts(reference) && !seen[ref] {
			seen[ref] = true
			used = append(used, ref)
		}
	}
	pod := podOf(workload)
	for _, container := range slices.Concat(pod.Maps("initContainers"), pod.Maps("containers")) {
		for _, source := range container.Maps("envFrom") {
			use("ConfigMap", source.Map("configMapRef"))
			use("Secret", source.Map("secretRef"))
		}
		for _, variable := range container.Maps("env") {
			use("ConfigMap", variable.Map("valueFrom", "configMapKeyRef"))
			use("Secret", variable.Map("valueFrom", "secretKeyRef"))
		}
	}
	for _, volume := range pod.Maps("volumes") {
		use("ConfigMap", volume.Map("configMap"))
		use("Secret", volume.Map("secret"))
		for _, source := range volume.Maps("projected", "sources") {
			use("ConfigMap", source.Map("configMap"))
			use("Secret", source.Map("secret"))
		}
	}
	return used
}

func isConfiguration(ref object.Ref) bool { return ref.IsSecret() || ref.GroupKind() == "ConfigMap" }

// isData reports whether a path of a ConfigMap or Secret is one that pods read. stringData is folded into data before any comparison.
func isData(path object.Path) bool {
	return path.Within(object.Keys("data")) || path.Within(object.Keys("binaryData"))
}
