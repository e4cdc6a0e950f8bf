package chart

import (
	"encoding/base64"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// generator stands in for the template functions that give another result each time. It runs in a worker.
type generator struct {
	candidates map[slot][]Generated
	probe      *probe
	// writeOnly has the spellings of the write-only values.
	writeOnly []string
	// frames has the file that is being rendered, and then those that it includes by their path.
	frames []frame
	calls  []call
	// made has the result of each slot. A file that is included for a checksum then reads as it does by itself.
	made map[slot]call
	// keyless is failure.Keyless.
	keyless slot
}

type frame struct {
	template string
	turns    map[string]int
}

func newGenerator(j job) *generator {
	return &generator{candidates: j.Candidates, probe: j.Probe, writeOnly: j.Values.writeOnly().Secrets(), made: map[slot]call{}}
}

// enter reports whether a file is rendered by itself, and not included.
func (g *generator) enter(template string) bool {
	g.frames = append(g.frames, frame{template: template, turns: map[string]int{}})
	return len(g.frames) == 1
}

func (g *generator) leave() string {
	g.frames = g.frames[:len(g.frames)-1]
	return ""
}

func (g *generator) nextSlot(function string) slot {
	current := g.frames[len(g.frames)-1]
	current.turns[function]++
	return slotOf(current.template, function, current.turns[function])
}

func (g *generator) functions() template.FuncMap {
	originals := sprig.TxtFuncMap()
	// Sprig's follow the order of a Go map, in which a plan and its apply would differ.
	functions := template.FuncMap{"keys": sortedKeys, "values": sortedValues}
	for _, name := range slices.Concat(drawn, slices.Collect(maps.Keys(fitting))) {
		// Reflection keeps each signature, and reaches Sprig's type for a certificate, which is not exported.
		original := reflect.ValueOf(originals[name])
		functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			value, err := g.generate(name, original, arguments)
			return resultsOf(original.Type(), value, err)
		}).Interface()
	}
	if g.probe != nil {
		// The original refuses an altered certificate.
		signature := reflect.TypeOf(originals["buildCustomCert"])
		functions["buildCustomCert"] = reflect.MakeFunc(signature, func(arguments []reflect.Value) []reflect.Value {
			return resultsOf(signature, Generated{Text: decoded(arguments[0].String()), Key: decoded(arguments[1].String())}, nil)
		}).Interface()
	}
	return functions
}

func (g *generator) generate(function string, original reflect.Value, arguments []reflect.Value) (Generated, error) {
	given := make([]any, len(arguments))
	for i, argument := range arguments {
		given[i] = argument.Interface()
	}
	made := call{Slot: g.nextSlot(function), Arguments: string(object.Sum(object.JSON(given)))}
	made.WriteOnly = slices.ContainsFunc(arguments, func(argument reflect.Value) bool {
		return argument.Kind() == reflect.String && containsAny(argument.String(), g.writeOnly)
	})
	if g.probe != nil {
		if value, known := g.probe.repeat(made); known {
			return value, nil
		}
	}
	earlier, isRepeated := g.made[made.Slot]
	candidates := g.candidates[made.Slot]
	if isRepeated && earlier.Arguments == made.Arguments {
		return earlier.Value, nil
	}
	at := slices.IndexFunc(candidates, func(candidate Generated) bool { return candidate.fits(given) })
	var err error
	if at < 0 {
		made.Value, err = g.makeAnew(function, original, arguments)
	} else {
		made.Value = candidates[at]
	}
	if err == nil && !isRepeated {
		g.made[made.Slot] = made
		g.calls = append(g.calls, made)
	}
	return made.Value, err
}

func (g *generator) makeAnew(function string, original reflect.Value, arguments []reflect.Value) (Generated, error) {
	for _, argument := range arguments {
		if argument.Kind() == reflect.Struct && g.lacksKey(valueOf(argument)) {
			return Generated{}, errors.New("the key of the certificate authority is not known")
		}
	}
	results := original.Call(arguments)
	value := valueOf(results[0])
	value.Function = function
	err, _ := results[len(results)-1].Interface().(error)
	return value, err
}

// lacksKey notes the slot of an authority that cannot sign.
func (g *generator) lacksKey(authority Generated) bool {
	for at, each := range g.made {
		if each.Value.Keyless && each.Value.Text == authority.Text {
			g.keyless = at
		}
	}
	return g.keyless != ""
}

// repeat returns the result of the real render's call, altered if it is to be or if it follows from altered arguments.
func (p *probe) repeat(made call) (Generated, bool) {
	earlier, known := p.Calls[made.Slot]
	follows := earlier.Arguments != made.Arguments && !earlier.Value.isDrawn()
	if known && (p.Altered[made.Slot] || follows) {
		return earlier.Value.altered(), true
	}
	return earlier.Value, known
}

// valueOf takes a text, a number, a time or a certificate.
func valueOf(result reflect.Value) Generated {
	switch value := result.Interface().(type) {
	case string:
		return Generated{Text: value}
	case int:
		return Generated{Text: strconv.Itoa(value)}
	case time.Time:
		return Generated{Text: value.Format(time.RFC3339Nano)}
	}
	return Generated{Text: result.FieldByName("Cert").String(), Key: result.FieldByName("Key").String()}
}

// resultsOf is the reverse of valueOf, for a function that may also return an error.
func resultsOf(signature reflect.Type, value Generated, err error) []reflect.Value {
	result := reflect.New(signature.Out(0)).Elem()
	switch target := result.Addr().Interface().(type) {
	case *string:
		*target = value.Text
	case *int:
		*target, _ = strconv.Atoi(value.Text) // What is no number does not fit.
	case *time.Time:
		*target, _ = time.Parse(time.RFC3339Nano, value.Text) // Nor does what is no time.
	default:
		result.FieldByName("Cert").SetString(value.Text)
		result.FieldByName("Key").SetString(value.Key)
	}
	return []reflect.Value{result, reflect.ValueOf(&err).Elem()}[:signature.NumOut()]
}

func sortedKeys(mappings ...map[string]any) []string {
	keys := []string{}
	for _, mapping := range mappings {
		keys = append(keys, slices.Sorted(maps.Keys(mapping))...)
	}
	return keys
}

func sortedValues(mapping map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(mapping) {
		values = append(values, mapping[key])
	}
	return values
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return part != "" && strings.Contains(text, part) })
}

// decoded returns as much of a text as is base64.
func decoded(text string) string {
	plain, _ := base64.StdEncoding.DecodeString(text)
	return string(plain)
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
