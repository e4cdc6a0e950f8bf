package object

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Step is one key of a mapping or one position in a list.
type Step struct {
	Key string
	// InList says that Key is a position, in decimal.
	InList bool
}

// Path locates a value within an object.
type Path []Step

// Keys returns the path through the given mapping keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

// Key returns the path extended by a mapping key.
func (p Path) Key(key string) Path { return append(slices.Clip(p), Step{Key: key}) }

// Index returns the path extended by a list position.
func (p Path) Index(i int) Path {
	return append(slices.Clip(p), Position(i))
}

// Position returns the step to an item of a list.
func Position(i int) Step { return Step{Key: strconv.Itoa(i), InList: true} }

// String returns the path as an HCL traversal, which ParsePath reads back.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.InList:
			text.WriteString("[" + step.Key + "]")
		case !plainKey(step.Key):
			text.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

func plainKey(key string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return key != "" && strings.Trim(key, plain) == ""
}

// Dotted returns the steps joined by dots, unescaped, as the kubectl providers write paths.
func (p Path) Dotted() string {
	keys := make([]string, len(p))
	for i, step := range p {
		keys[i] = step.Key
	}
	return strings.Join(keys, ".")
}

// Within reports whether the path is the given one or lies beneath it.
func (p Path) Within(parent Path) bool {
	return len(p) >= len(parent) && slices.EqualFunc(p[:len(parent)], parent, func(a, b Step) bool { return a.Key == b.Key })
}

// ParsePath reads a.b, a[0].b, a.[0].b, a.0.b and a["dotted.key"].
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := text; ; {
		step, after, err := parseStep(rest)
		if err != nil {
			return nil, fmt.Errorf(`the path %q is not valid: %w. Write it like spec.ports[0].name or metadata.labels["a.b/c"]`, text, err)
		}
		path = append(path, step)
		if after == "" {
			return path, nil
		}
		rest = strings.TrimPrefix(after, ".")
	}
}

// parseStep reads the first step of a path, and returns the text after it.
func parseStep(text string) (Step, string, error) {
	if inner, bracketed := strings.CutPrefix(text, "["); bracketed {
		return parseBracketedStep(inner)
	}
	var key strings.Builder
	for ; text != "" && text[0] != '.' && text[0] != '['; text = text[1:] {
		if strings.HasPrefix(text, `\.`) {
			text = text[1:]
		}
		key.WriteByte(text[0])
	}
	if key.Len() == 0 {
		return Step{}, "", errors.New("it has an empty step")
	}
	return Step{Key: key.String()}, text, nil
}

// parseBracketedStep reads what follows a "[". It tries a key in double quotes first,
// since that may itself hold a "]".
func parseBracketedStep(inner string) (Step, string, error) {
	if quoted, err := strconv.QuotedPrefix(inner); err == nil && strings.HasPrefix(inner[len(quoted):], "]") {
		key, err := strconv.Unquote(quoted)
		return Step{Key: key}, inner[len(quoted)+1:], err
	}
	key, rest, closed := strings.Cut(inner, "]")
	if !closed {
		return Step{}, "", errors.New("a bracket is not closed")
	}
	if len(key) >= 2 && key[0] == '\'' && key[len(key)-1] == '\'' {
		return Step{Key: key[1 : len(key)-1]}, rest, nil
	}
	index, err := strconv.ParseUint(key, 10, 31)
	if err != nil {
		return Step{}, "", errors.New("brackets hold neither a position nor a quoted key")
	}
	return Step{Key: strconv.FormatUint(index, 10), InList: true}, rest, nil
}

// Child returns the value one step beneath a mapping or list.
func Child(value any, step Step) (any, bool) {
	switch value := value.(type) {
	case map[string]any:
		child, ok := value[step.Key]
		return child, ok
	case []any:
		if i, err := strconv.Atoi(step.Key); err == nil && i >= 0 && i < len(value) {
			return value[i], true
		}
	}
	return nil, false
}

// At returns the value at a path.
func (o Object) At(path Path) (any, bool) {
	var value any = map[string]any(o)
	for _, step := range path {
		child, found := Child(value, step)
		if !found {
			return nil, false
		}
		value = child
	}
	return value, true
}

// Replace stores another value at a path that the object has. Nil removes a key, and blanks an item.
func (o Object) Replace(path Path, value any) {
	parent, _ := o.At(path[:len(path)-1])
	step := path[len(path)-1]
	if _, found := Child(parent, step); !found {
		return
	}
	switch parent := parent.(type) {
	case map[string]any:
		parent[step.Key] = value
		if value == nil {
			delete(parent, step.Key)
		}
	case []any:
		i, _ := strconv.Atoi(step.Key) // Child has read it.
		parent[i] = value
	}
}
