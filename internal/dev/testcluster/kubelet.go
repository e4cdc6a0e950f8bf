package testcluster

import (
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Node is the name of the cluster's one node.
const Node = "node"

// startKubelet stands in for the kubelet and a load balancer controller. Pods become ready at
// once, and those of Jobs succeed, unless an image's name holds one of these words:
//
//	missing  the image cannot be pulled
//	crash    the container exits with an error
//	slow     the pod stays pending
//	task     the pod ends, as that of a Job does
func (c *Cluster) startKubelet(ctx context.Context) error {
	node := object.Object{"apiVersion": "v1", "kind": "Node", "metadata": map[string]any{"name": Node, "labels": map[string]any{"kubernetes.io/os": "linux"}}}
	if _, err := c.Client.Create(ctx, "kubelet", node); err != nil {
		return err
	}
	client, err := dynamic.NewForConfig(c.config())
	if err != nil {
		return err
	}
	ctx, c.stopKubelet = context.WithCancel(context.WithoutCancel(ctx))
	go reconcile(ctx, client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "pods"}), podStatus)
	go reconcile(ctx, client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "services"}), balancerStatus)
	go reconcile(ctx, client.Resource(schema.GroupVersionResource{Group: "networking.k8s.io", Version: "v1", Resource: "ingresses"}), balancerStatus)
	return nil
}

// reconcile gives each object the status that a function returns for it, if any.
func reconcile(ctx context.Context, resource dynamic.NamespaceableResourceInterface, statusOf func(object.Object) map[string]any) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		// This begins with every existing object. Without a version, the server would first wait for its cache
		// to catch up with etcd, which it does only when an object of this kind is written.
		stream, err := resource.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
		if err != nil {
			continue
		}
		for event := range stream.ResultChan() {
			item, ok := event.Object.(*unstructured.Unstructured)
			if !ok || event.Type == watch.Deleted || event.Type == watch.Error {
				continue
			}
			if status := statusOf(item.Object); status != nil {
				// It fails only if the object or the server has gone, and then the watch tells.
				_, _ = resource.Namespace(item.GetNamespace()).Patch(ctx, item.GetName(), types.MergePatchType,
					object.JSON(map[string]any{"status": status}), metav1.PatchOptions{FieldManager: "kubelet"}, "status")
			}
		}
	}
}

func balancerStatus(o object.Object) map[string]any {
	if o.String("kind") == "Service" && o.String("spec", "type") != "LoadBalancer" || o.List("status", "loadBalancer", "ingress") != nil {
		return nil
	}
	return map[string]any{"loadBalancer": map[string]any{"ingress": []any{map[string]any{"ip": "127.97.0.1"}}}}
}

// podStatus lets a word in an image's name choose the Pod's fate. It returns nil to leave the Pod as it is.
func podStatus(pod object.Object) map[string]any {
	containers := pod.Maps("spec", "containers")
	has := func(word string) bool {
		return slices.ContainsFunc(containers, func(c object.Object) bool { return strings.Contains(c.String("image"), word) })
	}
	if pod.List("status", "containerStatuses") != nil || has("slow") {
		return nil
	}
	ends := has("task") || slices.ContainsFunc(pod.Maps("metadata", "ownerReferences"), func(owner object.Object) bool { return owner.String("kind") == "Job" })
	exited := func(code int) map[string]any { return map[string]any{"terminated": map[string]any{"exitCode": code}} }
	waiting := func(reason string) map[string]any { return map[string]any{"waiting": map[string]any{"reason": reason}} }
	phase := "Running"
	readiness := "False"
	state := map[string]any{"running": map[string]any{}}
	last := map[string]any{}
	switch {
	case has("missing"):
		phase, state = "Pending", waiting("ImagePullBackOff")
	case has("crash") && ends:
		phase, state = "Failed", exited(1)
	case has("crash"):
		state, last = waiting("CrashLoopBackOff"), exited(1)
	case ends:
		phase, state = "Succeeded", exited(0)
	default:
		readiness = "True"
	}
	var statuses []any
	for _, container := range containers {
		statuses = append(statuses, map[string]any{
			"name": container["name"], "image": container["image"], "ready": readiness == "True", "state": state, "lastState": last,
		})
	}
	// Being ready for an hour satisfies any minReadySeconds that a test sets.
	since := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	return map[string]any{
		"phase": phase, "containerStatuses": statuses,
		"conditions": []any{map[string]any{"type": "Ready", "status": readiness, "lastTransitionTime": since}},
	}
}
