package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

const maxFindings = 3

// diagnose says why an object is not ready, from its pods and events, as sentences to append.
// The user may lack the right to read either, and then it says less.
func (w Waiter) diagnose(ctx context.Context, live object.Object) string {
	ctx, cancel := cluster.CleanupContext(ctx)
	defer cancel()
	var findings []string
	for _, pod := range w.podsOf(ctx, live) {
		if trouble := ready.PodTrouble(pod); trouble != "" {
			findings = append(findings, trouble)
		}
	}
	findings = findings[:min(len(findings), maxFindings)]
	events := w.related(ctx, "Event", live, cluster.Query{Fields: "type=Warning,involvedObject.uid=" + live.UID()})
	slices.SortStableFunc(events, func(a, b object.Object) int {
		return strings.Compare(b.String("lastTimestamp"), a.String("lastTimestamp"))
	})
	for _, event := range events[:min(len(events), maxFindings)] {
		findings = append(findings, fmt.Sprintf("Event %s: %s", event.String("reason"), strings.TrimSuffix(event.String("message"), ".")))
	}
	return strings.Join(append([]string{""}, slices.Compact(findings)...), ". ")
}

// podsOf returns the pods of a workload. A kind without a pod template, or with an empty
// selector, has none: the other pods of its namespace say nothing about it.
func (w Waiter) podsOf(ctx context.Context, live object.Object) []object.Object {
	if live.Ref().GroupKind() == "Pod" {
		return []object.Object{live}
	}
	fields := live.Map("spec", "selector")
	if live.Ref().GroupKind() == "ReplicationController" {
		fields = object.Object{"matchLabels": map[string]any(fields)}
	}
	if live.Map("spec", "template") == nil {
		return nil
	}
	var declared metav1.LabelSelector
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &declared); err != nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(&declared)
	if err != nil || selector.String() == labels.Everything().String() {
		return nil
	}
	return w.related(ctx, "Pod", live, cluster.Query{Labels: selector.String()})
}

// related returns one page of a core kind from the object's namespace.
func (w Waiter) related(ctx context.Context, kind string, live object.Object, query cluster.Query) []object.Object {
	target, err := w.Locate(ctx, object.Ref{APIVersion: "v1", Kind: kind, Namespace: live.Ref().Namespace})
	if err != nil {
		return nil
	}
	query.Limit = 100
	var found []object.Object
	for item, err := range w.Cluster().List(ctx, target, query) {
		if err != nil {
			break
		}
		found = append(found, item)
	}
	return found
}
