package chart

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A secret may land anywhere, and in any form: encoded, hashed, cut up, or within a URL. No search finds all that.
// So the chart is rendered once more with its secrets altered, and whatever then differs is taken to hold one.

// alteration says which inputs a probe alters.
type alteration struct {
	// settings has the degrees to alter.
	settings []Secrecy
	// lookups alters the values of the Secrets that the chart looks up.
	lookups bool
	calls   map[slot]bool
}

// exposure has the fields of each document that hold something of what a probe has altered.
type exposure struct {
	// paths goes by the key of a document.
	paths map[string]object.Patterns
	// labels are the keys and the objects' names that do. A plan prints those even where it masks their values.
	labels map[string][]string
	// notes says that the chart's notes do.
	notes bool
}

// probe finds where some inputs of a draft have landed.
func (r *renderer) probe(ctx context.Context, d *draft, what alteration) (exposure, error) {
	found := exposure{paths: map[string]object.Patterns{}, labels: map[string][]string{}}
	next := r.job()
	next.Values = r.Values.altered(what.settings)
	altersSettings := !slices.Equal(next.Values.Settings, r.Values.Settings)
	if !altersSettings && len(what.calls) == 0 && (!what.lookups || !r.facts.foundSecrets()) {
		return found, nil
	}
	next.Probe = &probe{Calls: map[slot]call{}, Altered: what.calls}
	for _, each := range d.Calls {
		next.Probe.Calls[each.Slot] = each
	}
	other, err := next.inWorker(ctx, probed{facts: r.facts, altersSecrets: what.lookups})
	if _, isRefusal := errors.AsType[*RenderError](err); isRefusal {
		notice.Log(ctx, "INFO", "the chart does not render with other secrets, so all its values are masked")
		other, err = &output{}, nil
	}
	if err != nil {
		return found, err
	}
	texts := map[string]string{}
	for _, each := range other.Files {
		texts[each.Name] = each.Text
	}
	for _, each := range d.Files {
		if text := texts[each.Name]; text != each.Text {
			// Without the other version, all of each document counts.
			others, _ := r.reader().read(file{Name: each.Name, Text: text}, false)
			found.add(d.byFile[each.Name], others)
		}
	}
	found.notes = other.Notes != d.Notes
	return found, nil
}

// secretLabels leaves out those that are only generated, such as the name of a Job.
func (r *renderer) secretLabels(ctx context.Context, d *draft) ([]string, error) {
	if len(d.secret.labels) == 0 {
		return nil, nil
	}
	landed, err := r.probe(ctx, d, alteration{settings: []Secrecy{Sensitive, WriteOnly}})
	labels := slices.Concat(slices.Collect(maps.Values(landed.labels))...)
	slices.Sort(labels)
	// A shorter one is in many other texts.
	return slices.DeleteFunc(labels, func(label string) bool { return len(label) < minDistinct }), err
}

// add compares two versions of one file.
func (e exposure) add(documents, others []document) {
	for i, d := range documents {
		own := d.Decode()
		paths := allOf(own)
		if len(others) == len(documents) {
			changes := fields.Diff(others[i].Decode().Sendable(), own.Sendable())
			paths = pathsOf(changes, own)
			if labels := labelsOf(changes); len(labels) > 0 {
				e.labels[d.key()] = append(e.labels[d.key()], labels...)
			}
		}
		if len(paths) > 0 {
			e.paths[d.key()] = append(e.paths[d.key()], paths...)
		}
	}
}

func allOf(o object.Object) object.Patterns {
	paths := object.Patterns{"metadata.labels", "metadata.annotations"}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata"}, key) {
			paths = append(paths, key)
		}
	}
	return paths
}

func labelsOf(changes []fields.Change) []string {
	var labels []string
	for _, change := range changes {
		switch last := change.Path[len(change.Path)-1]; {
		case change.Old == nil && !last.InList:
			labels = append(labels, last.Key)
		case change.Path.Dotted() == "metadata.name":
			labels = append(labels, object.Text(change.New))
		}
	}
	return labels
}

// pathsOf returns where some changes have led to an object.
func pathsOf(changes []fields.Change, o object.Object) object.Patterns {
	var paths object.Patterns
	for _, change := range changes {
		path := change.Path
		if change.Old == nil || change.New == nil {
			// The key itself may be the secret.
			path = path[:len(path)-1]
		}
		if len(path) == 0 {
			return allOf(o)
		}
		paths = append(paths, path.Dotted())
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// probed repeats the answers of the real render. It notes nothing, and looks nothing else up.
type probed struct {
	*facts
	altersSecrets bool
}

func (p probed) answer(ctx context.Context, q question) (answer, error) {
	if q.Has != "" || q.AllAPIs {
		return p.facts.answer(ctx, q)
	}
	found := p.found[q.Lookup]
	if found == nil || !p.altersSecrets || !q.Lookup.ref().IsSecret() {
		return answerWith(found), nil
	}
	found = found.Copy()
	for _, secret := range append(found.Maps("items"), found) {
		for key, value := range secret.Map("data") {
			secret.Map("data")[key] = encoded(altered(decoded(object.Text(value))))
		}
	}
	return answerWith(found), nil
}

func (v Values) altered(degrees []Secrecy) Values {
	v.Settings = slices.Clone(v.Settings)
	for i, setting := range v.Settings {
		// These decide what a chart renders, and there is little to learn from them.
		isSwitch := slices.Contains([]string{"true", "false", "null"}, strings.ToLower(setting.Value))
		if slices.Contains(degrees, setting.Secrecy) && !isSwitch {
			v.Settings[i].Value = altered(setting.Value)
		}
	}
	return v
}

func (g Generated) altered() Generated {
	switch g.Function {
	case "now":
		at, _ := time.Parse(time.RFC3339Nano, g.Text) // It has fitted.
		g.Text = at.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second).Format(time.RFC3339Nano)
	case "randInt":
		number, _ := strconv.Atoi(g.Text) // So has this.
		g.Text = strconv.Itoa(number + 1)
	default:
		g.Text = altered(g.Text)
		g.Key = altered(g.Key)
	}
	return g
}

// altered moves each letter and digit on by one. The length and the shape stay, so that the text passes the checks of most charts.
func altered(text string) string {
	moved := []byte(text)
	for i, character := range moved {
		switch {
		case character == 'z', character == 'Z':
			moved[i] -= 'z' - 'a'
		case character == '9':
			// A number that starts with 0 would be read as a text.
			moved[i] = '1'
		case 'a' <= character && character < 'z', 'A' <= character && character < 'Z', '0' <= character && character < '9':
			moved[i]++
		}
	}
	if text != "" && string(moved) == text {
		return text + "x"
	}
	return string(moved)
}
