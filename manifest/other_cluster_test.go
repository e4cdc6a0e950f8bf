package manifest_test

import (
	"slices"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

func TestEveryTypedResourceFollowsItsCluster(t *testing.T) {
	t.Parallel()
	types := slices.DeleteFunc(wholeTypes(t, false), func(name string) bool { return name == policyType })
	w := createExamples(t, types, false)
	blocks := append(exampleBlocks(t, types), `provider "kubernetes" { dry_run = unknown(false) }`)
	updates := actions{}
	for _, address := range w.Addresses() {
		updates[address] = providertest.Update
	}

	w.Requests()
	w.Config(blocks...).Apply().Does(updates)
	w.WroteNothing()

	w.Config(blocks...).RunSaved(func() {
		cluster := kubetest.Must(testcluster.Start(t.Context(), testcluster.Options{}))(t)
		t.Cleanup(cluster.Stop)
		w.Connect(w.Twin(cluster))
		w.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)
	}).Succeeded().Does(updates)
	w.Settles()
}
