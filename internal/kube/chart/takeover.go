package chart

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file compares a rendering with the release that Helm has installed.

// Satisfies reports whether a version is one that a constraint allows.
func Satisfies(version, constraint string) bool {
	return chartutil.IsCompatibleRange(constraint, version)
}

// isHelms reports whether the record still stands for the objects. Records stay after a takeover, and after the destroy that follows it.
func (i *Installed) isHelms(ctx context.Context, eng *engine.Engine) (bool, error) {
	for _, d := range i.documents {
		if len(d.events) > 0 || engine.MayHoldData(d.Ref()) {
			continue
		}
		live, err := eng.Metadata(ctx, d.Ref())
		if err != nil && !cluster.LacksKind(err) {
			return false, err
		}
		if live != nil && !claims.KeptByPolicy(live) {
			return len(claims.Of(live).Holders) == 0, nil
		}
	}
	return false, nil
}

// RevisionFor returns Helm's own revision for the chart and the values that it has installed, so that they render as they did.
func (i *Installed) RevisionFor(opened *source.Chart, values Values) int {
	merged, _ := values.merged() // The render reports that.
	// The write-only values that Helm has applied stay, whatever is given.
	applied := object.Object{}
	maps.Copy(applied, object.Object(i.values).Copy())
	for _, setting := range values.writeOnly().Settings {
		_ = setting.into(applied) // What cannot be set differs.
	}
	sameValues := bytes.Equal(object.JSON(merged), object.JSON(applied))
	if i.deployed && opened.Name == i.Chart && opened.Version == i.Version && sameValues {
		return i.Release.Revision
	}
	return i.Release.Revision + 1
}

// Removal is an object of Helm's that a rendering lacks, or some fields of one.
type Removal struct {
	Ref   object.Ref
	Paths []object.Path
}

// Removals returns what Helm has applied, and some documents lack. A Job has done its work, and a kept object stays.
func (i *Installed) Removals(next bundle.Documents) []Removal {
	var removals []Removal
	for _, last := range i.documents {
		d, stays := next[last.key()]
		applied := last.Decode()
		if len(last.events) > 0 || last.Ref().GroupKind() == "Job.batch" || !stays && claims.KeptByPolicy(applied) {
			continue
		}
		removal := Removal{Ref: last.Ref()}
		if stays {
			removal.Paths = removedFields(applied, d.Decode())
		}
		if !stays || len(removal.Paths) > 0 {
			removals = append(removals, removal)
		}
	}
	return removals
}

func removedFields(applied, next object.Object) []object.Path {
	var paths []object.Path
	for _, change := range fields.Diff(applied.Sendable(), next.Sendable()) {
		if change.New == nil && !object.IsEmpty(change.Old) {
			paths = append(paths, change.OldPath)
		}
	}
	return paths
}

// KeepIfSame reports whether Helm has deployed this chart with these values. The rendering then takes Helm's own documents, so
// that nothing restarts: a checksum comes from values that Helm has thrown away, and Helm 3 renders some charts otherwise.
// Secrets stay as rendered, since they have the passwords that the cluster has now. So do hooks, of which none runs.
func (r *Rendering) KeepIfSame(installed *Installed, patched bundle.Documents) bool {
	// RevisionFor has compared the version and the values. The version of a folder says too little.
	if r.Release != installed.Release || r.isFolder && !r.looksLike(installed, patched) {
		return false
	}
	isRendered := map[string]bool{}
	for _, d := range r.documents {
		isRendered[d.key()] = true
	}
	staysOurs := func(d document) bool { return d.isDefinition || d.Ref().IsSecret() || len(d.events) > 0 }
	kept := slices.DeleteFunc(slices.Clone(installed.documents), staysOurs)
	for _, d := range kept {
		if !isRendered[d.key()] {
			// No probe has seen it.
			r.Secret[d.key()] = allOf(d.Decode())
			r.withheld[d.key()] = r.WriteOnly != ""
		}
	}
	own := slices.DeleteFunc(r.documents, func(d document) bool { return !staysOurs(d) })
	r.documents, _ = withoutRepeats(append(kept, own...)) // Helm's documents and these have only CRDs in common, which may repeat.
	return true
}

// looksLike reports whether the rendering, with the user's patches, differs from Helm's only as two renders of one chart do.
func (r *Rendering) looksLike(installed *Installed, patched bundle.Documents) bool {
	applied := installed.Documents()
	for _, d := range r.documents {
		last, wasApplied := applied[d.key()]
		if d.isDefinition || len(d.events) > 0 || !wasApplied && r.Secret[d.key()].Cover(object.Keys("metadata", "name")) {
			continue
		}
		if !wasApplied {
			return false
		}
		changes := fields.Diff(last.Decode().Sendable(), patched[d.key()].Decode().Sendable())
		if slices.ContainsFunc(changes, func(change fields.Change) bool { return r.isEdit(d, change) }) {
			return false
		}
	}
	return !slices.ContainsFunc(installed.Removals(patched), func(each Removal) bool { return len(each.Paths) == 0 })
}

// isEdit is false for a checksum, for a generated stamp or password, and for the blanks in which Helm 3 and 4 differ.
func (r *Rendering) isEdit(d document, change fields.Change) bool {
	old, next := trimmed(change.Old), trimmed(change.New)
	isStamp := object.Patterns{"**.metadata.annotations.*", "**.metadata.labels.*"}.Cover(change.Path)
	isGenerated := change.Old != nil && r.Secret[d.key()].Cover(change.Path) && (isStamp || d.Ref().IsSecret())
	return old != next && !isGenerated && (!isStamp || !isChecksum(old) || !isChecksum(next))
}

func trimmed(value any) string {
	if value == nil {
		return ""
	}
	return strings.TrimRight(object.Text(value), "\n")
}

func isChecksum(text string) bool {
	return len(text) >= 32 && strings.Trim(text, "0123456789abcdef") == ""
}
