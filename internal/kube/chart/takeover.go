package chart

import (
	"bytes"
	"context"
	"maps"
	"regexp"
	"slices"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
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

// IsHelms reports whether the record still stands for the objects. Records stay after a takeover, and after the destroy that follows it.
func (i *Installed) IsHelms(ctx context.Context, eng *engine.Engine) (bool, error) {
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
func (i *Installed) RevisionFor(version string, values Values) int {
	merged, _ := values.merged() // The render reports that.
	// The write-only values that Helm has applied stay, whatever is given.
	applied := object.Object{}
	maps.Copy(applied, object.Object(i.values).Copy())
	for _, setting := range values.only(WriteOnly).Settings {
		_ = setting.into(applied) // What cannot be set differs.
	}
	sameValues := bytes.Equal(object.JSON(merged), object.JSON(applied))
	if i.deployed && version == i.Version && sameValues {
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

// KeepIfSame reports whether a rendering, with the user's patches, is the release that Helm has deployed.
// It then takes Helm's checksums and times, which come from values that Helm has thrown away. New ones would restart pods for nothing.
func (r *Rendering) KeepIfSame(installed *Installed, patched bundle.Documents) bool {
	if r.Release != installed.Release {
		// RevisionFor has found other inputs.
		return false
	}
	applied := installed.Documents()
	kept := slices.Clone(r.documents)
	for i, d := range kept {
		if d.isDefinition {
			continue
		}
		last, wasApplied := applied[d.key()]
		if !wasApplied {
			return false
		}
		changes := fields.Diff(last.Decode().Sendable(), patched[d.key()].Decode().Sendable())
		if !allAreStamps(changes, r.Secret[d.key()], r.Hidden) {
			return false
		}
		if len(changes) > 0 {
			kept[i].Document = last
		}
	}
	isDropped := func(last document) bool {
		_, stays := patched[last.key()]
		return !stays && len(last.events) == 0 && !claims.KeptByPolicy(last.Decode())
	}
	if slices.ContainsFunc(installed.documents, isDropped) {
		return false
	}
	r.documents = kept
	return true
}

// allAreStamps reports whether only labels and annotations differ that are a checksum, or are generated.
func allAreStamps(changes []fields.Change, secret object.Patterns, given []string) bool {
	stamps := object.Patterns{"**.metadata.annotations.*", "**.metadata.labels.*"}
	checksum := regexp.MustCompile(`^[0-9a-f]{32,}$`)
	return !slices.ContainsFunc(changes, func(change fields.Change) bool {
		old, next := object.Text(change.Old), object.Text(change.New)
		areChecksums := checksum.MatchString(old) && checksum.MatchString(next)
		isGenerated := change.Old != nil && secret.Cover(change.Path) && !containsAny(next, given)
		return !stamps.Cover(change.Path) || !areChecksums && !isGenerated
	})
}
