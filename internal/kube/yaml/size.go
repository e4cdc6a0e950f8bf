package yaml

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Body is all the YAML of one argument, which may come as several streams. Its documents share
// one limit on what aliases expand to. The zero Body is empty. It is not safe for concurrent use.
type Body struct {
	// size is the length of the streams so far.
	size int
	// aliasBytes is what the aliases of the parsed documents have produced.
	aliasBytes int
}

var errAliases = errors.New("aliases expand to more than")

// aliasLimit grows with the text, so that any number of documents can each use a few aliases.
func (b *Body) aliasLimit() int { return object.MaxAliasBytes + object.AliasBytesPerByte*b.size }

const (
	// A document of so few values is quickly parsed, and then refused by its object's name if it is too large.
	fewValues = 200_000
	// maxContent leaves room for what YAML spells and JSON does not, such as tags and anchors.
	maxContent = object.MaxRequest + object.MaxRequest/8
	// maxValues is as many as the densest single object has. It bounds the parser's memory for a List too.
	maxValues = 1_750_000
)

var listKind = regexp.MustCompile(`kind["']?\s*:\s*["']?\w*List\b`)

// checkSize refuses what no cluster would take before the parser sees it.
// The parser builds the whole tree first, and needs some 200 bytes for each value.
func (d Document) checkSize() error {
	if len(d.Text) > object.MaxDocument {
		return fmt.Errorf("line %d: the document is %s, and the limit is %s. Split it into smaller objects",
			d.Line, object.Mebibytes(len(d.Text)), object.Mebibytes(object.MaxDocument))
	}
	if len(d.Text) <= maxContent {
		return nil
	}
	content, values := measure(d.Text), countValues(d.Text)
	objects := mostObjects(d.Text)
	switch {
	case values <= fewValues:
	case content > maxContent*objects:
		return d.tooLarge("the document holds", content)
	case objects > 1 && largestItem(d.Text) > maxContent:
		return d.tooLarge("an item of the list holds at least", largestItem(d.Text))
	case values > maxValues:
		return fmt.Errorf("line %d: the document holds about %d values, and the limit is %d. Split it, or make each item of a List a document of its own",
			d.Line, values, maxValues)
	}
	return nil
}

func (d Document) tooLarge(subject string, content int) error {
	return fmt.Errorf("line %d: %s %s without its blanks and comments, and the API server takes at most %s for an object. "+
		"Split it into smaller objects", d.Line, subject, object.Mebibytes(content), object.Mebibytes(object.MaxRequest))
}

// itemMark is in each item of a List, at least once.
const itemMark = "metadata"

// mostObjects returns how many objects a document can hold.
func mostObjects(text string) int {
	if !strings.Contains(text, "List") || !listKind.MatchString(text) {
		return 1
	}
	return max(strings.Count(text, itemMark), 1)
}

// largestItem estimates the size of a List's largest item from below. What lies between two marks is part of two items at most.
func largestItem(text string) int {
	largest := 0
	for between := range strings.SplitSeq(text, itemMark) {
		largest = max(largest, measure(between)/2)
	}
	return largest
}

// countValues counts the signs that may start a value. Only the parser can tell those in comments and texts from the others.
func countValues(text string) int {
	values := 0
	for _, sign := range []string{",", ":", "?", "[", "{", "- ", "-\t", "-\n", "-\r"} {
		values += strings.Count(text, sign)
	}
	return values
}

// measure estimates a document's size as JSON from below.
// It leaves out whatever may be a comment or the digits of an escape.
func measure(text string) int {
	content := 0
	afterBlank := true
	for i := 0; i < len(text); i++ {
		character := text[i]
		isBlank := character == ' ' || character == '\t' || character == '\r' || character == '\n'
		switch {
		case isBlank:
		case character == '#' && afterBlank:
			i = lineEnd(text, i) - 1
			continue
		case character == '\\':
			content++
			i += escapeLength(text[i+1:])
		default:
			content++
		}
		afterBlank = isBlank
	}
	return content
}

// escapeLength returns how many bytes after a backslash belong to its escape.
func escapeLength(rest string) int {
	switch {
	case strings.HasPrefix(rest, "x"):
		return len("x00")
	case strings.HasPrefix(rest, "u"):
		return len("u0000")
	case strings.HasPrefix(rest, "U"):
		return len("U00000000")
	}
	return 1
}
