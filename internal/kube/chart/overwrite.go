package chart

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

// OverwriteError reports a key of a Secret or a ConfigMap that would get a newly generated value.
type OverwriteError struct {
	Ref object.Ref
	Key string
}

func (e *OverwriteError) Error() string {
	return fmt.Sprintf("%s: the chart generates the key %s, and its present value cannot be carried over, so it would be overwritten. "+
		"Nothing was changed. Give the chart that value, as in set_sensitive, or keep it as it is with\n\n"+
		"  rule {\n    kind          = %q\n    name          = %q\n    ignore_fields = [%q]\n  }",
		e.Ref, e.Key, e.Ref.Kind, e.Ref.Name, object.Keys("data", e.Key).String())
}

// protect refuses a draft in which a value that could not be recovered changes a Secret.
// A release that was not rendered here has lost every such value, so there a ConfigMap counts too, unless the value is a time.
func (r *renderer) protect(ctx context.Context, d *draft) error {
	doubtful := r.doubtful(d)
	err := r.protectKind(ctx, d, "Secret", doubtful)
	if err != nil {
		return err
	}
	for _, each := range d.Calls {
		if r.Past.Pins != nil || each.Value.Function == "now" {
			delete(doubtful, each.Slot)
		}
	}
	return r.protectKind(ctx, d, "ConfigMap", doubtful)
}

func (r *renderer) protectKind(ctx context.Context, d *draft, kind string, doubtful map[slot]bool) error {
	changing, err := r.changingKeys(ctx, d, kind)
	if err != nil {
		return err
	}
	generated := finderOf(pinsOf(d.Calls))
	var ignored, atRisk []changingKey
	for _, each := range changing {
		switch {
		case each.isIgnored:
			ignored = append(ignored, each)
		case len(doubtful) > 0 && !r.onlyAdds(generated, doubtful, each):
			atRisk = append(atRisk, each)
		}
	}
	atRisk, err = r.thatHold(ctx, d, doubtful, atRisk)
	if err != nil {
		return err
	}
	if len(atRisk) > 0 {
		return &atRisk[0].OverwriteError
	}
	// An ignored field still takes a configured value that has changed, which a generated one must not count as.
	ignored, err = r.thatHold(ctx, d, d.slots(), ignored)
	for _, each := range ignored {
		d.documents[each.document] = d.documents[each.document].withData(each.Key, each.present)
	}
	return err
}

// thatHold returns those of some keys that hold something of the results of some calls.
func (r *renderer) thatHold(ctx context.Context, d *draft, calls map[slot]bool, keys []changingKey) ([]changingKey, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	landed, err := r.probe(ctx, d, alteration{calls: calls})
	return slices.DeleteFunc(keys, func(each changingKey) bool {
		return !landed.paths[d.documents[each.document].key()].Cover(object.Keys("data", each.Key))
	}), err
}

// withData returns a Secret or a ConfigMap with another value under a key.
func (d document) withData(key, value string) document {
	if d.Ref().IsSecret() {
		value = encoded(value)
	}
	o := d.Decode()
	o.Remove("stringData", key)
	o.Set(value, "data", key)
	d.Document, _ = bundle.NewDocument(yaml.Parsed{Object: o}, bundle.Namespaces{}) // It has the identity that it had.
	return d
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

// changingKey is a key of a live object to which a draft gives another value.
type changingKey struct {
	OverwriteError
	// document is a position in the draft.
	document      int
	present, next string
	isIgnored     bool
}

func (r *renderer) changingKeys(ctx context.Context, d *draft, kind string) ([]changingKey, error) {
	var positions []int
	var refs []object.Ref
	for i, each := range d.documents {
		if len(d.Calls) > 0 && each.Ref().GroupKind() == kind && d.secret.paths[each.key()] != nil {
			positions = append(positions, i)
			refs = append(refs, each.Ref())
		}
	}
	r.live.prefetch(ctx, refs)
	var changing []changingKey
	for _, i := range positions {
		each := d.documents[i]
		ignored := r.Ignored(each.Document)
		live, err := r.live.get(ctx, each.Ref())
		if err != nil {
			return nil, err
		}
		data := each.Decode().Sendable().Map("data")
		for _, key := range slices.Sorted(maps.Keys(data)) {
			path := object.Keys("data", key)
			found := changingKey{
				OverwriteError: OverwriteError{Ref: each.Ref(), Key: key},
				document:       i,
				present:        textAt(each.Ref(), path, live.String("data", key)),
				next:           textAt(each.Ref(), path, data.String(key)),
				isIgnored:      ignored.Cover(path),
			}
			if found.present != "" && found.present != found.next {
				changing = append(changing, found)
			}
		}
	}
	return changing, nil
}

// onlyAdds reports whether a file of settings gets one more generated value, and keeps those that it has.
// Only a release that was rendered here has a record of them.
func (r *renderer) onlyAdds(generated finder, doubtful map[slot]bool, key changingKey) bool {
	had, keeps := r.pinned.slotsIn(key.present), r.pinned.slotsIn(key.next)
	for at := range had {
		if !keeps[at] {
			return false
		}
	}
	// A key of one line that has no known value may be a password as a whole.
	isFile := len(had) > 0 || strings.Contains(key.present, "\n")
	there := generated.slotsIn(key.present)
	for at := range generated.slotsIn(key.next) {
		if doubtful[at] && !there[at] {
			return r.Past.Pins != nil && isFile
		}
	}
	return false
}
