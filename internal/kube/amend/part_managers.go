package amend

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// PartManagers holds the names from which a part's field manager follows.
type PartManagers struct {
	// Configured is the name in the configuration, and Former the one at the last write. A create has no Former.
	Configured, Former string
	// Last made the last write. It is empty in a state that does not say, such as another provider's.
	Last string
	// Fresh is from NewPartManager. It is used if no other name will do.
	Fresh string
}

// NewPartManager returns a name that starts with the configured one, and that nobody else has.
func NewPartManager(configured string) string {
	// The server takes names of up to 128 bytes.
	const room = 100
	start := strings.ToValidUTF8(configured[:min(len(configured), room)], "")
	return start + fields.PartInfix + strings.ToLower(rand.Text()[:8])
}

// choose picks the manager, and returns the object with that as the owner of what the part wrote before.
func (m PartManagers) choose(live, old, desired object.Object) (string, object.Object) {
	entries := fields.EntriesOf(live, fields.Managers{})
	last := m.Last
	if last == "" && m.Former != "" {
		last = m.guessLast(entries, live, old, desired)
	}
	ours, others := entries.Split(func(entry fields.Entry) bool {
		if last == "" || entry.Manager != last || entry.Subresource != "" {
			return false
		}
		// One apply writes all of an entry. Under a name that others may use, one with more than the part is theirs.
		claimed := claimedBy(entry, live)
		answerWasLost := m.Last != "" && setsJust(desired, claimed)
		return strings.Contains(last, fields.PartInfix) || covers(old, claimed) || answerWasLost
	})

	taken := slices.ContainsFunc(others, func(entry fields.Entry) bool { return entry.Manager == m.Configured })
	// The manifests take what a predecessor or a person adds to a list for drift.
	distinct := fields.Managers{}.ClassOf(claims.Claims{}, m.Configured, "") >= fields.Unknown
	manager := m.Fresh
	switch {
	case m.Configured == m.Former && strings.Contains(m.Last, fields.PartInfix):
		manager = m.Last
	case distinct && !taken:
		manager = m.Configured
	}
	return manager, append(others, ours.As(manager, true)...).Into(live)
}

// guessLast names the last manager of a state that does not. It is the configured one, unless Terraform has
// dropped the private state in a killed update. A manager of our making then owns just one of the two bodies.
func (m PartManagers) guessLast(entries fields.Entries, live, old, desired object.Object) string {
	guess := m.Former
	for _, entry := range entries {
		claimed := claimedBy(entry, live)
		if entry.Manager == m.Former && covers(old, claimed) {
			return entry.Manager
		}
		if strings.HasPrefix(entry.Manager, m.Former+fields.PartInfix) && (setsJust(old, claimed) || setsJust(desired, claimed)) {
			guess = entry.Manager
		}
	}
	return guess
}

// claimedBy returns the values that one entry owns.
func claimedBy(entry fields.Entry, live object.Object) object.Object {
	claimed, _ := fields.Pair(nil, nil, live, fields.Rules{}).Claimed(func(other *fields.Entry) bool {
		return other.Manager == entry.Manager && other.Applied == entry.Applied
	}).(map[string]any)
	return claimed
}

// setsJust reports whether a body sets the claimed fields and no others.
func setsJust(body, claimed object.Object) bool {
	return body != nil && covers(body, claimed) && covers(claimed, body)
}

var identity = object.NewPatterns("apiVersion", "kind", "metadata.name", "metadata.namespace")

// covers reports whether one object sets every field that another has, to whatever.
func covers(o, other object.Object) bool {
	return !slices.ContainsFunc(fields.Diff(other, o), func(change fields.Change) bool {
		return change.New == nil && !object.IsEmpty(change.Old) && !identity.Cover(change.Path)
	})
}
