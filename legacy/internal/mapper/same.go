package mapper

import (
	"encoding/base64"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
)

// sameQuantity reports whether the server would store next as old. In a map of resources, it rounds up to thousandths.
func (n *node) sameQuantity(key, old, next string, _ *schema.ResourceData) bool {
	if strings.HasSuffix(key, ".%") {
		return false
	}
	if fields.EqualQuantities(old, next) {
		return true
	}
	rounded, err := resource.ParseQuantity(next)
	if err != nil || !n.mapping {
		return false
	}
	rounded.RoundUp(resource.Milli)
	return fields.EqualQuantities(old, rounded.String())
}

// sameBytes reports whether two texts in base64 hold the same bytes, as when one is wrapped into lines.
// An empty text also stands for a key that is absent, so it equals nothing.
func sameBytes(_, old, next string, _ *schema.ResourceData) bool {
	first, firstErr := base64.StdEncoding.DecodeString(old)
	second, secondErr := base64.StdEncoding.DecodeString(next)
	return firstErr == nil && secondErr == nil && len(first) > 0 && string(first) == string(second)
}
