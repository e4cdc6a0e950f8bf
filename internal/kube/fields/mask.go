package fields

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Mask says which values must not be shown. The zero Mask hides a Secret's values, and what is secret by its name or shape.
type Mask struct {
	// Sensitive lists more fields. A position in it is one of the body.
	Sensitive object.Patterns
	// Public lists the fields that are not secret by their name or shape.
	Public object.Patterns
	// PathsOnly says that changes are listed without any value.
	PathsOnly bool
	// Known, if set, has values that are secret elsewhere, such as in the Secrets of the same bundle.
	Known func() *notice.Secrets
}

// Spot is a value that a mask hides, in whole or in part.
type Spot struct {
	Path object.Path
	// Shown stands in for the value.
	Shown string
	// Listed says that the value is hidden by its path, and not by its name or shape.
	Listed  bool
	secrets []string
}

// Find returns the hidden values of an object.
func (m Mask) Find(o object.Object) []Spot {
	f := finder{Mask: m, ref: o.Ref()}
	f.walk(nil, map[string]any(o), false)
	return f.spots
}

type finder struct {
	Mask
	ref   object.Ref
	spots []Spot
}

// walk is told whether the name of the value says secret.
func (f *finder) walk(path object.Path, value any, named bool) {
	relation := f.Sensitive.Relate(path)
	if value != nil && (relation >= object.Beneath || f.holdsSecretValues(path)) {
		f.spots = append(f.spots, Spot{Path: path, Shown: notice.Hidden, Listed: true, secrets: object.Spellings(value)})
		return
	}
	// A CRD describes passwords, and holds none.
	isOpen := f.Public.Cover(path) || f.ref.IsCRD() && len(path) > 0 && path[0].Key == "spec"
	if isOpen && relation == object.Apart {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			f.walk(path.Key(key), field, namesSecret(value, key, named && !path[len(path)-1].InList))
		}
		command, args := object.Object(value).List("command"), object.Object(value).List("args")
		if len(command) > 0 && len(args) > 0 && isFlagValue(command[len(command)-1], args[0]) {
			f.walk(path.Key("args").Index(0), args[0], true)
		}
	case []any:
		for i, item := range value {
			f.walk(path.Index(i), item, named || i > 0 && isFlagValue(value[i-1], item))
		}
	default:
		if !isOpen {
			f.scalar(path, value, named)
		}
	}
}

func (f *finder) scalar(path object.Path, value any, named bool) {
	if named && canBeSecret(value) {
		f.spots = append(f.spots, Spot{Path: path, Shown: notice.Hidden, secrets: object.Spellings(value)})
		return
	}
	text, _ := value.(string)
	if masked, secrets := maskText(text); masked != text {
		f.spots = append(f.spots, Spot{Path: path, Shown: masked, secrets: secrets})
	}
}

// namesSecret reports whether a key is a secret's: by itself, as the value of a variable, or within a mapping such as passwords.
func namesSecret(fields object.Object, key string, withinSecret bool) bool {
	isVariable := key == "value" && (saysSecret(fields.String("name")) || saysSecret(fields.String("key")))
	// A mapping with a name refers to a Secret, and its key to one of that Secret's.
	isEntry := withinSecret && object.IsScalar(fields[key]) && !isReference(key) && (key != "key" || fields["name"] == nil)
	isEmbedded := fields["kind"] == "Secret" && (key == "data" || key == "stringData")
	return isVariable || isEntry || isEmbedded || saysSecret(key)
}

// isFlagValue recognises the second of the arguments "--password" and "x".
func isFlagValue(before, item any) bool {
	flag, _ := before.(string)
	text, _ := item.(string)
	return takesValue(flag) && saysSecret(flag) && !strings.HasPrefix(text, "--")
}

var (
	// openSecretFields hold none of a Secret's values. Any other may be a misspelt stringData.
	openSecretFields = []string{"apiVersion", "kind", "metadata", "type", "immutable"}
	// misplacedValues are its values, indented too far.
	misplacedValues = object.NewPatterns("metadata.data", "metadata.stringData")
)

// holdsSecretValues allows for the usual slips in a kind and a group, since a plan prints a body before the server refuses it.
func (f *finder) holdsSecretValues(path object.Path) bool {
	if len(path) == 0 {
		return false
	}
	isSecret := strings.EqualFold(f.ref.Kind, "Secret") && (f.ref.Group() == "" || f.ref.Group() == "core")
	// An exported object may carry a second copy of its values.
	isCopy := path[len(path)-1].Key == object.LastApplied && (isSecret || len(f.Sensitive) > 0)
	return isCopy || isSecret && (!slices.Contains(openSecretFields, path[0].Key) || misplacedValues.Cover(path))
}

// Redact returns an object with its hidden values replaced. It is the object itself if it has none.
func (m Mask) Redact(o object.Object) object.Object { return redacted(o, m.Find(o)) }

func redacted(o object.Object, spots []Spot) object.Object {
	if len(spots) > 0 {
		o = o.Copy()
	}
	for _, spot := range spots {
		o.Replace(spot.Path, spot.Shown)
	}
	return o
}

// Secrets returns the hidden values of an object, in the spellings in which they could leak.
func (m Mask) Secrets(o object.Object) []string { return secretsOf(m.Find(o)) }

func secretsOf(spots []Spot) []string {
	var secrets []string
	for _, spot := range spots {
		secrets = append(secrets, spot.secrets...)
	}
	return secrets
}

// Hide keeps an object's hidden values out of every later message of the operation.
func (m Mask) Hide(ctx context.Context, o object.Object) {
	notice.HideIn(ctx, o, append(m.Secrets(o), o.SecretValues()...))
}

// HideSecrets is Hide with the zero Mask.
func HideSecrets(ctx context.Context, o object.Object) { Mask{}.Hide(ctx, o) }

// Following returns the mask for an object whose list items may have moved. It also hides those that are hidden by their position in another version.
func (m Mask) Following(o, other object.Object) Mask {
	listed := m.Sensitive
	var walk func(*Node)
	walk = func(n *Node) {
		switch relation := listed.Relate(n.Path()); {
		case n.Live.Data == nil, n.Desired.Data == nil, listed.Cover(n.LivePath()):
		case relation >= object.Beneath:
			m.Sensitive = append(slices.Clip(m.Sensitive), n.LivePath().Dotted())
		case relation == object.Above:
			for _, child := range n.Children() {
				walk(child)
			}
		}
	}
	walk(pairVersions(map[string]any(o), map[string]any(other)))
	return m
}

// Show says what may be printed of the changes from one object to another. A value that either hides is hidden anywhere.
// It also marks the changes of RBAC and pod security, which are printed whole.
func (m Mask) Show(changes []Change, old, current object.Object) []Change {
	changes = slices.Clone(changes)
	ref := cmp.Or(current.Ref(), old.Ref())
	for i, change := range changes {
		changes[i].Security = affectsSecurity(ref, change)
	}
	if m.PathsOnly || len(changes) == 0 {
		return changes
	}
	oldSpots, spots := m.Following(old, current).Find(old), m.Following(current, old).Find(current)
	hidden := []*notice.Secrets{notice.NewSecrets(secretsOf(slices.Concat(oldSpots, spots)))}
	if m.Known != nil {
		hidden = append(hidden, m.Known())
	}
	old, current = redacted(old, oldSpots), redacted(current, spots)
	for i, change := range changes {
		shown := Shown{Old: shownAt(old, change.OldPath, change.Old), New: shownAt(current, change.Path, change.New)}
		if change.Old != nil && change.New != nil && (shown.Old == notice.Hidden || shown.New == notice.Hidden) {
			// One is the other's successor.
			shown = Shown{Old: notice.Hidden, New: notice.Hidden}
		}
		if change.Kind == Reordered {
			shown = Shown{Old: labels(shown.Old), New: labels(shown.New)}
		}
		if !m.Public.Cover(change.Path) {
			shown = Shown{Old: scrubbed(shown.Old, hidden), New: scrubbed(shown.New, hidden)}
		}
		changes[i].Shown = &shown
	}
	return changes
}

// shownAt returns what a redacted object has in place of a value, which may lie within something that is hidden whole.
func shownAt(o object.Object, path object.Path, value any) any {
	var shown any = map[string]any(o)
	for _, step := range path {
		if shown != notice.Hidden {
			shown, _ = object.Child(shown, step)
		}
	}
	if value == nil {
		return nil
	}
	return shown
}

func scrubbed(value any, hidden []*notice.Secrets) any {
	switch value := value.(type) {
	case string:
		for _, secrets := range hidden {
			value = secrets.ScrubValue(value)
		}
		return value
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = scrubbed(field, hidden)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = scrubbed(item, hidden)
		}
		return items
	}
	return value
}

// Digest is the same for masks that name the same fields, in any order and however often.
func (m Mask) Digest() string {
	sensitive := slices.Compact(slices.Sorted(slices.Values(m.Sensitive)))
	public := slices.Compact(slices.Sorted(slices.Values(m.Public)))
	return Digest("", map[string]any{"sensitive": sensitive, "public": public, "paths": m.PathsOnly})
}
