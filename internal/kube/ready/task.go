package ready

import "github.com/kubemux/terraform-provider-kubemux/internal/kube/object"

// tasks holds the kinds that do their work once, when they are created, and then end.
var tasks = map[string]Check{
	"Job.batch":            JobComplete,
	"Pod":                  Phase("Succeeded"),
	"Workflow.argoproj.io": workflow,
}

// Succeeded returns the check that is done when a task has succeeded. It is nil for a kind that is no task.
func Succeeded(ref object.Ref) Check { return tasks[ref.GroupKind()] }

// Healthy judges as Argo CD does: a task must have succeeded, and anything else be ready.
func Healthy(o object.Object) Status {
	succeeded := Succeeded(o.Ref())
	runsForEver := o.Ref().GroupKind() == "Pod" && o.String("spec", "restartPolicy") == "Always"
	if succeeded == nil || runsForEver {
		return Current(o)
	}
	return succeeded(o)
}

// workflow goes by the phase, since a Workflow has none of the usual conditions.
func workflow(o object.Object) Status {
	switch phase := o.String("status", "phase"); phase {
	case "Succeeded":
		return Done()
	case "Failed", "Error":
		return Failed("its phase is %s%s", phase, why(o.Map("status")))
	case "":
		return Waiting("it has not started")
	default:
		return Waiting("its phase is %s", phase)
	}
}

// Reported is done when an object has any status.
func Reported(o object.Object) Status {
	if len(o.Map("status")) == 0 {
		return Waiting("it has no status yet")
	}
	return Done()
}
