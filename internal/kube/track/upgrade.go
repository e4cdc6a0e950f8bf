package track

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
)

// recordVersion is raised when a record of the last release must be read otherwise.
const recordVersion = 2

// firstVersion holds the flags that stood for the state in the first version of a record.
type firstVersion struct {
	Origin  State `json:"origin,omitempty"`
	Unowned bool  `json:"unowned,omitempty"`
	Expired bool  `json:"expired,omitempty"`
}

// upgraded is the one place that reads a record of version 1. Its rewrites
// and kept items have today's names, but do not cover all that is compared now: see Earlier.
func (s Stored) upgraded() Stored {
	if s.Version == recordVersion {
		return s
	}
	switch old := s.firstVersion; {
	case old.Origin != "":
		s.State = old.Origin
	case old.Expired:
		s.State = Expired
	case old.Unowned && s.UID == "":
		s.State = Unwritten
	case s.UID != "" && s.Rules != "":
		s.State = Earlier
	}
	s.firstVersion = firstVersion{}

	s.Kept = slices.Clone(s.Kept)
	for i, digest := range s.Kept {
		s.Kept[i] = fields.Shorten(digest)
	}
	slices.Sort(s.Kept)

	// Only a write-only body had digests in place of the paths of its ignored fields.
	paths := s.Held
	s.Held = nil
	for name, digest := range paths {
		if s.Held == nil {
			s.Held = fields.Held{}
		}
		if s.Written == "" {
			name = fields.Digest(s.UID, name)
		}
		s.Held[name] = digest
	}
	s.Version = recordVersion
	return s
}
