package fields

import (
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// derivedDefaults gives the defaults that the API server takes from a field's siblings. It sets
// them once, and does not revise them when the siblings change. Nor does it refuse them, so it
// cannot be asked, as it is about other leftovers.
var derivedDefaults = map[string]func(siblings object.Object) any{
	// Each is filled from the other, so neither can be removed or changed alone.
	"serviceAccount":     func(pod object.Object) any { return pod["serviceAccountName"] },
	"serviceAccountName": func(pod object.Object) any { return pod["serviceAccount"] },
	// https://kubernetes.io/docs/concepts/containers/images/#imagepullpolicy-defaulting
	"imagePullPolicy": pullPolicy,
	// https://kubernetes.io/docs/concepts/services-networking/network-policies/#networkpolicy-resource
	"policyTypes": policyTypes,
}

// isStaleDefault reports whether a live value is the default of the old siblings, but not of the new.
// A killed apply leaves siblings that no last body has. The two names of an account always fit each other, whoever set them.
func (n *Node) isStaleDefault() bool {
	isAccount := strings.HasPrefix(n.key, "serviceAccount")
	return n.tree.hasLast && n.fitsOnly(n.parent.Last.fields()) || !isAccount && n.fitsOnly(n.parent.Live.fields())
}

// fitsOnly reports whether a live value is the default of some siblings, and not of those in the body.
func (n *Node) fitsOnly(old object.Object) bool {
	key, live := n.key, n.Live.Data
	desired := n.parent.Desired.fields()
	if key == "rollingUpdate" {
		// A DaemonSet accepts it beside another type of strategy.
		return old["type"] != "OnDelete" && desired["type"] == "OnDelete"
	}
	derive := derivedDefaults[key]
	if derive == nil {
		return false
	}
	return object.Equal(derive(old), live) && !object.Equal(derive(desired), live)
}

func pullPolicy(container object.Object) any {
	image, _, pinned := strings.Cut(container.String("image"), "@")
	_, tag, tagged := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
	if tag == "latest" || !tagged && !pinned {
		return "Always"
	}
	return "IfNotPresent"
}

func policyTypes(policy object.Object) any {
	if len(policy.List("egress")) > 0 {
		return []any{"Ingress", "Egress"}
	}
	return []any{"Ingress"}
}

var podTemplates = [][]string{{"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}}
