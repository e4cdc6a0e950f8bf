package bundle

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// rollingKinds replace their pods when their template changes. A CronJob's next pod reads the new data
// by itself, and a Job or a Pod could only be restarted by doing its work again.
var rollingKinds = []string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}

// configurationOf returns the ConfigMaps and Secrets that a workload's containers read, each once.
func configurationOf(workload object.Object) []object.Ref {
	var used []object.Ref
	seen := map[object.Ref]bool{}
	use := func(kind, name string) {
		ref := object.Ref{APIVersion: "v1", Kind: kind, Namespace: workload.Ref().Namespace, Name: name}
		if name != "" && !seen[ref] {
			seen[ref] = true
			used = append(used, ref)
		}
	}
	pod := workload.Map("spec", "template", "spec")
	for _, container := range slices.Concat(pod.Maps("initContainers"), pod.Maps("containers")) {
		for _, source := range container.Maps("envFrom") {
			use("ConfigMap", source.String("configMapRef", "name"))
			use("Secret", source.String("secretRef", "name"))
		}
		for _, variable := range container.Maps("env") {
			use("ConfigMap", variable.String("valueFrom", "configMapKeyRef", "name"))
			use("Secret", variable.String("valueFrom", "secretKeyRef", "name"))
		}
	}
	for _, volume := range pod.Maps("volumes") {
		use("ConfigMap", volume.String("configMap", "name"))
		use("Secret", volume.String("secret", "secretName"))
		for _, source := range volume.Maps("projected", "sources") {
			use("ConfigMap", source.String("configMap", "name"))
			use("Secret", source.String("secret", "name"))
		}
	}
	return used
}

func isConfiguration(ref object.Ref) bool { return ref.IsSecret() || ref.GroupKind() == "ConfigMap" }

// isData reports whether a path of a ConfigMap or Secret is one that pods read. stringData is folded into data before any comparison.
func isData(path object.Path) bool {
	return path.Within(object.Keys("data")) || path.Within(object.Keys("binaryData"))
}
