package chart

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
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
	if f.definitions != nil {
		return
	}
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

func (r reader) readDefinitions(files []file) ([]document, error) {
	var all []document
	for _, each := range files {
		text, err := yaml.DecodeFile([]byte(each.Text))
		if err != nil {
			return nil, &RenderError{Cause: fmt.Sprintf("in %s, %v", each.Name, err)}
		}
		documents, err := r.read(file{Name: each.Name, Text: text}, true)
		if err != nil {
			return nil, err
		}
		all = append(all, documents...)
	}
	return all, nil
}

func apisOf(definitions []document) []string {
	var apis []string
	for _, d := range definitions {
		crd := d.Decode()
		for _, version := range crd.Maps("spec", "versions") {
			if version["served"] == true {
				apiVersion := crd.String("spec", "group") + "/" + version.String("name")
				apis = append(apis, apiVersion, apiVersion+"/"+crd.String("spec", "names", "kind"))
			}
		}
	}
	return apis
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

// versionIn returns apps/v1 for itself and for apps/v1/Deployment.
func versionIn(api string) string {
	folder, last := path.Split(api)
	if folder != "" && strings.IndexFunc(last, unicode.IsUpper) == 0 {
		return strings.TrimSuffix(folder, "/")
	}
	return api
}

// mayAppear is false for the APIs that come with a cluster. Many charts tell OpenShift by its own.
func mayAppear(api string) bool {
	group := object.Ref{APIVersion: versionIn(api)}.Group()
	return !builtin.IsKubernetesGroup(group) && !strings.HasSuffix(group, ".openshift.io")
}

func (f *facts) has(ctx context.Context, api string) (bool, error) {
	served, err := f.apisIn(ctx, versionIn(api))
	if err != nil || slices.Contains(served, api) {
		return err == nil, err
	}
	// Most questions are about other groups, and need not wait for the CRDs to be decoded.
	definitions, _ := f.definitions() // The draft reports that.
	inGroup := func(d document) bool { return d.Ref().IsCRD() && strings.HasPrefix(api, d.Ref().DefinedGroup()+"/") }
	return slices.ContainsFunc(definitions, inGroup) && slices.Contains(f.defined(), api), nil
}

func (f *facts) apisIn(ctx context.Context, apiVersion string) ([]string, error) {
	apis, asked := f.apis[apiVersion]
	if asked || strings.Count(apiVersion, "/") > 1 {
		return apis, nil
	}
	kinds, served, err := f.engine.Cluster().Serves(ctx, apiVersion)
	if served {
		apis = append(apis, apiVersion)
	}
	for _, kind := range kinds {
		apis = append(apis, apiVersion+"/"+kind)
	}
	f.apis[apiVersion] = apis
	return apis, err
}

func (f *facts) allAPIs(ctx context.Context) ([]string, error) {
	versions, err := f.engine.Cluster().APIVersions(ctx)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(f.defined())
	for _, apiVersion := range versions {
		apis, err := f.apisIn(ctx, apiVersion)
		if err != nil {
			return nil, err
		}
		all = append(all, apis...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func (l lookup) ref() object.Ref {
	return object.Ref{APIVersion: l.APIVersion, Kind: l.Kind, Namespace: l.Namespace, Name: l.Name}
}

func (l lookup) String() string {
	if l.Name == "" {
		return "the list of " + l.Kind
	}
	return l.ref().String()
}

// lookup returns nil for what is not there. Unlike Helm it does so for an unknown kind too, whose CRD may be still to come.
func (f *facts) lookup(ctx context.Context, wanted lookup) (object.Object, error) {
	found, asked := f.found[wanted]
	if asked {
		return found, nil
	}
	found, err := f.fetch(ctx, wanted)
	if err != nil && !cluster.LacksKind(err) {
		return nil, err
	}
	if f.request.Regenerate && found.Ref().IsSecret() && f.request.owns(found) {
		// Such a chart makes a password only where it finds none.
		found = nil
	}
	f.request.undoLateEdits(found)
	f.found[wanted] = found
	return found, nil
}

// undoLateEdits gives one of the release's own objects the data that the last refresh has found in it. The render
// within an apply then sees what that of its plan saw, and an edit in between is drift for the next plan.
func (r *Request) undoLateEdits(live object.Object) {
	last, wasRendered := r.Past.Documents[builtin.Key(live.Ref())]
	if !wasRendered || !holdsSettings(live.Ref()) || !r.Past.InOrder(live.Ref()) {
		return
	}
	for key, value := range last.Decode().Sendable().Map("data") {
		if value != nil && !r.Ignored(last).Cover(object.Keys("data", key)) {
			live.Set(value, "data", key)
		}
	}
}

func holdsSettings(ref object.Ref) bool { return ref.IsSecret() || ref.GroupKind() == "ConfigMap" }

func (r *Request) owns(live object.Object) bool {
	_, wasRendered := r.Past.Documents[builtin.Key(live.Ref())]
	annotations := live.Map("metadata", "annotations")
	return wasRendered || annotations[claims.HelmRelease] == r.Release.Name && annotations[claims.HelmNamespace] == r.Release.Namespace
}

func (f *facts) fetch(ctx context.Context, wanted lookup) (object.Object, error) {
	target, err := f.engine.Locate(ctx, wanted.ref())
	switch {
	case err != nil:
		return nil, err
	case wanted.Name != "" && wanted.Namespace == "" && target.Namespaced:
		return nil, nil
	case wanted.Name != "":
		return f.engine.Get(ctx, wanted.ref())
	}
	items := []any{}
	for item, err := range f.engine.List(ctx, wanted.ref(), engine.AllNamespaces, cluster.Query{}) {
		if err != nil {
			return nil, err
		}
		items = append(items, map[string]any(item))
	}
	return object.Object{"apiVersion": wanted.APIVersion, "kind": wanted.Kind + "List", "metadata": map[string]any{}, "items": items}, nil
}

// foundSecrets reports whether a lookup has given the chart a Secret's values.
func (f *facts) foundSecrets() bool {
	for wanted, found := range f.found {
		if found != nil && wanted.ref().IsSecret() {
			return true
		}
	}
	return false
}

// ownLookups returns the Secrets and ConfigMaps among some documents that the chart has looked up.
func (f *facts) ownLookups(documents []document) []object.Ref {
	wanted := map[string]bool{}
	for each := range f.found {
		wanted[builtin.Key(each.ref())] = holdsSettings(each.ref())
	}
	var own []object.Ref
	for _, d := range documents {
		if wanted[d.key()] {
			own = append(own, d.Ref())
		}
	}
	return own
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

// hopeful answers as if every API that may yet appear were there.
type hopeful struct{ *facts }

func (h hopeful) answer(ctx context.Context, q question) (answer, error) {
	if q.Has != "" && mayAppear(q.Has) {
		return answer{Has: true}, nil
	}
	return h.facts.answer(ctx, q)
}
