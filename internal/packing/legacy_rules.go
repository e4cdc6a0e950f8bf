package packing

import (
	"bytes"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Terraform treats a plan that has the legacy type system flag differently in two ways: the plan
// may depart from the configuration, and ignore_changes is applied to it once more. See plan in
// https://github.com/hashicorp/terraform/blob/1c04d19ae65c89463f2510f979aeaeb8ed9e08c4/internal/terraform/node_resource_abstract_instance.go

// plansUnsetArgument reports a plan that keeps the empty value of an unset argument.
func (t *translator) plansUnsetArgument(request *tfprotov6.PlanResourceChangeRequest, response *tfprotov6.PlanResourceChangeResponse) bool {
	if len(t.layout.KeptEmpty) == 0 {
		return false
	}
	config := t.split(request.Config)
	planned := t.split(response.PlannedState)
	return slices.ContainsFunc(t.layout.KeptEmpty, func(name string) bool {
		return isNull(config[name]) && !isNull(planned[name])
	})
}

// plansUnaskedChange reports a change that no edit of the configuration calls for, such as a repair.
// A provider is not told of ignore_changes = all, so only Terraform can drop such a change.
func plansUnaskedChange(request *tfprotov6.PlanResourceChangeRequest, response *tfprotov6.PlanResourceChangeResponse) bool {
	return !SameState(response.PlannedState, request.PriorState) && SameState(request.ProposedNewState, request.PriorState)
}

func isNull(encoded []byte) bool {
	return len(encoded) == 0 || bytes.Equal(encoded, []byte{msgpcode.Nil})
}
