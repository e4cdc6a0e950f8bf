package track

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Moved returns the paths that stay masked, though no sensitive field names their position any more.
func (r *Record) Moved() object.Patterns { return r.stored.Moved }

// MovedBy returns what Moved becomes by an edit. It starts anew when the sensitive fields change.
func (r *Record) MovedBy(old, next Body) object.Patterns {
	listed := old.Mask.Sensitive
	if !slices.Equal(listed, next.Mask.Sensitive) {
		return nil
	}
	if len(listed) == 0 || old.Digest == next.Digest {
		return r.Moved()
	}
	// What cannot be loaded cannot be followed.
	last, _ := old.Load()
	desired, _ := next.Load()
	return r.masking(old).Mask.Following(desired, last).Sensitive[len(listed):]
}

func (r *Record) masking(b Body) Body {
	b.Mask.Sensitive = slices.Concat(b.Mask.Sensitive, r.Moved())
	return b
}
