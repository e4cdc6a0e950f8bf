package yaml

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Parsed is an object read from YAML.
type Parsed struct {
	Object object.Object
	// Line is where the object starts in the stream.
	Line int
	// Warnings name what was accepted but is likely a mistake.
	Warnings []string
}

// Parse reads the document as a Kubernetes object. It must state an apiVersion and a kind.
func (d Document) Parse() (Parsed, error) {
	parsed, err := d.ParseMapping()
	if err != nil {
		return Parsed{}, err
	}
	if parsed.Object.String("kind") == "" {
		return Parsed{}, fmt.Errorf("line %d: the document has no kind. Add one, such as kind: ConfigMap", parsed.Line)
	}
	return parsed, nil
}

// ParseMapping reads a document that may be only part of an object, such as a patch.
func (d Document) ParseMapping() (Parsed, error) {
	err := d.checkSize()
	if err != nil {
		return Parsed{}, err
	}
	var root yamlv3.Node
	if err := yamlv3.Unmarshal([]byte(jsonEscapes(d.Text)), &root); err != nil {
		return Parsed{}, d.syntaxError(err)
	}
	if len(root.Content) == 0 {
		return Parsed{}, ErrEmpty
	}
	reader := nodeReader{lineOffset: d.Line - 1, body: cmp.Or(d.body, &Body{})}
	value, err := reader.value(root.Content[0], 0)
	if err != nil {
		return Parsed{}, err
	}
	parsed := Parsed{Line: reader.line(root.Content[0]), Warnings: reader.warnings}
	fields, ok := value.(map[string]any)
	if !ok && value != nil {
		return Parsed{}, fmt.Errorf("line %d: %w", parsed.Line, ErrNoMapping)
	}
	parsed.Object = fields
	if len(fields) == 0 {
		return Parsed{}, ErrEmpty
	}
	return parsed, nil
}

// ErrNoMapping reports a document that is a list or a scalar.
var ErrNoMapping = errors.New("the document is not a mapping. Start it with apiVersion, kind and metadata")

// ErrEmpty reports YAML without an object.
var ErrEmpty = errors.New("the YAML holds no object: it is empty or has only comments. Check the file or template that it comes from")

// Objects reads the objects of a stream one at a time. An error is the last thing it yields.
// Documents that hold only null are left out.
func Objects(stream string) iter.Seq2[Parsed, error] {
	return func(yield func(Parsed, error) bool) {
		documents, err := Split(stream)
		if err != nil {
			yield(Parsed{}, err)
			return
		}
		for _, document := range documents {
			parsed, err := document.Parse()
			if errors.Is(err, ErrEmpty) {
				continue
			}
			if !yield(parsed, err) || err != nil {
				return
			}
		}
	}
}

// ParseAll returns all that Objects yields.
func ParseAll(stream string) ([]Parsed, error) {
	var all []Parsed
	for parsed, err := range Objects(stream) {
		if err != nil {
			return nil, err
		}
		all = append(all, parsed)
	}
	return all, nil
}

// Render writes a free-form value as YAML with sorted keys.
func Render(value any) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("cannot render YAML: %w", err)
	}
	text, err := sigsyaml.JSONToYAML(object.EscapeForYAML(data))
	if err != nil {
		return "", fmt.Errorf("cannot render YAML: %w", err)
	}
	return string(text), nil
}

var jsonEscape = regexp.MustCompile(`\\\\|\\/|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

// jsonEscapes rewrites the two JSON escapes that the YAML parser lacks:
// \/ (https://github.com/yaml/go-yaml/issues/245) and
// surrogate pairs (reported against a user of it, https://github.com/mikefarah/yq/issues/2206).
func jsonEscapes(text string) string {
	if !strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "{") {
		return text
	}
	if _, err := object.FromJSON([]byte(text)); err != nil {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if escape == `\\` {
			return escape
		}
		decoded, _ := object.FromJSON([]byte(`{"text":"` + escape + `"}`))
		return strings.Trim(strconv.QuoteToASCII(decoded.String("text")), `"`)
	})
}
