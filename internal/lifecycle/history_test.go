package lifecycle_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var (
	editsSeed   = flag.Uint64("edits.seed", kubetest.Seed(), "the seed that picks the sample of edits")
	editsSample = flag.Int("edits.sample", 48, "how many cases of edits to run; 0 runs all")
	editsMatch  = flag.String("edits.match", "", "run only the cases of edits whose names hold this text")
)

// bodyOrigin is the tool that made an object.
type bodyOrigin struct {
	name string
	// manager is empty for the provider itself.
	manager string
}

var (
	ownOrigin     = bodyOrigin{name: "own"}
	kubectlOrigin = bodyOrigin{name: "kubectl", manager: "kubectl-client-side-apply"}
	helmOrigin    = bodyOrigin{name: "helm", manager: "helm"}
	// The object was made by a resource of another type.
	movedOrigin = bodyOrigin{name: "moved"}
	// The object was the edit's result, until an apply of the body before it was killed.
	killedOrigin = bodyOrigin{name: "killed"}
)

// marked returns a body with what the tool adds to it.
func (o bodyOrigin) marked(body object.Object) object.Object {
	marked := body.Copy()
	switch o {
	case kubectlOrigin:
		marked.Set(string(object.JSON(body)), "metadata", "annotations", object.LastApplied)
	case helmOrigin:
		marked.Set("Helm", "metadata", "labels", "app.kubernetes.io/managed-by")
		marked.Set("shop", "metadata", "annotations", "meta.helm.sh/release-name")
		marked.Set(body.Ref().Namespace, "metadata", "annotations", "meta.helm.sh/release-namespace")
	}
	return marked
}

// historyCase is an edit by one route, of an object of one origin.
type historyCase struct {
	edit   bodyEdit
	route  family
	origin bodyOrigin
	// variant chooses between import and adoption, and whether a killed apply loses private state.
	variant bool
}

func (c historyCase) name() string { return c.edit.name + "/" + c.route.Name + "/" + c.origin.name }

// After an edit, an object is what a fresh create of the same body gives, whichever tool made it.
func TestHistoryDoesNotShow(t *testing.T) {
	s := kubetest.New(t)
	s.Put(string(kubetest.Must(os.ReadFile("testdata/history/crd.yaml"))(t)))
	bodies := s.Objects(string(kubetest.Must(os.ReadFile("testdata/history/bodies.yaml"))(t)))
	for _, body := range bodies {
		if freshCreate(s, namedBody(s, body, "trial")) == nil {
			t.Fatalf("the %s is invalid, so few of its edits would count", body.String("kind"))
		}
	}
	cases := sampleOf(s, historyCases(bodies))
	if len(cases) == 0 {
		t.Fatal("no case was chosen")
	}
	t.Logf("%d cases, from seed %d", len(cases), *editsSeed)
	for i, c := range cases {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			// All cases share one namespace, since each costs the controllers several writes.
			scope := *s
			scope.T = t
			c.run(providertest.In(&scope), fmt.Sprintf("x%d", i))
		})
	}
}

func historyCases(bodies []object.Object) []historyCase {
	var cases []historyCase
	for _, body := range bodies {
		for i, edit := range editsOf(body) {
			for j, route := range families {
				for k, origin := range []bodyOrigin{ownOrigin, kubectlOrigin, helmOrigin} {
					cases = append(cases, historyCase{edit: edit, route: route, origin: origin, variant: (i+j+k)%2 == 0})
				}
			}
			// These take turns among the routes, which keeps the full run short.
			cases = append(cases,
				historyCase{edit: edit, route: singleFamilies[i/2%len(singleFamilies)], origin: movedOrigin},
				historyCase{edit: edit, route: families[i/2%len(families)], origin: killedOrigin, variant: i/8%2 == 0},
			)
		}
	}
	return cases
}

// sampleOf picks the cases that the flags ask for, among those whose edit the server takes.
func sampleOf(s *kubetest.Scope, cases []historyCase) []historyCase {
	var sample []historyCase
	taken := map[string]bool{}
	for _, i := range rand.New(rand.NewPCG(*editsSeed, 0)).Perm(len(cases)) {
		c := cases[i]
		if !strings.Contains(c.name(), *editsMatch) {
			continue
		}
		if _, asked := taken[c.edit.name]; !asked {
			taken[c.edit.name] = serverTakes(s, c.edit)
		}
		if !taken[c.edit.name] {
			continue
		}
		sample = append(sample, c)
		if len(sample) == *editsSample {
			break
		}
	}
	return sample
}

func (c historyCase) run(w *workspace, name string) {
	before := namedBody(w.Scope, c.edit.before, name)
	after := namedBody(w.Scope, c.edit.after, name)
	// The other tool's marks were never in a body, so they stay.
	fresh := freshCreate(w.Scope, c.origin.marked(after))
	defer discardObject(w.Scope, before)

	c.prepare(w, before, after)
	reference := before.String("apiVersion") + " " + before.String("kind") + " " + name
	uid := w.UID(reference)

	w.Config(c.resource(after)).Apply()
	live := w.Require(reference)
	same(w, "the UID", live.UID(), uid)
	if lines := differencesFrom(fresh, live); len(lines) > 0 {
		w.T.Errorf("the object is not what a create gives:\n%s", strings.Join(lines, "\n"))
	}
	w.Plan().Does(actions{})
}

// prepare leaves the object with the body before the edit.
func (c historyCase) prepare(w *workspace, before, after object.Object) {
	w.Config(c.resource(before))
	switch c.origin {
	case ownOrigin:
	case movedOrigin:
		source := historyCase{route: providertest.Manifest}
		if c.route == providertest.Manifest {
			source.route = providertest.ClientSide
		}
		w.Config(source.resource(before)).Apply()
		w.Config(c.resource(before)).Move(source.route.Address("x"), c.route.Address("x"))
		if c.edit.addsZero {
			// The edit comes with the move.
			return
		}
	case killedOrigin:
		w.Config(c.resource(after)).Apply()
		// The server may refuse the way back, which then leaves nothing to undo.
		w.Fork().Config(c.resource(before)).Run()
		if c.variant {
			w.SetPrivate(c.route.Address("x"), nil)
		}
		return
	default:
		w.Create(c.origin.manager, c.origin.marked(before))
		c.importObject(w, before.Ref())
	}
	w.Apply()
}

func (c historyCase) resource(body object.Object) string {
	// By default labels and annotations are computed: once set, a changed or missing one is no drift, whoever is behind that.
	undoesComputed := c.origin == killedOrigin && strings.Contains(c.edit.name, "_metadata.") && !strings.Contains(c.edit.name, "/remove_")
	if c.route == providertest.Manifest && undoesComputed {
		return c.route.Resource("x", string(object.JSON(body)), "computed_fields = []")
	}
	if c.route == providertest.Manifest {
		return c.route.Resource("x", string(object.JSON(body)))
	}
	return c.route.Resource("x", string(object.JSON(body)), "wait_for_rollout = false")
}

// importObject does nothing where the first apply is to adopt the object.
func (c historyCase) importObject(w *workspace, ref object.Ref) {
	address := c.route.Address("x")
	switch {
	case c.route == providertest.Manifest:
		w.Import(address, fmt.Sprintf("apiVersion=%s,kind=%s,namespace=%s,name=%s", ref.APIVersion, ref.Kind, ref.Namespace, ref.Name))
	case c.route != providertest.Bundle && c.variant:
		w.Import(address, strings.Join([]string{ref.APIVersion, ref.Kind, ref.Name, ref.Namespace}, "//"))
	}
}
