package patch

import (
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/drift"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Body returns the server-side apply of the plan, over one version of the object.
func (p Plan) Body(over object.Object) object.Object {
	return addressed(part(p.Wanted, p.active, shapeOf(over, p.in.Probed)), over)
}

// part returns what an object holds of the fields that a patch sets. Of a value that the server
// replaces in one piece it returns all, or an apply would erase the rest.
func part(o object.Object, fields []Field, merging shape) object.Object {
	found, _ := partOf(map[string]any(o), set(fields), 0, merging).(map[string]any)
	return object.Object(found).Copy()
}

func set(fields []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(field Field) bool { return field.Value == nil })
}

// through returns the fields whose step at a depth passes a test.
func through(fields []Field, depth int, test func(Step) bool) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(field Field) bool { return len(field.At) <= depth || !test(field.At[depth]) })
}

func endsAt(fields []Field, depth int) bool {
	return slices.ContainsFunc(fields, func(field Field) bool { return len(field.At) == depth && !field.Bare })
}

// partOf takes fields that all lead to the value, which lies at the depth.
func partOf(value any, fields []Field, depth int, merging shape) any {
	var step Step
	if depth > 0 {
		step = fields[0].At[depth-1]
	}
	if endsAt(fields, depth) || step.ByValue || depth > 0 && isAtomic(step, value, merging) {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		keys, _ := step.Item.(map[string]any)
		found := map[string]any{}
		for key, child := range value {
			beneath := through(fields, depth, func(next Step) bool { return next.Item == nil && next.Key == key })
			if len(beneath) > 0 {
				found[key] = partOf(child, beneath, depth+1, merging.key(key))
			} else if keys[key] != nil {
				found[key] = child
			}
		}
		return found
	case []any:
		found := []any{}
		for _, item := range value {
			beneath := through(fields, depth, func(next Step) bool { return next.Item != nil && next.matches(item) })
			if len(beneath) > 0 {
				found = append(found, partOf(item, beneath, depth+1, merging.item()))
			}
		}
		return found
	}
	return value
}

// Owners returns the managedFields that the object should have, and whether it has others now.
// The patch then claims no more than its fields, so that a server-side apply removes nothing.
func (p Plan) Owners(o object.Object) ([]any, bool) {
	manager := p.in.Spec.Manager
	entries := []any{}
	seen := map[string]bool{}
	for _, entry := range o.Copy().Maps("metadata", "managedFields") {
		if !p.in.isOurs(entry.String("manager")) || entry.String("subresource") != "" {
			entries = append(entries, map[string]any(entry))
			continue
		}
		operation := entry.String("operation")
		claims := claimsOn(entry.Map("fieldsV1"), p.claimed(operation), 0)
		if len(claims) > 0 && !seen[operation] {
			seen[operation] = true
			entry["manager"], entry["fieldsV1"] = manager, claims
			entries = append(entries, map[string]any(entry))
		}
	}
	current := o.List("metadata", "managedFields")
	if len(current) == 0 || equal(entries, current) {
		return nil, false
	}
	if len(entries) == 0 {
		// The server takes an empty list for no change: https://kubernetes.io/docs/reference/using-api/server-side-apply/#clearing-managedfields
		entries = append(entries, map[string]any{})
	}
	return entries, true
}

// claimed returns the fields that stay in the manager's entry for an operation.
func (p Plan) claimed(operation string) []Field {
	var fields []Field
	if p.in.Spec.Type != ServerSide || operation == "Apply" {
		fields = set(p.active)
	}
	for _, other := range p.in.Others {
		if other.Manager == p.in.Spec.Manager {
			// Under create_before_destroy, the successor may have the same manager.
			fields = append(fields, set(other.Fields)...)
		}
	}
	return fields
}

// claimsOn returns the part of a tree of claims that concerns the fields.
func claimsOn(tree map[string]any, fields []Field, depth int) map[string]any {
	if endsAt(fields, depth) {
		return tree
	}
	var keys map[string]any
	if depth > 0 {
		keys, _ = fields[0].At[depth-1].Item.(map[string]any)
	}
	kept := map[string]any{}
	for name, value := range tree {
		child, _ := value.(map[string]any)
		beneath := through(fields, depth, func(step Step) bool { return claimNames(name, step) })
		switch {
		case name == ".", keys[strings.TrimPrefix(name, "f:")] != nil:
			kept[name] = value
		case len(beneath) > 0:
			rest := claimsOn(child, beneath, depth+1)
			if len(rest) > 0 || len(child) == 0 {
				kept[name] = rest
			}
		}
	}
	return kept
}

// claimNames reports whether an entry such as f:spec or k:{"name":"web"} stands for a step.
func claimNames(name string, step Step) bool {
	if step.Item == nil {
		return name == "f:"+step.Key
	}
	_, id, _ := strings.Cut(name, ":")
	decoded, err := object.FromJSON([]byte(`{"id":` + id + `}`))
	return err == nil && (within(step.Item, decoded["id"]) || within(decoded["id"], step.Item))
}

// Verified returns the record of a finished apply, and the fields of which the server has made something else.
func (p Plan) Verified(result object.Object) (Record, []object.Path) {
	record := Record{UID: p.Record.UID, Digest: p.Record.Digest, Manager: p.in.Spec.Manager}
	var altered []object.Path
	for _, field := range p.Record.Fields {
		written := !field.Verified || !field.holds(p.in.Live)
		if written && indexOf(p.active, field.At) >= 0 {
			field = p.asStored(field, result)
			if !field.wasKept(result) {
				altered = append(altered, field.At.path(result))
			}
		}
		field.Verified = true
		record.Fields = append(record.Fields, field)
	}
	rest := result.Copy()
	for _, field := range record.Fields {
		field.At.set(rest, nil)
	}
	for _, made := range p.Record.Made {
		if made.Rest == nil {
			made.Rest = made.At.in(rest)
		}
		if anyUnder(record.Fields, made.At) {
			record.Made = append(record.Made, made)
		}
	}
	return record, altered
}

func (p Plan) asStored(field Field, result object.Object) Field {
	step := field.At.last()
	if step.ByValue && field.Value != nil && field.At.in(result) == nil {
		// An item that is known by its value has another once the server has added defaults.
		found, _ := result.At(field.At.path(p.Wanted))
		if resembles(field.Value, found) {
			step.Item, field.Value = found, found
			field.At = field.At[:len(field.At)-1].with(step)
		}
	}
	field.Stored = field.At.in(result)
	field.Sharers = p.in.sharers(field.At, result)
	return field
}

func (f Field) wasKept(result object.Object) bool {
	if f.Value == nil {
		return f.Stored == nil
	}
	return drift.Equivalent(f.At.path(result), f.Value, f.Stored)
}
