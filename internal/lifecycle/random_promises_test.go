package lifecycle_test

import (
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
)

// checkPlanCameTrue holds each line of the bundles' plans against the cluster: it has happened, or the apply has said that it did not.
func (r *ownershipRun) checkPlanCameTrue(result providertest.Result) {
	for address, action := range result.Actions() {
		if !strings.HasPrefix(address, providertest.Bundle.Type+".") || action == providertest.Delete {
			continue
		}
		for line := range strings.Lines(result.Planned(address, "planned_changes")) {
			words := strings.Fields(line)
			if len(words) >= 3 && strings.HasPrefix(words[2], r.w.Namespace+"/") {
				r.checkLine(result, r.w.Attribute(address, "id"), words[0], words[1]+" "+words[2])
			}
		}
	}
}

func (r *ownershipRun) checkLine(result providertest.Result, id, verb, subject string) {
	apiVersion := "v1 "
	if strings.HasPrefix(subject, "Widget ") {
		apiVersion = "@ns.example.com/v1 "
	}
	live := r.w.Get(apiVersion + subject)
	held := claims.Of(live).Has(id)
	var happened bool
	switch verb {
	case "add", "change", "repair":
		happened = held
	case "forget":
		happened = !held
	case "prune":
		saidOtherwise := strings.Contains(result.Warnings, subject+": ")
		// Another resource may have made it anew, in which case the plan has warned of that.
		madeAnew := strings.Contains(result.Warnings, "  "+subject+"\n")
		happened = live.Terminating() || !held && (live == nil || saidOtherwise || madeAnew)
	}
	if !happened {
		r.w.T.Fatalf("the plan said %s %s, and the object has the marks %+v:\n%s", verb, subject, claims.Of(live), result.Text())
	}
}
