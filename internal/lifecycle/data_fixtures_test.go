package lifecycle_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

const (
	dataRefusal = "The plan would delete data that is still wanted"
	theClaim    = "v1 PersistentVolumeClaim data"
	// theInnerClaim is in the Namespace extraNamespace.
	theInnerClaim = "v1 PersistentVolumeClaim @ns-extra/data"
)

// claimIn returns the PersistentVolumeClaim data, with annotations.
func claimIn(namespace, annotations string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: %q, annotations: {%s}},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, namespace, annotations)
}

// namespaceClaimants can each manage the Namespace extraNamespace.
func namespaceClaimants() []claimant {
	all := []claimant{{"typed", "kubernetes_namespace_v1", func(name string) string {
		return fmt.Sprintf("resource \"kubernetes_namespace_v1\" %q {\nmetadata { name = \"@ns-extra\" }\n}", name)
	}}}
	for _, f := range families {
		all = append(all, claimant{f.Name, f.Type, func(name string) string { return f.Resource(name, extraNamespace) }})
	}
	return all
}

// keeps returns a check that objects still have the UIDs that they have now, and are not being deleted.
func keeps(w *workspace, names ...string) func() {
	w.T.Helper()
	uids := map[string]string{}
	for _, name := range names {
		uids[name] = w.UID(name)
	}
	scope := w.Scope
	return func() {
		scope.T.Helper()
		for name, uid := range uids {
			scope.Holds(name, "metadata.uid", uid, "metadata.deletionTimestamp", "null")
		}
	}
}

// alone returns a workspace for a test that sets a variable, and so cannot run beside others.
func alone(t *testing.T) *workspace { return providertest.In(kubetest.On(t, kubetest.Shared(t))) }

// awaitWidgets returns once the CRD of widgetDefinition is served.
func awaitWidgets(w *kubetest.Scope) {
	w.T.Helper()
	w.Check(testcluster.Eventually(w.T.Context(), func(ctx context.Context) (bool, error) {
		_, err := w.Cluster.Client.List(ctx, w.Ref(theWidget))
		return err == nil, nil
	}))
}
