package overlap

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// countTimeout bounds the counting for one resource, so that a slow cluster does not hold up the plan.
const countTimeout = 15 * time.Second

// commonKinds are counted in a Namespace. Finding all kinds would take full discovery, and a request for each.
var commonKinds = []object.Ref{
	{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
	{APIVersion: "v1", Kind: "Secret"},
	{APIVersion: "v1", Kind: "ConfigMap"},
	{APIVersion: "v1", Kind: "Service"},
	{APIVersion: "v1", Kind: "Pod"},
	{APIVersion: "apps/v1", Kind: "Deployment"},
	{APIVersion: "apps/v1", Kind: "StatefulSet"},
	{APIVersion: "apps/v1", Kind: "DaemonSet"},
	{APIVersion: "batch/v1", Kind: "Job"},
	{APIVersion: "batch/v1", Kind: "CronJob"},
	{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"},
}

// tally is the count of one kind, or the reason why there is none.
type tally struct {
	kind string
	cluster.Count
	err error
}

// warnOfContents says how many objects go with each Namespace and CRD among the deleted. It connects only if there is one.
func warnOfContents(ctx context.Context, connect Connect, deleted []object.Ref) {
	holders := slices.DeleteFunc(deleted, func(ref object.Ref) bool { return !ref.IsContainer() })
	if len(holders) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	eng, err := connect()
	for _, ref := range holders {
		ref = ref.Scoped(false)
		switch {
		case err != nil:
			warnOfTallies(ctx, ref, []tally{{kind: "Its objects", err: err}})
		case ref.IsCRD():
			warnOfTallies(ctx, ref, countInstances(ctx, eng, ref))
		default:
			warnOfTallies(ctx, ref, countInNamespace(ctx, eng, ref.Name))
		}
	}
}

func countInNamespace(ctx context.Context, eng *engine.Engine, namespace string) []tally {
	tallies := make([]tally, len(commonKinds))
	var group sync.WaitGroup
	for i, ref := range commonKinds {
		kind, _ := builtin.Lookup(ref.APIVersion, ref.Kind)
		resource := cluster.Resource{APIVersion: ref.APIVersion, Kind: ref.Kind, Plural: kind.Plural, Namespaced: true}
		group.Go(func() {
			count, err := eng.Cluster().Count(ctx, cluster.Target{Resource: resource, Namespace: namespace})
			tallies[i] = tally{kind: ref.Kind, Count: count, err: err}
		})
	}
	group.Wait()
	return tallies
}

// countInstances counts the objects of a CRD, in all namespaces.
func countInstances(ctx context.Context, eng *engine.Engine, ref object.Ref) []tally {
	resource, err := eng.DefinedBy(ctx, ref)
	if err != nil {
		return []tally{{kind: "Its objects", err: err}}
	}
	if resource.Kind == "" {
		return nil
	}
	count, err := eng.Cluster().Count(ctx, cluster.Target{Resource: resource})
	return []tally{{kind: resource.Kind, Count: count, err: err}}
}

// warnOfTallies is silent if all could be counted, and there is nothing.
func warnOfTallies(ctx context.Context, ref object.Ref, tallies []tally) {
	var total int64
	var lines []string
	exact := ref.IsCRD()
	for _, t := range tallies {
		total += t.Objects
		exact = exact && !t.More
		switch {
		case cluster.IsForbidden(t.err):
			lines = append(lines, fmt.Sprintf("  %s: not counted, since these credentials may not read them", t.kind))
		case t.err != nil:
			lines = append(lines, fmt.Sprintf("  %s: not counted: %s", t.kind, t.err))
		case t.More:
			lines = append(lines, fmt.Sprintf("  %s: more than %d", t.kind, t.Objects))
		case t.Objects > 0:
			lines = append(lines, fmt.Sprintf("  %s: %d", t.kind, t.Objects))
		}
	}
	if len(lines) == 0 {
		return
	}
	scope := "Kubernetes deletes all that is in a Namespace, whoever made it. Only common kinds are counted."
	if ref.IsCRD() {
		scope = "Kubernetes deletes every object of a CRD's kind, in all namespaces, whoever made it."
	}
	notice.Warn(ctx, fmt.Sprintf("Deleting %s also deletes %s", ref, amount(total, exact)),
		scope+"\n\n"+strings.Join(lines, "\n")+"\n\nIf any of them must stay, do not apply this plan.")
}

func amount(total int64, exact bool) string {
	if total == 0 {
		return "objects that could not be counted"
	}
	text := fmt.Sprintf("%d objects", total)
	if total == 1 {
		text = "1 object"
	}
	if exact {
		return text
	}
	return "at least " + text
}
