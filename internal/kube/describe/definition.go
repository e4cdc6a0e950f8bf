package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A CRD's account stays within MaxLines, so that its counts are not cut off.
const (
	maxBreaking = 20
	maxDetails  = 10
	// fewDescriptions is the most changed descriptions that are listed as well as counted.
	fewDescriptions = 3
)

var versionsPath = object.Keys("spec", "versions")

// definitionEdit is a change of a CRD's versions, sorted by what it means to the CRD's users.
type definitionEdit struct {
	versions []fields.Change
	// breaking are the fields that are removed, newly required or of another type.
	breaking     []fields.Change
	added        int
	descriptions []fields.Change
	details      []fields.Change
}

// Edits returns the differences between two bodies. Those of a CRD are told by their meaning.
func Edits(old, current object.Object) []fields.Change {
	if !current.Ref().IsCRD() {
		return fields.Diff(old, current)
	}
	return readVersions(old, current).tell(fields.Diff(withoutVersions(old), withoutVersions(current)))
}

// LiveEdits is Edits where only the live object is at hand, and its differences from the body.
func LiveEdits(live, desired object.Object, differences []fields.Change, ignore object.Patterns) []fields.Change {
	if !desired.Ref().IsCRD() || ignore.Relate(versionsPath) != object.Apart {
		return differences
	}
	edit := readVersions(live, desired)
	edit.details = fields.Where(edit.details, func(change fields.Change) bool {
		return change.New != nil && !fields.Resembles(change.Path, change.New, change.Old)
	})
	return edit.tell(fields.Where(differences, func(change fields.Change) bool { return !change.Path.Within(versionsPath) }))
}

// DroppedVersions returns the versions of a CRD that its next body lacks.
func DroppedVersions(old, current object.Object) []string {
	kept := versionNames(current)
	return slices.DeleteFunc(versionNames(old), func(name string) bool { return slices.Contains(kept, name) })
}

func versionNames(crd object.Object) []string {
	var names []string
	for _, version := range crd.Maps("spec", "versions") {
		names = append(names, version.String("name"))
	}
	return names
}

func withoutVersions(crd object.Object) map[string]any {
	rest := without(crd)
	rest["spec"] = without(crd.Map("spec"), "versions")
	return rest
}

// without returns a shallow copy, which is never nil, less some keys.
func without(mapping object.Object, keys ...string) map[string]any {
	rest := make(map[string]any, len(mapping))
	maps.Copy(rest, mapping)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

func readVersions(old, current object.Object) definitionEdit {
	var edit definitionEdit
	oldNames, names := versionNames(old), versionNames(current)
	for i, name := range oldNames {
		if !slices.Contains(names, name) {
			change := fields.Change{Path: versionsPath.Index(i).Key("name"), Old: name}
			edit.versions = append(edit.versions, inWords(change, "version "+name+" is removed"))
		}
	}
	oldVersions := old.Maps("spec", "versions")
	var kept []int
	for i, version := range current.Maps("spec", "versions") {
		at := slices.Index(oldNames, names[i])
		if at < 0 {
			edit.addVersion(versionsPath.Index(i), version)
			continue
		}
		kept = append(kept, at)
		edit.include(readVersion(versionsPath.Index(i), oldVersions[at], version), versionsPath.Index(at))
	}
	if !slices.IsSorted(kept) {
		edit.details = append(edit.details, inWords(fields.Change{}, "the versions have another order: "+strings.Join(names, ", ")))
	}
	return edit
}

func (e *definitionEdit) addVersion(path object.Path, version object.Object) {
	name := version.String("name")
	words := "version " + name + " is added"
	if version["served"] != true {
		words += ", but not served"
	}
	if version["storage"] == true {
		words += ", and becomes the storage version"
	}
	e.versions = append(e.versions, inWords(fields.Change{Path: path.Key("name"), New: name}, words))
}

// include adds the edit of one version, which was at oldPath.
func (e *definitionEdit) include(one definitionEdit, oldPath object.Path) {
	for _, changes := range [][]fields.Change{one.versions, one.breaking, one.descriptions, one.details} {
		for i, change := range changes {
			if change.OldPath != nil {
				changes[i].OldPath = slices.Concat(oldPath, change.OldPath[len(oldPath):])
			}
		}
	}
	e.versions = append(e.versions, one.versions...)
	e.breaking = append(e.breaking, one.breaking...)
	e.added += one.added
	e.descriptions = append(e.descriptions, one.descriptions...)
	e.details = append(e.details, one.details...)
}

// versionFlags word the switches of a version.
var versionFlags = []struct{ key, on, off string }{
	{"served", "is now served", "is no longer served"},
	{"storage", "becomes the storage version", "is no longer the storage version"},
	{"deprecated", "is now deprecated", "is no longer deprecated"},
}

func readVersion(path object.Path, old, current object.Object) definitionEdit {
	var edit definitionEdit
	name := current.String("name")
	told := []string{"schema"}
	for _, flag := range versionFlags {
		was, is := old[flag.key] == true, current[flag.key] == true
		if was == is {
			continue
		}
		words := flag.off
		if is {
			words = flag.on
		}
		told = append(told, flag.key)
		change := fields.Change{Path: path.Key(flag.key), Old: was, New: is}
		edit.versions = append(edit.versions, inWords(change, "version "+name+" "+words))
	}
	for _, change := range fields.DiffAt(path, without(old, told...), without(current, told...)) {
		// Printer columns have descriptions too.
		if change.Path[len(change.Path)-1].Key == "description" {
			edit.descriptions = append(edit.descriptions, change)
		} else {
			edit.details = append(edit.details, change)
		}
	}
	root := schemaPlace{version: name, path: path.Key("schema").Key("openAPIV3Schema")}
	edit.readSchema(root, old.Map("schema", "openAPIV3Schema"), current.Map("schema", "openAPIV3Schema"))
	return edit
}

// schemaPlace is one schema within a version.
type schemaPlace struct {
	version string
	// path is its place in the CRD, and field the place that it describes in a custom resource.
	path  object.Path
	field string
}

func (p schemaPlace) property(name string) schemaPlace {
	field := name
	if p.field != "" {
		field = p.field + "." + name
	}
	return schemaPlace{version: p.version, path: p.path.Key("properties").Key(name), field: field}
}

func (p schemaPlace) says(what string) string {
	return fmt.Sprintf("%s: %s %s", p.version, cmp.Or(p.field, "the object"), what)
}

// elements are the keywords that hold the schema of a list's items or a map's values.
var elements = []struct{ key, suffix string }{{"items", "[*]"}, {"additionalProperties", ".*"}}

func (e *definitionEdit) readSchema(at schemaPlace, old, current object.Object) {
	if old.String("type") != current.String("type") {
		change := inWords(fields.Change{Path: at.path.Key("type"), Old: old["type"], New: current["type"]}, at.says(retyped))
		e.breaking = append(e.breaking, change)
	}
	e.descriptions = append(e.descriptions, fields.DiffAt(at.path.Key("description"), old["description"], current["description"])...)
	e.readRequired(at, old, current)
	told := []string{"type", "description", "required", "properties"}
	for _, element := range elements {
		if old.Map(element.key) != nil && current.Map(element.key) != nil {
			told = append(told, element.key)
			inner := schemaPlace{version: at.version, path: at.path.Key(element.key), field: at.field + element.suffix}
			e.readSchema(inner, old.Map(element.key), current.Map(element.key))
		}
	}
	e.details = append(e.details, fields.DiffAt(at.path, without(old, told...), without(current, told...))...)
	e.readProperties(at, old.Map("properties"), current.Map("properties"))
}

const retyped = "has another type"

// retyping returns the two types of a field, where values may be shown.
func retyping(change fields.Change) string {
	if change.Shown == nil || !strings.HasSuffix(change.Words, retyped) {
		return ""
	}
	return fmt.Sprintf(": %v -> %v", cmp.Or[any](change.Shown.Old, "any"), cmp.Or[any](change.Shown.New, "any"))
}

func (e *definitionEdit) readProperties(at schemaPlace, old, current object.Object) {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		field := at.property(name)
		if current[name] == nil {
			e.breaking = append(e.breaking, inWords(fields.Change{Path: field.path, Old: old[name]}, field.says("is removed")))
			continue
		}
		e.readSchema(field, old.Map(name), current.Map(name))
	}
	for name := range current {
		if old[name] == nil {
			e.added++
		}
	}
}

func (e *definitionEdit) readRequired(at schemaPlace, old, current object.Object) {
	path := at.path.Key("required")
	for i, item := range current.List("required") {
		name, _ := item.(string)
		if !slices.Contains(old.List("required"), any(name)) {
			e.breaking = append(e.breaking, inWords(fields.Change{Path: path.Index(i), New: item}, at.property(name).says("is now required")))
		}
	}
	for i, item := range old.List("required") {
		name, _ := item.(string)
		removed := old.Map("properties", name) != nil && current.Map("properties", name) == nil
		if !removed && !slices.Contains(current.List("required"), any(name)) {
			e.details = append(e.details, inWords(fields.Change{Path: path.Index(i), Old: item}, at.property(name).says("is no longer required")))
		}
	}
}

// tell puts what matters most first. The changes outside the versions lead the details.
func (e definitionEdit) tell(outside []fields.Change) []fields.Change {
	told := slices.Concat(e.versions, atMost(e.breaking, maxBreaking, "more removed, required or retyped field"))
	if e.added > 0 {
		told = append(told, inWords(fields.Change{}, counted(e.added, "field")+" added"))
	}
	if len(e.descriptions) > 0 {
		told = append(told, inWords(fields.Change{}, counted(len(e.descriptions), "description")+" changed"))
	}
	details := slices.Concat(outside, e.details)
	if len(e.descriptions) <= fewDescriptions {
		details = append(details, e.descriptions...)
	}
	return append(told, atMost(details, maxDetails, "more path")...)
}

// atMost keeps the first changes, and counts the rest.
func atMost(changes []fields.Change, limit int, noun string) []fields.Change {
	if len(changes) <= limit {
		return changes
	}
	return append(slices.Clip(changes[:limit]), inWords(fields.Change{}, "and "+counted(len(changes)-limit, noun)))
}

func inWords(change fields.Change, words string) fields.Change {
	change.Words = words
	change.OldPath = change.Path
	return change
}
