package chart

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

// Values are what a user gives a chart.
type Values struct {
	// Files are YAML texts. A later one wins, and so does any setting.
	Files    []string
	Settings []Setting
}

// Secrecy says how far a setting may travel.
type Secrecy int

// The degrees.
const (
	Public Secrecy = iota
	// Sensitive values are masked.
	Sensitive
	// WriteOnly values are not stored either.
	WriteOnly
)

// The ways to read a setting. Any other is that of --set.
const (
	// AsString is --set-string.
	AsString = "string"
	// AsLiteral reads the value as YAML, and the name as one key.
	AsLiteral = "literal"
)

// Setting is one value, named as for helm --set.
type Setting struct {
	Name, Value, Type string
	Secrecy           Secrecy
}

// ValuesError reports values that cannot be read.
type ValuesError struct{ Cause error }

func (e *ValuesError) Error() string { return e.Cause.Error() }

// merged returns what helm get values would print.
func (v Values) merged() (map[string]any, error) {
	all := map[string]any{}
	for i, text := range v.Files {
		file, err := parseValues(text)
		if err != nil {
			return nil, &ValuesError{fmt.Errorf("values[%d]: %w", i, err)}
		}
		all = loader.MergeMaps(all, file)
	}
	for _, setting := range v.Settings {
		err := setting.into(all)
		if err != nil {
			return nil, &ValuesError{setting.explain(err)}
		}
	}
	return all, nil
}

func parseValues(text string) (map[string]any, error) {
	documents, err := yaml.Split(text)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if len(documents) > 1 {
		// helm merges them, and helm_release reads only the first.
		return nil, fmt.Errorf("line %d: a second YAML document starts. Give each its own item of values", documents[1].Line)
	}
	// Our reader has the limits, and errors that quote nothing. Helm's gives the types that templates expect.
	_, err = documents[0].ParseMapping()
	if errors.Is(err, yaml.ErrNoMapping) {
		return nil, errors.New("it is not a YAML mapping. To give a file, pass its text, as in file(\"values.yaml\")")
	}
	if err != nil && !errors.Is(err, yaml.ErrEmpty) {
		return nil, err
	}
	var file map[string]any
	err = sigsyaml.Unmarshal([]byte(documents[0].Text), &file)
	return file, err
}

func (s Setting) into(all map[string]any) error {
	switch s.Type {
	case AsString:
		return strvals.ParseIntoString(s.Name+"="+s.Value, all)
	case AsLiteral:
		var parsed map[string]any
		err := sigsyaml.Unmarshal([]byte(s.Name+": "+s.Value), &parsed)
		maps.Copy(all, parsed)
		return err
	}
	return strvals.ParseInto(s.Name+"="+s.Value, all)
}

func (s Setting) explain(cause error) error {
	const advice = `It is read as by helm --set. Put a backslash before a comma, a backslash or a leading brace, as in "a\\,b", or give it in values`
	if s.Secrecy != Public {
		// The parser quotes parts of the value.
		return fmt.Errorf("the value of %s cannot be set. %s", s.Name, advice)
	}
	return fmt.Errorf("the value of %s cannot be set: %w. %s", s.Name, cause, advice)
}

// Secrets returns the values of the secret settings, in the spellings in which they could leak.
func (v Values) Secrets() []string {
	var secrets []string
	for _, setting := range v.Settings {
		if setting.Secrecy != Public {
			secrets = append(secrets, setting.spellings()...)
		}
	}
	return secrets
}

// spellings has the value as it is written, and as it is read.
func (s Setting) spellings() []string {
	if s.Value == "" {
		return nil
	}
	read := map[string]any{}
	_ = s.into(read) // The render reports that.
	return slices.Concat(object.Spellings(s.Value), object.Spellings(read))
}

// AllSecrets is Secrets, and the values whose keys say that they are secret. It parses the files.
func (v Values) AllSecrets() []string {
	merged, _ := v.merged() // The render reports that.
	return append(v.Secrets(), fields.Mask{}.Secrets(object.Object{"values": merged})...)
}

func (v Values) writeOnly() Values {
	return Values{Settings: slices.DeleteFunc(slices.Clone(v.Settings), func(setting Setting) bool { return setting.Secrecy != WriteOnly })}
}
