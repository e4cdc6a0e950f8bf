package ready

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var rollouts = map[string]Check{
	"Deployment.apps":                   deployment,
	"DaemonSet.apps":                    daemonSet,
	"StatefulSet.apps":                  statefulSet,
	"APIService.apiregistration.k8s.io": Condition("Available", "True"),
}

// Rollout is done when a workload's pods are all updated and available, or an APIService
// is available. Other kinds have no rollout, and are done at once.
func Rollout(o object.Object) Status {
	if check := rollouts[o.Ref().GroupKind()]; check != nil {
		return check(o)
	}
	return Done()
}

// Current judges any kind: by its rollout if it has one, else by the conventions of kstatus.
// Those call a running Job and a LoadBalancer without an address ready.
func Current(o object.Object) Status {
	switch kind := o.Ref().GroupKind(); {
	case rollouts[kind] != nil:
		return rollouts[kind](o)
	case kind == "PersistentVolumeClaim":
		// A claim may bind only once a pod uses it, and that pod's rollout then covers it.
		return Done()
	case kind == "Job.batch" && o.Field("spec", "suspend") == true:
		// It does nothing until someone resumes it.
		return JobNotFailed(o)
	case kind == "Pod" && o.String("status", "phase") == "Failed":
		// kstatus calls it ready, since it will not change any more.
		return Failed("the Pod failed")
	case kind == "Pod" && o.String("status", "phase") == "Pending":
		// kstatus gives up on scheduling after 15 seconds, and an autoscaler needs minutes.
		return Waiting("the Pod is pending")
	case o.Ref().IsCRD() && !o.Terminating():
		return Established(o)
	case verdictOutdated(o):
		return unobserved
	}
	result, err := status.Compute(&unstructured.Unstructured{Object: o})
	switch {
	case err != nil, result.Status == status.CurrentStatus:
		// kstatus fails on a status that follows no convention, so there is nothing to wait for.
		return Done()
	case result.Status == status.FailedStatus:
		return Failed("%s", result.Message)
	}
	return Waiting("%s", result.Message)
}

// observed reports whether the status describes the current spec.
func observed(o object.Object) bool {
	return o.Int("status", "observedGeneration") >= o.Int("metadata", "generation")
}

var unobserved = Waiting("its controller has not seen the change")

// deployment also waits for the old replicas to go, since they still serve traffic. A paused
// Deployment makes no progress, so it is done. Only its own progress deadline makes it fail.
func deployment(o object.Object) Status {
	wanted := o.Int("spec", "replicas")
	total := o.Int("status", "replicas")
	updated := o.Int("status", "updatedReplicas")
	available := o.Int("status", "availableReplicas")
	var status Status
	switch {
	case !observed(o):
		return unobserved
	case o.Field("spec", "paused") == true:
		return Done()
	case updated < wanted:
		status = Waiting("%d of %d replicas updated", updated, wanted)
	case available < wanted:
		status = Waiting("%d of %d replicas available", available, wanted)
	case total > updated || total > wanted:
		status = Waiting("%d old replicas still running", total-min(updated, wanted))
	default:
		return Done()
	}
	status.Reason += why(condition(o, "ReplicaFailure"))
	if progress := condition(o, "Progressing"); progress.String("reason") == "ProgressDeadlineExceeded" {
		return Failed("%s%s", status.Reason, why(progress))
	}
	return status
}

// IsHeldByPause reports whether a Deployment has pods that a pause keeps from being updated.
func IsHeldByPause(o object.Object) bool {
	isPaused := o.Ref().GroupKind() == "Deployment.apps" && o.Field("spec", "paused") == true
	return isPaused && o.Int("status", "updatedReplicas") < o.Int("status", "replicas")
}

func daemonSet(o object.Object) Status {
	wanted := o.Int("status", "desiredNumberScheduled")
	updated := o.Int("status", "updatedNumberScheduled")
	available := o.Int("status", "numberAvailable")
	switch {
	case !observed(o):
		return unobserved
	case updated < wanted && !updatesOnDelete(o):
		return Waiting("%d of %d pods updated", updated, wanted)
	case available < wanted:
		return Waiting("%d of %d pods available", available, wanted)
	}
	return Done()
}

func statefulSet(o object.Object) Status {
	wanted := o.Int("spec", "replicas")
	readyPods := o.Int("status", "readyReplicas")
	// Pods below the partition keep the old revision on purpose.
	due := wanted - o.Int("spec", "updateStrategy", "rollingUpdate", "partition")
	updated := o.Int("status", "updatedReplicas")
	switch {
	case !observed(o):
		return unobserved
	case readyPods < wanted:
		return Waiting("%d of %d replicas ready", readyPods, wanted)
	case updated < due && !updatesOnDelete(o):
		return Waiting("%d of %d replicas updated", updated, due)
	}
	return Done()
}

// updatesOnDelete reports whether pods keep their old revision until someone deletes them.
func updatesOnDelete(o object.Object) bool {
	return o.String("spec", "updateStrategy", "type") == "OnDelete"
}

// Expires reports whether Kubernetes itself deletes an object once it has done its work.
func Expires(o object.Object) bool {
	return o.Ref().GroupKind() == "Job.batch" && o.Field("spec", "ttlSecondsAfterFinished") != nil
}

// JobComplete is done when a Job has succeeded.
func JobComplete(o object.Object) Status {
	if failed := condition(o, "Failed"); failed.String("status") == "True" {
		return Failed("the Job failed%s", why(failed))
	}
	if condition(o, "Complete").String("status") == "True" {
		return Done()
	}
	return Waiting("%d pods active, %d succeeded, %d failed", o.Int("status", "active"), o.Int("status", "succeeded"), o.Int("status", "failed"))
}

// Phase is done when status.phase is one of the given ones.
func Phase(phases ...string) Check {
	return Observed(func(o object.Object) Status {
		phase := o.String("status", "phase")
		if slices.Contains(phases, phase) {
			return Done()
		}
		status := Waiting("its phase is %s, not %s", phase, strings.Join(phases, " or "))
		status.Failed = phase == "Failed" || phase == "Succeeded" || phase == "Lost"
		return status
	})
}

// Address is done when a Service or Ingress has a load balancer.
func Address(o object.Object) Status {
	if len(o.List("status", "loadBalancer", "ingress")) == 0 {
		return Waiting("its load balancer has no address")
	}
	return Done()
}

// Signed is done when a CertificateSigningRequest has its certificate.
func Signed(o object.Object) Status {
	for _, refusal := range []string{"Denied", "Failed"} {
		if found := condition(o, refusal); found != nil {
			return Failed("it is marked %s%s", refusal, why(found))
		}
	}
	switch {
	case o.String("status", "certificate") != "":
		return Done()
	case condition(o, "Approved") == nil:
		return Waiting("nobody has approved it")
	}
	return Waiting("its signer has not issued the certificate")
}
