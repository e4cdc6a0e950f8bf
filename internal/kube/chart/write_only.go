package chart

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// errWriteOnlyChanged reports write-only values that differ from the applied ones, which the cluster does not give back.
var errWriteOnlyChanged = errors.New("set_wo has other values than were last applied, and set_wo_revision is the same. " +
	"The applied ones cannot be read back from the cluster. Give them again, or raise set_wo_revision to apply the new ones")

// WriteOnlySource says which write-only values a render uses.
type WriteOnlySource int

// The sources.
const (
	// Given is those of the request.
	Given WriteOnlySource = iota
	// Applied is those that Past.WriteOnly stands for. It is an error if they are neither given nor in the cluster.
	Applied
	// Found is those in the cluster, and else the given ones.
	Found
)

// SaltedDigest stands for the write-only values. Anyone with the state can still test guesses. It is part of the state format.
type SaltedDigest string

func (v Values) digest(salt string) SaltedDigest {
	merged, _ := v.writeOnly().merged() // The render reports that.
	if len(merged) == 0 {
		return ""
	}
	return SaltedDigest(salt + ":" + fields.Digest(salt, merged))
}

func (d SaltedDigest) matches(v Values) bool {
	salt, _, _ := strings.Cut(string(d), ":")
	return v.digest(salt) == d
}

// recoverWriteOnly puts the applied write-only values in place of the given ones, unless the user has asked for those.
// An ephemeral password is another in each run, and an edit of something else must not change it.
func (r *renderer) recoverWriteOnly(ctx context.Context, d *draft) (changed bool, err error) {
	if r.WriteOnly == Given || r.Past.WriteOnly.matches(r.Values) {
		return false, nil
	}
	slotAt := func(i int) slot { return slot(fmt.Sprint("setting ", i)) }
	given := Pins{}
	for i, setting := range r.Values.Settings {
		if setting.Secrecy == WriteOnly {
			given[slotAt(i)] = Generated{Text: setting.unescaped()}
		}
	}
	s, err := r.survey(ctx, d, given)
	if err != nil {
		return false, err
	}
	applied := slices.Clone(r.Values.Settings)
	for i := range applied {
		if text, isFound := s.found[part{slot: slotAt(i)}]; isFound && text != applied[i].unescaped() {
			applied[i].Value = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
			changed = true
		}
	}
	r.Values.Settings = applied
	if r.WriteOnly == Applied && !r.Past.WriteOnly.matches(r.Values) {
		return false, &ValuesError{errWriteOnlyChanged}
	}
	return changed, nil
}

// unescaped returns the value as a template gets it.
func (s Setting) unescaped() string {
	read := map[string]any{}
	_ = Setting{Name: "value", Value: s.Value, Type: s.Type}.into(read) // The render has reported that.
	return object.Text(read["value"])
}

// withhold notes the documents and notes that hold something of a write-only value. A chart may prefer
// what it looks up to what it is given, so that counts too.
func (r *renderer) withhold(ctx context.Context, d *draft, into *Rendering) error {
	given := r.Values.writeOnly()
	into.WriteOnly = given.digest(rand.Text())
	if into.WriteOnly == "" {
		return nil
	}
	landed, err := r.probe(ctx, d, alteration{settings: []Secrecy{WriteOnly}, lookups: true})
	if err != nil {
		return err
	}
	for _, each := range d.documents {
		paths := landed.paths[each.key()]
		if paths.Cover(object.Keys("metadata", "name")) || paths.Cover(object.Keys("metadata", "namespace")) {
			return &ValuesError{fmt.Errorf("a value of set_wo is part of the name of a %s from %s, and state holds every name. Give it in set or set_sensitive",
				each.Ref().Kind, each.file)}
		}
		into.withheld[each.key()] = paths != nil
		into.Confidential[each.key()] = landed.labels[each.key()] != nil
	}
	if landed.notes {
		into.Notes = ""
	}
	return nil
}
