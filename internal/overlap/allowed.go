package overlap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Allowed lists the objects that a run may delete though they hold data and are wanted.
type Allowed []string

const allowAll = "all"

// ParseAllowed reads the value of KUBEMUX_ALLOW_DELETE.
func ParseAllowed(text string) (Allowed, error) {
	var allowed Allowed
	for entry := range strings.SplitSeq(text, ",") {
		entry = strings.TrimSpace(entry)
		parts := strings.Split(entry, "/")
		isName := (len(parts) == 2 || len(parts) == 3) && !slices.Contains(parts, "")
		if entry != "" && entry != allowAll && !isName {
			return nil, fmt.Errorf("KUBEMUX_ALLOW_DELETE holds %q. Set it to all, or to a list such as Namespace/shop,PersistentVolumeClaim/shop/data", entry)
		}
		allowed = append(allowed, entry)
	}
	return allowed, nil
}

// Has reports whether an object is listed.
func (a Allowed) Has(ref object.Ref) bool {
	return slices.ContainsFunc(a, func(entry string) bool { return entry == allowAll || strings.EqualFold(entry, entryFor(ref)) })
}

func entryFor(ref object.Ref) string {
	if ref.Namespace == "" {
		return ref.Kind + "/" + ref.Name
	}
	return ref.Kind + "/" + ref.Namespace + "/" + ref.Name
}
