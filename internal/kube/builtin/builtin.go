// Package builtin knows the kinds that Kubernetes itself serves, so that the common
// case needs neither discovery nor OpenAPI.
package builtin

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	batchv1beta1 "k8s.io/api/batch/v1beta1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Kind describes one kind in one API version.
type Kind struct {
	Plural     string
	Namespaced bool
	// Type is the Go struct of the kind.
	Type reflect.Type
	// Strategic says that Type's tags describe how its lists merge.
	Strategic bool
}

type key struct{ apiVersion, kind string }

// Lookup returns a built-in kind. A given cluster may be too old or too new to serve it.
func Lookup(apiVersion, kind string) (Kind, bool) {
	found, ok := table()[key{apiVersion, kind}]
	return found, ok
}

// Key is object.Ref.Key for a reference as it was written. A kind that is not compiled in is taken to be namespaced.
func Key(ref object.Ref) string {
	kind, known := Lookup(ref.APIVersion, ref.Kind)
	return ref.Scoped(!known || kind.Namespaced).Key()
}

const (
	namespaced    = true
	clusterScoped = false
)

var table = sync.OnceValue(func() map[key]Kind {
	kinds := map[key]Kind{}
	add := func(apiVersion string, scope bool, types ...reflect.Type) {
		for _, t := range types {
			kinds[key{apiVersion, t.Name()}] = Kind{
				Plural:     plural(t.Name()),
				Namespaced: scope,
				Type:       t,
				Strategic:  strings.HasPrefix(t.PkgPath(), "k8s.io/api/"),
			}
		}
	}
	add("v1", namespaced, of[corev1.ConfigMap](), of[corev1.Secret](), of[corev1.Pod](), of[corev1.PodTemplate](),
		of[corev1.Service](), of[corev1.ServiceAccount](), of[corev1.LimitRange](), of[corev1.ResourceQuota](),
		of[corev1.PersistentVolumeClaim](), of[corev1.ReplicationController](), of[corev1.Event](),
		of[corev1.Endpoints]()) //nolint:staticcheck // Deprecated, and still served.
	add("v1", clusterScoped, of[corev1.Namespace](), of[corev1.Node](), of[corev1.PersistentVolume]())
	add("apps/v1", namespaced, of[appsv1.Deployment](), of[appsv1.StatefulSet](), of[appsv1.DaemonSet](), of[appsv1.ReplicaSet]())
	add("batch/v1", namespaced, of[batchv1.Job](), of[batchv1.CronJob]())
	add("batch/v1beta1", namespaced, of[batchv1beta1.CronJob]())
	add("autoscaling/v1", namespaced, of[autoscalingv1.HorizontalPodAutoscaler]())
	add("autoscaling/v2", namespaced, of[autoscalingv2.HorizontalPodAutoscaler]())
	add("policy/v1", namespaced, of[policyv1.PodDisruptionBudget]())
	add("coordination.k8s.io/v1", namespaced, of[coordinationv1.Lease]())
	add("discovery.k8s.io/v1", namespaced, of[discoveryv1.EndpointSlice]())
	add("networking.k8s.io/v1", namespaced, of[networkingv1.Ingress](), of[networkingv1.NetworkPolicy]())
	add("networking.k8s.io/v1", clusterScoped, of[networkingv1.IngressClass]())
	add("rbac.authorization.k8s.io/v1", namespaced, of[rbacv1.Role](), of[rbacv1.RoleBinding]())
	add("rbac.authorization.k8s.io/v1", clusterScoped, of[rbacv1.ClusterRole](), of[rbacv1.ClusterRoleBinding]())
	add("storage.k8s.io/v1", clusterScoped, of[storagev1.StorageClass](), of[storagev1.CSIDriver](), of[storagev1.VolumeAttributesClass]())
	add("scheduling.k8s.io/v1", clusterScoped, of[schedulingv1.PriorityClass]())
	add("node.k8s.io/v1", clusterScoped, of[nodev1.RuntimeClass]())
	add("certificates.k8s.io/v1", clusterScoped, of[certificatesv1.CertificateSigningRequest]())
	add("admissionregistration.k8s.io/v1", clusterScoped,
		of[admissionv1.MutatingWebhookConfiguration](), of[admissionv1.ValidatingWebhookConfiguration](),
		of[admissionv1.ValidatingAdmissionPolicy](), of[admissionv1.ValidatingAdmissionPolicyBinding]())
	add("apiextensions.k8s.io/v1", clusterScoped, of[CustomResourceDefinition]())
	add("apiregistration.k8s.io/v1", clusterScoped, of[APIService]())
	return kinds
})

func of[T any]() reflect.Type { return reflect.TypeFor[T]() }

// plural holds for the kinds in the table, not for kinds in general.
func plural(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case name == "endpoints":
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case strings.HasSuffix(name, "y"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}

// kubernetesGroups are the API server's own groups under k8s.io. CRDs define others there, such as snapshot.storage.k8s.io.
var kubernetesGroups = []string{
	"admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates",
	"coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "networking", "node",
	"rbac.authorization", "resource", "scheduling", "storage", "storagemigration",
}

// IsKubernetesGroup reports whether an API group is one in which no CRD defines kinds.
func IsKubernetesGroup(group string) bool {
	name, underK8s := strings.CutSuffix(group, ".k8s.io")
	// The group of a CRD must have a dot.
	return !strings.Contains(group, ".") || underK8s && slices.Contains(kubernetesGroups, name)
}
