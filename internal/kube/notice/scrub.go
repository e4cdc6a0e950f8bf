package notice

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// A value this long is hidden wherever it occurs.
	distinctive = 8
	// A value this long is hidden where it stands as a word. Shorter ones are hidden only
	// in quotes, or a secret "1" would garble every count.
	wordLike = 4
)

// These match a character that joins a word to a longer name or path.
var (
	joinsBefore = regexp.MustCompile(`[\w/.-]`)
	joinsAfter  = regexp.MustCompile(`[\w/-]`)
)

// span is a part of a text, in bytes.
type span struct{ from, to int }

// Scrub replaces the hidden values in a text, also where they are escaped or cut into lines,
// and the password of each URL. It leaves alone what is only a part of a name.
func (b *Board) Scrub(text string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Each value is spelt once, however many messages follow.
	b.secrets.add(b.pending)
	b.pending = nil
	found := b.secrets.find(text)
	if len(found) > 0 {
		b.names.add(Hidden)
		found = outside(found, b.names.find(text), len(text))
	}
	return WithoutPasswords(replace(text, found))
}

// Secrets finds hidden values in a text: the long ones anywhere, and the others only as words.
type Secrets struct{ anywhere, words index }

// NewSecrets returns an index of some values. It is safe for concurrent use.
func NewSecrets(values []string) *Secrets {
	s := &Secrets{}
	s.add(slices.DeleteFunc(values, func(value string) bool { return value == "" || value == Hidden }))
	return s
}

// ScrubValue replaces the hidden values in a string of an object. Its lines stay apart.
func (s *Secrets) ScrubValue(text string) string {
	if text == Hidden || s.anywhere.strings[text] || s.words.strings[text] {
		return Hidden
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = replace(line, s.find(line))
	}
	return strings.Join(lines, "\n")
}

func (s *Secrets) find(text string) []span {
	words := slices.DeleteFunc(s.words.find(text), func(found span) bool { return found.isJoined(text) })
	return append(s.anywhere.find(text), words...)
}

func (s *Secrets) add(values []string) {
	for _, value := range values {
		for _, secret := range spellings(value) {
			switch {
			case len(secret) >= distinctive:
				s.anywhere.add(secret)
			case len(secret) < wordLike, secret == "true", secret == "false":
				// Advice such as force_conflicts = true must stay readable.
				s.anywhere.add(`"` + secret + `"`)
			default:
				s.words.add(secret)
			}
		}
	}
}

// isJoined reports whether a span is only a part of a word.
func (s span) isJoined(text string) bool {
	before := text[max(s.from-1, 0):s.from]
	after := text[s.to:min(s.to+1, len(text))]
	return joinsBefore.MatchString(before) || joinsAfter.MatchString(after)
}

// outside returns the leaks that do not lie within a longer name.
func outside(leaks, names []span, textLength int) []span {
	// reach holds, for each byte, the furthest end of a name that starts there or earlier.
	reach := make([]int, textLength)
	for _, name := range names {
		reach[name.from] = max(reach[name.from], name.to)
	}
	for i := 1; i < len(reach); i++ {
		reach[i] = max(reach[i], reach[i-1])
	}
	return slices.DeleteFunc(leaks, func(leak span) bool {
		nameEndsLater := reach[leak.from] > leak.to
		nameStartsEarlier := leak.from > 0 && reach[leak.from-1] >= leak.to
		return nameEndsLater || nameStartsEarlier
	})
}

// replace hides the spans in one pass, so that no secret is found in the stand-in of another.
func replace(text string, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var result strings.Builder
	done := 0
	for _, each := range spans {
		if each.from >= done {
			result.WriteString(text[done:each.from] + Hidden)
		}
		done = max(done, each.to)
	}
	return result.String() + text[done:]
}
