package fields

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Accepted holds digests of the differences that are no drift. It is part of the state format.
// Finding such a difference again needs no knowledge of defaults, normalisation or webhooks.
type Accepted struct {
	// Rewrites is what the server made of the body: for each path whose value it changed or dropped, the result.
	Rewrites map[string]string `json:"rewrites,omitempty"`
	// Kept lists the additions that came back with our own write, or that the object had before it became ours. It is sorted.
	Kept []string `json:"kept,omitempty"`
}

// Has reports whether a difference was accepted.
func (a Accepted) Has(salt string, change Change) bool {
	if !change.IsAddition() {
		return a.Rewrites[Digest(salt, change.Path.String())] == Digest(salt, change.Old)
	}
	id := change.node.id()
	_, withValue := slices.BinarySearch(a.Kept, Shorten(Digest(salt, []any{id, change.Old})))
	_, withAnyValue := slices.BinarySearch(a.Kept, Shorten(Digest(salt, id)))
	return withValue || withAnyValue && !change.node.InAtomic
}

// With returns the record with more differences.
func (a Accepted) With(salt string, changes []Change) Accepted {
	next := Accepted{Rewrites: map[string]string{}, Kept: slices.Clone(a.Kept)}
	maps.Copy(next.Rewrites, a.Rewrites)
	for _, change := range changes {
		if change.IsAddition() {
			next.Kept = append(next.Kept, Shorten(Digest(salt, keptName(change))))
		} else {
			next.Rewrites[Digest(salt, change.Path.String())] = Digest(salt, change.Old)
		}
	}
	slices.Sort(next.Kept)
	next.Kept = slices.Compact(next.Kept)
	return next
}

// keptName lets what others have added change its value. A default is accepted only as it is.
func keptName(change Change) any {
	n := change.node
	if n.InAtomic || change.Owner.Class == Ours && !n.IsItem() {
		return []any{n.id(), change.Old}
	}
	return n.id()
}

// Without returns the record without some rewrites.
func (a Accepted) Without(salt string, changes []Change) Accepted {
	a.Rewrites = maps.Clone(a.Rewrites)
	for _, change := range changes {
		delete(a.Rewrites, Digest(salt, change.Path.String()))
	}
	return a
}

// Digest returns a short hash of a value. The salt prevents precomputed lookups. Anyone who has it can still test guesses.
func Digest(salt string, value any) string {
	hash := sha256.New()
	hash.Write([]byte(salt))
	hash.Write(object.JSON(value))
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// Shorten spells a digest as Kept holds it: 64 bits in 11 letters. Even a small Deployment has a dozen defaults to keep.
func Shorten(digest string) string {
	// A damaged digest comes out as one that matches nothing.
	sum, _ := hex.DecodeString(digest)
	return base64.RawStdEncoding.EncodeToString(sum[:min(len(sum), 8)])
}
