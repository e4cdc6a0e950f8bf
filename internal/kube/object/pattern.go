package object

import (
	"slices"
	"strings"
)

// Patterns is a set of fields, each with all that lies beneath it. A pattern is a path's keys joined by
// dots, in which * stands for any one key or position, and ** for any number of them.
type Patterns []string

// NewPatterns brings the accepted spellings of paths into one form. A text that is no path stays as it is.
func NewPatterns(spellings ...string) Patterns {
	patterns := make(Patterns, 0, len(spellings))
	for _, spelling := range spellings {
		path, err := ParsePattern(spelling)
		if err == nil {
			spelling = path.Dotted()
		}
		if spelling != "" {
			patterns = append(patterns, spelling)
		}
	}
	return patterns
}

// ParsePattern is ParsePath, and also reads [*].
func ParsePattern(text string) (Path, error) {
	return ParsePath(strings.ReplaceAll(text, "[*]", `["*"]`))
}

// Relation says where a path lies, as seen from some patterns.
type Relation int

// The relations, from the farthest to the closest.
const (
	Apart Relation = iota
	// Above says that a pattern may name something beneath the path.
	Above
	// Beneath says that a pattern names something around the path.
	Beneath
	// Named says that a pattern names the path itself.
	Named
)

// Relate returns the closest relation of a path to any of the patterns.
func (ps Patterns) Relate(path Path) Relation {
	closest := Apart
	for _, pattern := range ps {
		closest = max(closest, relate(pattern, path))
	}
	return closest
}

// Cover reports whether the path is one of the fields, or lies beneath one.
func (ps Patterns) Cover(path Path) bool { return ps.Relate(path) >= Beneath }

func relate(pattern string, path Path) Relation {
	switch {
	case pattern == "" && len(path) == 0:
		return Named
	case pattern == "":
		return Beneath
	case len(path) == 0:
		return Above
	}
	part, rest, _ := strings.Cut(pattern, ".")
	key := path[0].Key
	closest := Apart
	switch part {
	case "**":
		closest = max(relate(rest, path), relate(pattern, path[1:]))
	case "*", key:
		closest = relate(rest, path[1:])
	}
	// The dots in a key such as example.com/team need no escape.
	head, tail, dotted := strings.Cut(key, ".")
	if dotted && rest != "" && (part == head || part == "*") {
		closest = max(closest, relate(rest, slices.Concat(Path{{Key: tail}}, path[1:])))
	}
	return closest
}
