package chart

import (
	"context"
	"slices"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// facts answers a chart's questions about the cluster. It asks each once, so that all runs of the engine see the same.
type facts struct {
	engine  *engine.Engine
	request *Request
	// definitions returns the documents of the crds folders, which are parsed while the templates run.
	definitions func() ([]document, error)
	// defined returns the APIs that those add. Helm installs them before it renders.
	defined func() []string
	// apis has, for each API version that was asked for, the texts of which Has is true.
	apis  map[string][]string
	found map[lookup]object.Object
	// lacked has the APIs that the chart has asked for in vain, and that a CRD could yet bring.
	lacked map[string]bool
	listed bool
	// missed is what the running template has looked for in vain.
	missed []lookup
}

func newFacts(eng *engine.Engine, request *Request) *facts {
	return &facts{engine: eng, request: request, apis: map[string][]string{}, found: map[lookup]object.Object{}, lacked: map[string]bool{}}
}

func (f *facts) enter() { f.missed = nil }

func (f *facts) define(files []file) {
	if f.request.SkipCRDs {
		files = nil
	}
	f.definitions = sync.OnceValues(func() ([]document, error) { return f.request.reader().readDefinitions(files) })
	f.defined = sync.OnceValue(func() []string {
		definitions, _ := f.definitions() // The draft reports that.
		return apisOf(definitions)
	})
	go f.definitions() //nolint:errcheck // So it does here.
}

func (f *facts) answer(ctx context.Context, q question) (answer, error) {
	switch {
	case q.AllAPIs:
		f.listed = true
		apis, err := f.allAPIs(ctx)
		return answer{APIs: apis}, err
	case q.Has != "":
		has, err := f.has(ctx, q.Has)
		if !has && mayAppear(q.Has) {
			f.lacked[q.Has] = true
		}
		return answer{Has: has}, err
	}
	found, err := f.lookup(ctx, q.Lookup)
	if found == nil || q.Lookup.Name == "" && len(found.List("items")) == 0 {
		f.missed = append(f.missed, q.Lookup)
	}
	return answerWith(found), err
}

func answerWith(found object.Object) answer {
	if found == nil {
		return answer{}
	}
	return answer{Found: object.JSON(found)}
}

// unsettled names the questions whose answer may be another by the apply.
func (f *facts) unsettled(documents []document) []string {
	settled := map[string]bool{}
	for _, ref := range f.ownLookups(documents) {
		settled[builtin.Key(ref)] = !f.request.Past.Holds(ref) || f.request.Past.InOrder(ref)
	}
	var names []string
	for wanted := range f.found {
		if !settled[builtin.Key(wanted.ref())] {
			names = append(names, wanted.String())
		}
	}
	if f.listed {
		names = append(names, "the list of APIs")
	}
	slices.Sort(names)
	return names
}
