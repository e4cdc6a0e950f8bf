// Package ready decides whether an object has reached a state. Its functions are pure:
// the engine does the fetching.
package ready

import (
	"fmt"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Status is the verdict on one reading of an object.
type Status struct {
	Done bool
	// Failed says that waiting longer is of no use.
	Failed bool
	// Reason says what is missing.
	Reason string
}

// Check judges an object.
type Check func(object.Object) Status

// Done is the status of an object that needs no more waiting.
func Done() Status { return Status{Done: true} }

// Waiting is the status of an object that is on its way.
func Waiting(format string, arguments ...any) Status {
	return Status{Reason: fmt.Sprintf(format, arguments...)}
}

// Failed is the status of an object that will not get there.
func Failed(format string, arguments ...any) Status {
	return Status{Failed: true, Reason: fmt.Sprintf(format, arguments...)}
}

// All is done when every check is. It is nil without checks.
func All(checks ...Check) Check {
	if len(checks) == 0 {
		return nil
	}
	return func(o object.Object) Status {
		for _, check := range checks {
			if status := check(o); !status.Done {
				return status
			}
		}
		return Done()
	}
}

// Condition is done when the object has a condition with the given status, for its current generation.
func Condition(conditionType, status string) Check {
	return func(o object.Object) Status {
		found := condition(o, conditionType)
		switch {
		case found == nil:
			return unlessFailed(o, Waiting("it has no condition %s", conditionType))
		case outdated(o, found, o.Map("status")):
			return unlessFailed(o, Waiting("its condition %s is about an earlier generation: %s", conditionType, unobserved.Reason))
		case !strings.EqualFold(found.String("status"), status):
			// An HCL true arrives as "true". kubectl wait ignores the case too.
			waiting := Waiting("its condition %s is %s, not %s%s", conditionType, found.String("status"), status, why(found))
			return unlessFailed(o, waiting)
		}
		return Done()
	}
}

// Field is done when the value at a path, as text, matches. Its reasons quote only values
// from status, since any other may be sensitive. An empty mapping or list is not "any value":
// a Service has status.loadBalancer from the start.
func Field(path object.Path, matches func(string) bool) Check {
	return func(o object.Object) Status {
		value, _ := o.At(path)
		switch {
		case value == nil, object.IsEmpty(value) && matches(""):
			return unlessFailed(o, Waiting("%s is not set", path))
		case outdatedAt(o, path):
			return unlessFailed(o, Waiting("%s is about an earlier generation: %s", path, unobserved.Reason))
		case matches(object.Text(value)):
			return Done()
		case path[0].Key == "status":
			return unlessFailed(o, Waiting("%s is %.200s, which does not match", path, object.JSON(value)))
		}
		return Waiting("%s does not match", path)
	}
}

// unlessFailed ends a wait on a Job or Pod that has failed for good.
func unlessFailed(o object.Object, status Status) Status {
	switch o.Ref().GroupKind() {
	case "Job.batch":
		if job := JobComplete(o); job.Failed {
			return job
		}
	case "Pod":
		status.Failed = o.String("status", "phase") == "Failed"
	}
	return status
}

func condition(o object.Object, conditionType string) object.Object {
	for _, found := range o.Maps("status", "conditions") {
		if found.String("type") == conditionType {
			return found
		}
	}
	return nil
}

// why returns a condition's reason and message, ready to append.
func why(condition object.Object) string {
	text := strings.Trim(condition.String("reason")+": "+condition.String("message"), ": ")
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
