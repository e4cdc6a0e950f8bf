package chart

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// OverwriteError reports a key of a Secret that would get a newly generated value.
type OverwriteError struct {
	Ref object.Ref
	Key string
}

func (e *OverwriteError) Error() string {
	return fmt.Sprintf("%s: the chart generates the key %s, and its present value cannot be carried over, so it would be overwritten. "+
		"Nothing was changed. Give the chart that value, as in set_sensitive, or keep it as it is with\n\n"+
		"  rule {\n    kind          = \"Secret\"\n    name          = %q\n    ignore_fields = [%q]\n  }",
		e.Ref, e.Key, e.Ref.Name, object.Keys("data", e.Key).String())
}

// checkOverwrites refuses a draft in which a value that could not be recovered changes a Secret.
func (r *renderer) checkOverwrites(ctx context.Context, d *draft) error {
	doubtful := r.doubtful(d)
	if len(doubtful) == 0 {
		return nil
	}
	changing, err := r.changingKeys(ctx, d, doubtful)
	if err != nil || len(changing) == 0 {
		return err
	}
	landed, err := r.probe(ctx, d, alteration{calls: doubtful})
	if err != nil {
		return err
	}
	for _, each := range changing {
		if landed.paths[each.document].Cover(object.Keys("data", each.Key)) {
			return &each.OverwriteError
		}
	}
	return nil
}

// doubtful returns the calls whose value may not be the one that they have given before.
// A value that was known and no longer fits is not among them: its arguments have changed.
func (r *renderer) doubtful(d *draft) map[slot]bool {
	before, now := r.Past.Pins.counts(), pinsOf(d.Calls).counts()
	doubtful := map[slot]bool{}
	for _, each := range d.Calls {
		// Where a template has gained or lost a call, the others may have moved to each other's slots.
		isPinned := before[each.Slot.group()] == now[each.Slot.group()]
		isSighted := len(r.sighted[each.Slot]) > 0
		if !isPinned && !isSighted || d.disputed[each.Slot] && each.Value.isDrawn() {
			doubtful[each.Slot] = true
		}
	}
	return doubtful
}

type changingKey struct {
	OverwriteError
	document string
}

// changingKeys returns the keys of the live Secrets that the draft gives another value, and that may lose something by it.
func (r *renderer) changingKeys(ctx context.Context, d *draft, doubtful map[slot]bool) ([]changingKey, error) {
	var changing []changingKey
	for _, each := range d.documents {
		if !each.Ref().IsSecret() || d.secret.paths[each.key()] == nil {
			continue
		}
		live, err := r.live(ctx, each.Ref())
		if err != nil {
			return nil, err
		}
		data := each.Decode().Sendable().Map("data")
		for _, key := range slices.Sorted(maps.Keys(data)) {
			present, next := decoded(live.String("data", key)), decoded(data.String(key))
			isSafe := present == "" || present == next || r.Ignored(each.Document).Cover(object.Keys("data", key))
			if !isSafe && !r.onlyAdds(d, doubtful, present, next) {
				changing = append(changing, changingKey{OverwriteError{Ref: each.Ref(), Key: key}, each.key()})
			}
		}
	}
	return changing, nil
}

// onlyAdds reports whether a file of settings gets one more generated value, and keeps those that it has.
// Only a release that was rendered here has a record of them.
func (r *renderer) onlyAdds(d *draft, doubtful map[slot]bool, present, next string) bool {
	for _, pinned := range r.Past.Pins {
		if strings.Contains(present, pinned.Text) && !strings.Contains(next, pinned.Text) {
			return false
		}
	}
	isAdded := func(each call) bool {
		return doubtful[each.Slot] && each.Value.Text != next && len(within(next, needlesOf(each.Slot, each.Value))) > 0
	}
	return r.Past.Pins != nil && slices.ContainsFunc(d.Calls, isAdded)
}
