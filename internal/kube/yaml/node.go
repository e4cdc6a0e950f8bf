package yaml

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// nodeReader turns a YAML tree into the values that kubectl would send. Reading the tree,
// and not kubectl's JSON, gives positions, limits and duplicate keys from a single parse.
type nodeReader struct {
	lineOffset int
	warnings   []string
	// openAliases counts the aliases being expanded.
	openAliases int
	// aliasBytes is what this document's aliases have produced so far.
	aliasBytes int
	body       *Body
}

// maxWarnings bounds those of one document. Each item of a List repeats them all.
const maxWarnings = 20

// nodeCost is what a value takes in memory beyond its text, roughly.
const nodeCost = 32

func (r *nodeReader) line(node *yamlv3.Node) int { return r.lineOffset + node.Line }

// value reads a node of any kind. Every node passes through it, so it enforces the limits.
func (r *nodeReader) value(node *yamlv3.Node, depth int) (any, error) {
	if depth > object.MaxDepth {
		return nil, fmt.Errorf("line %d: the document is nested more than %d levels deep. Flatten it", r.line(node), object.MaxDepth)
	}
	if r.openAliases > 0 {
		err := r.countAliased(node)
		if err != nil {
			return nil, err
		}
	}
	switch node.Kind {
	case yamlv3.AliasNode:
		r.openAliases++
		defer func() { r.openAliases-- }()
		return r.value(node.Alias, depth+1)
	case yamlv3.MappingNode:
		return r.mapping(node, depth)
	case yamlv3.SequenceNode:
		return r.sequence(node, depth)
	default:
		return r.scalar(node)
	}
}

// countAliased charges a node that an alias repeats to the document and to its body.
func (r *nodeReader) countAliased(node *yamlv3.Node) error {
	cost := nodeCost + len(node.Value)
	r.aliasBytes += cost
	r.body.aliasBytes += cost
	if r.aliasBytes > object.MaxAliasBytes {
		return fmt.Errorf("line %d: %w %s. Use fewer of them", r.line(node), errAliases, object.Mebibytes(object.MaxAliasBytes))
	}
	if r.body.aliasBytes > r.body.aliasLimit() {
		return fmt.Errorf("line %d: %w %s in all documents together. Use fewer of them",
			r.line(node), errAliases, object.Mebibytes(r.body.aliasLimit()))
	}
	return nil
}

func (r *nodeReader) sequence(node *yamlv3.Node, depth int) (any, error) {
	items := make([]any, len(node.Content))
	for i, child := range node.Content {
		item, err := r.value(child, depth+1)
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return items, nil
}

// mapping reads the entries in order, and a later one wins. As in kubectl, that holds for
// "<<" too: it overrides the keys before it, although the YAML specification would keep them.
func (r *nodeReader) mapping(node *yamlv3.Node, depth int) (any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	// Overriding a merged key is what merges are for, so only written keys count as repeated.
	written := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		if keyNode.Tag == "!!merge" && keyNode.Value == "<<" {
			if err := r.merge(fields, valueNode, depth); err != nil {
				return nil, err
			}
			continue
		}
		key, err := r.key(keyNode, depth)
		if err != nil {
			return nil, err
		}
		if written[key] && r.openAliases == 0 && len(r.warnings) < maxWarnings {
			warning := fmt.Sprintf("line %d: the key %q is repeated, and its last value is used. Remove one of them", r.line(keyNode), key)
			r.warnings = append(r.warnings, warning)
		}
		written[key] = true
		value, err := r.value(valueNode, depth+1)
		if err != nil {
			return nil, err
		}
		fields[key] = value
	}
	return fields, nil
}

// merge sets the keys of a "<<" entry. In a list of mappings, an earlier one wins.
func (r *nodeReader) merge(fields map[string]any, node *yamlv3.Node, depth int) error {
	value, err := r.value(node, depth+1)
	if err != nil {
		return err
	}
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		merged, isMap := source.(map[string]any)
		if !isMap {
			return fmt.Errorf("line %d: << can merge only mappings. Point it at one", r.line(node))
		}
		maps.Copy(fields, merged)
	}
	return nil
}

// key spells a key as kubectl does in JSON, which has only strings for keys.
func (r *nodeReader) key(node *yamlv3.Node, depth int) (string, error) {
	key, err := r.value(node, depth+1)
	if err != nil {
		return "", err
	}
	switch key := key.(type) {
	case string, bool:
		return object.Text(key), nil
	case float64:
		return floatKey(key), nil
	case int64:
		// A whole float has been read as an integer.
		var number float64
		if node.ShortTag() != "!!float" {
			return object.Text(key), nil
		}
		err := node.Decode(&number)
		return floatKey(number), err
	}
	return "", fmt.Errorf("line %d: a key is not a string. Quote it, or render the template if this is a {{ placeholder }}", r.line(node))
}

// floatKey keeps 32 bits of precision and the exponent, as kubectl does: 1e6 becomes "1e+06".
func floatKey(number float64) string { return strconv.FormatFloat(number, 'g', -1, 32) }

// scalar reads YAML 1.1, as Kubernetes does. The parser has tagged the node by YAML 1.2,
// so the spellings on which the two differ come first.
func (r *nodeReader) scalar(node *yamlv3.Node) (any, error) {
	isPlain := node.Style == 0
	if isPlain || node.Tag == "!!bool" {
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return true, nil
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return false, nil
		}
	}
	if isPlain && node.Tag == "!!int" && hasSignWithinOctal(node.Value) {
		return node.Value, nil
	}
	switch node.Tag {
	case "!!null", "!!bool", "!!int", "!!float", "!!binary":
		return r.decode(node)
	}
	return node.Value, nil
}

// hasSignWithinOctal finds texts such as 0o-7, which only our parser takes for a number.
func hasSignWithinOctal(text string) bool {
	digits := strings.ReplaceAll(text, "_", "")
	return strings.HasPrefix(digits, "0o-") || strings.HasPrefix(digits, "0o+")
}

// decode returns a typed scalar as it would come back from the JSON that kubectl sends.
func (r *nodeReader) decode(node *yamlv3.Node) (any, error) {
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, fmt.Errorf("line %d: the value is not a valid %s. Correct it or remove the tag", r.line(node), node.Tag)
	}
	switch value := value.(type) {
	case int:
		return int64(value), nil
	case uint64:
		return float64(value), nil
	case float64:
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return nil, fmt.Errorf("line %d: JSON has no infinity and no NaN. Quote the value", r.line(node))
		}
		return jsonNumber(value), nil
	case string:
		// JSON replaces each byte of binary data that is not UTF-8, and so does this conversion.
		return string([]rune(value)), nil
	}
	return value, nil
}

// jsonNumber returns a whole float as the integer that its shortest digits spell.
// Above 2^53, that is not the float's exact value.
func jsonNumber(number float64) any {
	whole, err := strconv.ParseInt(strconv.FormatFloat(number, 'f', -1, 64), 10, 64)
	if err != nil {
		return number
	}
	return whole
}
