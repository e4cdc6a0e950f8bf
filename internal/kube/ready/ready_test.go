package ready

import (
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

func TestVerdicts(t *testing.T) {
	const deployment, statefulSet = "apiVersion: apps/v1, kind: Deployment, ", "apiVersion: apps/v1, kind: StatefulSet, "
	const edited = "apiVersion: example.com/v1, kind: A, metadata: {generation: 2}, "
	const refused = `apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, status: {acceptedNames: {shortNames: [old]},
		conditions: [{type: Established, status: "True"}, {type: NamesAccepted, status: "False", message: '"taken" is already in use'}]}, `
	const running = `apiVersion: v1, kind: Pod, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}, `
	isReady := Condition("Ready", "True")
	anything := func(string) bool { return true }
	for _, each := range []struct {
		check        Check
		object, want string
	}{
		{Rollout, deployment + "spec: {replicas: 0}", "done"},
		{Rollout, deployment + "metadata: {generation: 2}, status: {observedGeneration: 1}", "waiting: its controller has not seen"},
		{Rollout, deployment + "spec: {replicas: 3}, status: {updatedReplicas: 3, availableReplicas: 1}", "waiting: 1 of 3 replicas available"},
		{Rollout, deployment + "spec: {replicas: 1}, status: {replicas: 2, updatedReplicas: 1, availableReplicas: 2}", "waiting: 1 old replicas"},
		{Rollout, deployment + "spec: {replicas: 1}, status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}", "failed: 0 of 1"},
		{Rollout, statefulSet + "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {readyReplicas: 3, updatedReplicas: 1}", "done"},
		{Rollout, statefulSet + "spec: {replicas: 3}, status: {readyReplicas: 3, updatedReplicas: 1}", "waiting: 1 of 3 replicas updated"},
		{Rollout, "apiVersion: apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2}", "waiting: 0 of 2 pods available"},
		{Rollout, "apiVersion: example.com/v1, kind: Deployment, spec: {replicas: 1}", "done"},
		{Current, `apiVersion: example.com/v1, kind: A, status: {conditions: [{type: Ready, status: "False", message: busy}]}`, "waiting: busy"},
		{Current, "apiVersion: batch/v1, kind: Job, spec: {suspend: false}", "waiting: "},
		{Current, "apiVersion: batch/v1, kind: Job, spec: {suspend: true}", "done"},
		{Condition("Ready", "true"), `apiVersion: v1, kind: Pod, status: {conditions: [{type: Ready, status: "True"}]}`, "done"},
		{Condition("Complete", "True"), `apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Failed, status: "True"}]}`, "failed: the Job failed"},
		{Field(object.Keys("data"), func(string) bool { return false }), "kind: A, data: telltale", "waiting: data does not match"},
		{Phase("Running"), "kind: Pod, status: {phase: Failed}", "failed: its phase is Failed"},
		{isReady, edited + `status: {observedGeneration: 2, conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, "waiting: its condition Ready is about"},
		{isReady, edited + `status: {observedGeneration: 1, conditions: [{type: Ready, status: "True", observedGeneration: 2}]}`, "done"},
		{isReady, edited + `status: {observedGeneration: "1", conditions: [{type: Ready, status: "True"}]}`, "waiting: its condition Ready is about"},
		{isReady, edited + `status: {observedGeneration: 7d9c, conditions: [{type: Ready, status: "True"}]}`, "done"},
		{Field(object.Keys("status", "a", "b"), anything), edited + "status: {observedGeneration: 1, a: {b: c}}", "waiting: status.a.b is about"},
		{Field(object.Keys("status", "a", "b"), anything), edited + "status: {a: {b: c, observedGeneration: 1}}", "waiting: status.a.b is about"},
		{Field(object.Keys("spec"), anything), edited + "spec: a, status: {observedGeneration: 1}", "done"},
		{Current, edited + `status: {conditions: [{type: Stalled, status: "True", observedGeneration: 1}]}`, "waiting: its controller"},
		{Phase("Running"), edited + "status: {observedGeneration: 1, phase: Running}", "waiting: its controller"},
		{Established, refused + "spec: {names: {shortNames: [taken]}}", "failed: its names were refused"},
		{Established, refused + "spec: {names: {shortNames: [free]}}", "waiting: its names"},
		{Current, refused + "spec: {names: {shortNames: [old]}}", "done"},
		{Current, "apiVersion: v1, kind: Pod, status: {phase: Failed}", "failed: the Pod failed"},
		{Current, `apiVersion: v1, kind: Pod, metadata: {creationTimestamp: "2020-01-01T00:00:00Z"},
			status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}`, "waiting: the Pod is pending"},
		{Healthy, running + "spec: {restartPolicy: Always}", "done"},
		{Healthy, running + "spec: {restartPolicy: Never}", "waiting: its phase is Running"},
		{Healthy, "apiVersion: batch/v1, kind: Job, status: {startTime: now}", "waiting: 0 pods active"},
		{Healthy, "apiVersion: argoproj.io/v1alpha1, kind: Workflow", "waiting: it has not started"},
		{Healthy, "apiVersion: argoproj.io/v1alpha1, kind: Workflow, status: {phase: Failed}", "failed: its phase is Failed"},
		{Healthy, "apiVersion: example.com/v1, kind: Workflow, status: {phase: Running}", "done"},
		{Reported, "kind: A, status: {}", "waiting: it has no status"},
		{Signed, "kind: A, status: {conditions: [{type: Denied}]}", "failed: it is marked Denied"},
	} {
		all, err := yaml.ParseAll("{" + each.object + "}")
		if err != nil {
			t.Fatal(err)
		}
		status := each.check(all[0].Object)
		got := map[bool]string{true: "failed: ", false: "waiting: "}[status.Failed] + status.Reason
		if status.Done {
			got = "done"
		}
		if !strings.HasPrefix(got, each.want) {
			t.Errorf("%s is %q, not %q", each.object, got, each.want)
		}
	}
}
