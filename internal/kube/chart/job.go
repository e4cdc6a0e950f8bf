package chart

import (
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
)

// This file has what the provider and a worker say to each other, in gob. The provider sends
// one job. The worker sends messages, and waits for an answer to each that is a question.

// job is one run of Helm's engine.
type job struct {
	Files   []source.File
	Release Release
	Values  Values
	Server  version.Info
	// Candidates holds, for each slot, the generated values to replay. The first that fits is taken.
	Candidates map[slot][]Generated
	// WantsDefinitions asks for that message. It takes megabytes, and the first is enough.
	WantsDefinitions bool
	// Probe is nil in a real render.
	Probe *probe
}

// probe repeats the calls of a real render, and alters some of their results.
type probe struct {
	Calls   map[slot]call
	Altered map[slot]bool
}

// message has one field set.
type message struct {
	// Template names the file whose turn it is.
	Template string
	// Definitions are the files in the crds folders of the chart and its enabled subcharts.
	Definitions []file
	Question    *question
	Output      *output
	Failure     *failure
}

// file is a text with its name, such as web/charts/redis/templates/secret.yaml.
type file struct{ Name, Text string }

// question is about the cluster. It has one field set.
type question struct {
	// Has is an API version, with or without a kind.
	Has string
	// AllAPIs asks for every text of which Has is true.
	AllAPIs bool
	Lookup  lookup
}

// lookup is the arguments of the template function.
type lookup struct{ APIVersion, Kind, Namespace, Name string }

type answer struct {
	Has  bool
	APIs []string
	// Found is JSON, or empty.
	Found []byte
}

type output struct {
	// Files are the rendered templates, by name.
	Files []file
	Notes string
	// Calls are those of the functions that generate values, in order.
	Calls []call
}

// candidates has another job replay these calls.
func (o *output) candidates() map[slot][]Generated {
	candidates := map[slot][]Generated{}
	for _, each := range o.Calls {
		candidates[each.Slot] = []Generated{each.Value}
	}
	return candidates
}

type failure struct {
	Text string
	// InTemplate says that a template was running.
	InTemplate bool
	// Keyless is the slot of an authority that has to sign, and whose key is not known.
	Keyless slot
}
