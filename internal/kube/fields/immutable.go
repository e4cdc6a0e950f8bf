package fields

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Immutable is a field that the API does not let change, at least in some states of the object.
type Immutable struct {
	Path object.Path
	// Replaceable says that the object holds no data that its config lacks, so that
	// deleting it and making it again loses nothing.
	Replaceable bool
}

// replaceableFields are the immutable fields of the kinds that lose nothing when replaced.
var replaceableFields = map[string][]string{
	"Job.batch":                             {"spec.template"},
	"RoleBinding.rbac.authorization.k8s.io": {"roleRef"},

	"ClusterRoleBinding.rbac.authorization.k8s.io": {"roleRef"},
}

// immutableFields are those for which replacing the object may lose data or interrupt a service.
var immutableFields = map[string][]string{
	"Deployment.apps":       {"spec.selector"},
	"DaemonSet.apps":        {"spec.selector"},
	"ReplicaSet.apps":       {"spec.selector"},
	"StatefulSet.apps":      {"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"},
	"Job.batch":             {"spec.selector", "spec.completions", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy", "spec.backoffLimitPerIndex"},
	"Pod":                   {"spec"},
	"Service":               {"spec.clusterIP", "spec.clusterIPs", "spec.ipFamilies", "spec.loadBalancerClass", "spec.healthCheckNodePort"},
	"Secret":                {"type"},
	"PersistentVolumeClaim": {"spec"},
	"PersistentVolume":      {"spec"},
	"ResourceQuota":         {"spec.scopes", "spec.scopeSelector"},

	"StorageClass.storage.k8s.io":                   {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"CSIDriver.storage.k8s.io":                      {"spec"},
	"PriorityClass.scheduling.k8s.io":               {"value", "preemptionPolicy"},
	"IngressClass.networking.k8s.io":                {"spec.controller"},
	"RuntimeClass.node.k8s.io":                      {"handler"},
	"EndpointSlice.discovery.k8s.io":                {"addressType"},
	"CustomResourceDefinition.apiextensions.k8s.io": {"spec.scope", "spec.names.kind"},
}

// MaybeImmutable returns the changed fields that the server may refuse to change. It is only
// a reason to ask the server: a guess must never delete an object.
func MaybeImmutable(old object.Object, changes []Change) []Immutable {
	kind := old.Ref().GroupKind()
	replaceable := replaceableFields[kind]
	holdsConfig := kind == "ConfigMap" || kind == "Secret"
	if holdsConfig && old["immutable"] == true {
		replaceable = []string{"data", "binaryData", "immutable"}
	}
	var immutable []Immutable
	for _, field := range slices.Concat(replaceable, immutableFields[kind]) {
		path, _ := object.ParsePath(field) // The tables hold valid paths.
		if touches(changes, path) {
			immutable = append(immutable, Immutable{Path: path, Replaceable: slices.Contains(replaceable, field)})
		}
	}
	return immutable
}

// touches reports whether a change lies at, beneath or above the path.
func touches(changes []Change, path object.Path) bool {
	return slices.ContainsFunc(changes, func(change Change) bool {
		return change.Path.Within(path) || path.Within(change.Path)
	})
}
