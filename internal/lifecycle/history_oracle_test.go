package lifecycle_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var dryRunAll = []string{metav1.DryRunAll}

func collectionOf(s *kubetest.Scope, body object.Object) dynamic.ResourceInterface {
	return kubetest.Must(s.Cluster.Client.Resource(body.Ref()))(s.T)
}

func namedBody(s *kubetest.Scope, body object.Object, name string) object.Object {
	body = body.Copy()
	body.Set(name, "metadata", "name")
	body.Set(s.Namespace, "metadata", "namespace")
	return body
}

// freshCreate returns what the server would make of a body, or nil if it is invalid.
func freshCreate(s *kubetest.Scope, body object.Object) object.Object {
	created, err := collectionOf(s, body).Create(s.T.Context(), &unstructured.Unstructured{Object: body}, metav1.CreateOptions{DryRun: dryRunAll})
	if apierrors.IsInvalid(err) {
		return nil
	}
	s.Check(err)
	return created.Object
}

// serverTakes reports whether both bodies are valid, and a whole-object update leads from one to the other.
func serverTakes(s *kubetest.Scope, edit bodyEdit) bool {
	before := namedBody(s, edit.before, "trial")
	after := namedBody(s, edit.after, "trial")
	if freshCreate(s, before) == nil || freshCreate(s, after) == nil {
		return false
	}
	created := s.Create("trial", before)
	defer discardObject(s, before)
	// Only a custom resource demands a version. The others have controllers, which would outdate it.
	if before.String("kind") == "Router" {
		after.Set(created.ResourceVersion(), "metadata", "resourceVersion")
	}
	_, err := collectionOf(s, after).Update(s.T.Context(), &unstructured.Unstructured{Object: after}, metav1.UpdateOptions{DryRun: dryRunAll})
	if apierrors.IsInvalid(err) {
		return false
	}
	s.Check(err)
	return true
}

// discardObject frees node ports, and spares the controllers their work.
func discardObject(s *kubetest.Scope, body object.Object) {
	err := collectionOf(s, body).Delete(s.T.Context(), body.Ref().Name, metav1.DeleteOptions{})
	if !apierrors.IsNotFound(err) {
		s.Check(err)
	}
}

// differencesFrom lists where a live object is not what a fresh create gives.
func differencesFrom(fresh, live object.Object) []string {
	wanted := comparedValues(fresh)
	found := comparedValues(live)
	all := maps.Clone(wanted)
	maps.Copy(all, found)
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if found[path] != wanted[path] {
			lines = append(lines, fmt.Sprintf("%s is %q, not %q", path, found[path], wanted[path]))
		}
	}
	return lines
}

// comparedValues gives the text at each path, without status, bookkeeping and what the server allocates.
func comparedValues(o object.Object) map[string]string {
	o = o.Copy()
	o.Remove("status")
	for _, key := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		o.Remove("metadata", key)
	}
	annotations := o.Map("metadata", "annotations")
	maps.DeleteFunc(annotations, func(key string, _ any) bool {
		isControllers := key == "deployment.kubernetes.io/revision" || key == "deprecated.daemonset.template.generation"
		return isControllers || key == object.LastApplied || strings.HasPrefix(key, "kubemux.io/")
	})
	if len(annotations) == 0 {
		o.Remove("metadata", "annotations")
	}
	values := map[string]string{}
	o.Walk(func(path object.Path, value any) bool {
		switch value.(type) {
		case map[string]any:
			values[path.String()] = "a mapping"
		case []any:
			values[path.String()] = "a list"
		default:
			values[path.String()] = string(object.JSON(value))
		}
		if slices.ContainsFunc(path, isAllocated) {
			values[path.String()] = "allocated"
		}
		return true
	})
	return values
}

func isAllocated(step object.Step) bool {
	return step.Key == "clusterIP" || step.Key == "clusterIPs" || step.Key == "nodePort"
}
