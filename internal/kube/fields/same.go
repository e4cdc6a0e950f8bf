package fields

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Resembles reports whether a live value may be what a server has made of a written one: defaults
// filled in, zeros dropped, scalars spelt otherwise. It serves to recognise a value, and is no verdict on a zero.
func Resembles(path object.Path, written, live any) bool {
	if written == nil || live == nil {
		return IsZero(written)
	}
	switch written := written.(type) {
	case map[string]any:
		fields, isMap := live.(map[string]any)
		for key, value := range written {
			if !Resembles(path.Key(key), value, fields[key]) {
				return false
			}
		}
		return isMap
	case []any:
		items, isList := live.([]any)
		return isList && slices.EqualFunc(written, items, func(a, b any) bool { return Resembles(path, a, b) })
	}
	// Terraform normalises its strings, and the cluster does not.
	wanted := norm.NFC.String(object.Text(written))
	found := norm.NFC.String(object.Text(live))
	return wanted == found || holdsQuantity(path) && EqualQuantities(wanted, found)
}

// Means reports whether a live value is the written one, in the server's spelling.
func (l Layout) Means(path object.Path, written, live any) bool {
	if live == nil {
		return l.Omits(written)
	}
	return Resembles(path, written, live)
}

// EqualQuantities reports whether two texts are the same amount, such as 0.5 and 500m.
func EqualQuantities(a, b string) bool {
	first, firstErr := resource.ParseQuantity(a)
	second, secondErr := resource.ParseQuantity(b)
	return firstErr == nil && secondErr == nil && first.Cmp(second) == 0
}

var quantityKeys = []string{"resources", "limits", "requests", "hard", "capacity", "overhead", "target", "sizeLimit", "divisor"}

// holdsQuantity keeps texts such as the versions 1.10 and 1.1 from counting as equal amounts.
func holdsQuantity(path object.Path) bool {
	if len(path) > 1 && (IsShared(path[:len(path)-1]) || strings.HasSuffix(path[len(path)-2].Key, "Labels")) {
		return false
	}
	return slices.ContainsFunc(path, func(step object.Step) bool { return slices.Contains(quantityKeys, step.Key) })
}

// IsZero reports whether a value holds nothing but false, 0, "" and empty collections.
func IsZero(value any) bool {
	fields, isMap := value.(map[string]any)
	for _, field := range fields {
		if !IsZero(field) {
			return false
		}
	}
	return isMap || object.IsEmpty(value) || value == nil || value == false || value == "" || value == int64(0)
}
