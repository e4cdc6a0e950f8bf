package claims

import (
	"slices"
	"strings"
)

// Attempt is a bundle's first apply that has not returned. It either still runs, or was killed
// and is in no state. It is written as id:sample.sample, with a "?" at the end while it is asked.
type Attempt struct {
	ID string
	// Sample holds short digests of the names of some of its objects.
	Sample []string
	// Asked says that another run wants to know whether it is alive. It answers by writing itself again.
	Asked bool
}

func (a Attempt) String() string {
	text := a.ID + ":" + strings.Join(a.Sample, ".")
	if a.Asked {
		return text + "?"
	}
	return text
}

func parseAttempt(text string) Attempt {
	text, asked := strings.CutSuffix(text, "?")
	id, sample, _ := strings.Cut(text, ":")
	return Attempt{ID: id, Sample: strings.FieldsFunc(sample, func(r rune) bool { return r == '.' }), Asked: asked}
}

// Attempts returns the first applies that the object tells of.
func (c Claims) Attempts() []Attempt {
	attempts := make([]Attempt, len(c.Creating))
	for i, text := range c.Creating {
		attempts[i] = parseAttempt(text)
	}
	return attempts
}

// Attempt returns the first apply with an id, if the object tells of it.
func (c Claims) Attempt(id string) (Attempt, bool) {
	for _, attempt := range c.Attempts() {
		if attempt.ID == id {
			return attempt, true
		}
	}
	return Attempt{}, false
}

// StartCreating notes an attempt, in place of any earlier note of it.
func (c Claims) StartCreating(attempt Attempt) Claims {
	c.Creating = with(c.FinishCreating(attempt.ID).Creating, attempt.String())
	return c
}

// FinishCreating notes that an attempt has returned, or that its claims have been inherited.
func (c Claims) FinishCreating(id string) Claims {
	c.Creating = slices.DeleteFunc(slices.Clone(c.Creating), func(text string) bool { return parseAttempt(text).ID == id })
	return c
}
