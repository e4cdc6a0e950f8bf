package fields

import (
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const rbacGroup = "rbac.authorization.k8s.io"

// podSecurityKeys say as whom a pod runs, and what it may reach. Custom resources mostly use the same names.
var podSecurityKeys = []string{
	"securityContext", "podSecurityContext", "containerSecurityContext", "privileged",
	"hostNetwork", "hostPID", "hostIPC", "hostUsers", "hostPort", "hostPath", "shareProcessNamespace", "runtimeClassName",
	"serviceAccount", "serviceAccountName", "automountServiceAccountToken", "serviceAccountToken",
}

// securityMarks are parts of the labels and annotations that do the same, or that aggregate a role.
var securityMarks = []string{
	"pod-security.kubernetes.io/", "apparmor.security.beta.kubernetes.io/", "seccomp.security.alpha.kubernetes.io/", "aggregate-to-",
	"eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account", "azure.workload.identity/",
}

// IsRBAC reports whether an object is a role or a binding.
func IsRBAC(ref object.Ref) bool { return ref.Group() == rbacGroup }

// holdsOnlyData reports whether a key such as privileged means nothing to the cluster in the object's content.
func holdsOnlyData(ref object.Ref) bool {
	return ref.IsCRD() || ref.IsSecret() || ref.GroupKind() == "ConfigMap"
}

// affectsSecurity reports whether a change is one of RBAC or pod security, or adds or removes something that holds one.
func affectsSecurity(ref object.Ref, change Change) bool {
	switch {
	case holdsOnlyData(ref), len(change.Path) == 0:
		return false
	case IsRBAC(ref) && change.Path[0].Key != "metadata":
		return true
	}
	inPath := slices.ContainsFunc(change.Path, func(step object.Step) bool { return isSecurityKey(step.Key) })
	return inPath || holdsSecurityKey(change.Old) || holdsSecurityKey(change.New)
}

func isSecurityKey(key string) bool {
	isMark := func(mark string) bool { return strings.Contains(key, mark) }
	return slices.Contains(podSecurityKeys, key) || slices.ContainsFunc(securityMarks, isMark)
}

func holdsSecurityKey(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if isSecurityKey(key) || holdsSecurityKey(field) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, holdsSecurityKey)
	}
	return false
}

// Privileges returns, as additions, the fields by which a new object reaches its node or lets pods do so.
// Most pods have an account and a securityContext, so those alone do not count.
func Privileges(o object.Object) []Change {
	if holdsOnlyData(o.Ref()) {
		return nil
	}
	var found []Change
	o.Walk(func(path object.Path, value any) bool {
		if len(path) > 1 && isPrivilege(path, value) {
			found = append(found, Change{Path: path, New: value})
			return false
		}
		return true
	})
	return found
}

func isPrivilege(path object.Path, value any) bool {
	switch path[len(path)-1].Key {
	case "privileged", "hostNetwork", "hostPID", "hostIPC", "hostProcess", "allowPrivilegeEscalation":
		return value == true
	case "hostPath", "hostPort":
		return value != nil && !IsZero(value)
	case "add":
		return path[len(path)-2].Key == "capabilities" && value != nil && !object.IsEmpty(value)
	case "pod-security.kubernetes.io/enforce":
		return value == "privileged"
	}
	return false
}
