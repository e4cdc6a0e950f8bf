package bundle

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// ErrOnlyHooks refuses a bundle that would hold no object.
var ErrOnlyHooks = errors.New("every document of the bundle is a hook, so it would hold no object. Add one that is not a hook")

// release is a bundle's documents, sorted by their annotations into objects and hooks.
type release struct {
	objects Documents
	// waves holds those that an annotation gives, by key.
	waves map[string]int
	// hooks run at some phase, and are in their order. idle ones never do.
	hooks, idle []hook
	// misread tells of the annotations that are passed over, each with its object.
	misread []string
	// digest stands for all documents. It is empty without hooks, which run when it changes.
	digest string
}

func (s Spec) release() (release, error) {
	all, err := s.Documents()
	if err != nil {
		return release{}, err
	}
	return releaseOf(all, s.Honor)
}

func releaseOf(all Documents, honor []string) (release, error) {
	r := release{objects: make(Documents, len(all)), waves: map[string]int{}}
	digests := make([]object.Digest, 0, len(all))
	// An object's key sorts before those of its namesakes.
	for _, key := range slices.Sorted(maps.Keys(all)) {
		digests = append(digests, all[key].digest)
		err := r.add(key, all[key], honor)
		if err != nil {
			return release{}, err
		}
	}
	if len(r.objects) == 0 {
		return release{}, ErrOnlyHooks
	}
	if len(r.hooks) > 0 {
		r.digest = string(object.Sum(object.JSON(digests)))
	}
	slices.SortFunc(r.hooks, compareHooks)
	r.advanceContainers()
	return r, nil
}

// dialectFor returns the tool that reads a document, or nil. Where both are honoured, each has its own hooks.
func dialectFor(o object.Object, honor []string) dialect {
	byArgo := slices.Contains(honor, "argocd")
	isArgos := byArgo && len(claims.Words(o, argoHook)) > 0
	switch {
	case slices.Contains(honor, "helm") && !isArgos:
		return helm{}
	case byArgo:
		return argo{}
	}
	return nil
}

func (r *release) add(key string, d Document, honor []string) error {
	o := d.head.Object
	if tool := dialectFor(o, honor); tool != nil {
		if h, isHook := tool.read(d); isHook {
			r.addHook(key, h)
			return nil
		}
	}
	namesake, isRepeated := r.objects[builtin.Key(d.Ref())]
	// Of an object and a hook that is not honoured, the object is what would remain.
	yields := isRepeated && len(hookNames(namesake.head.Object)) == 0
	switch {
	case isNeverObject(o), yields:
		r.addHook(key, hook{Document: d})
		return nil
	case key != builtin.Key(d.Ref()):
		return d.head.Repeated()
	}
	r.objects[key] = d
	if slices.Contains(honor, "argocd") {
		wave, named, misread := waveOf(o)
		r.noteMisread(d, misread)
		if named {
			r.waves[key] = wave
		}
	}
	return nil
}

func (r *release) addHook(key string, h hook) {
	h.key = key
	r.noteMisread(h.Document, h.misread)
	if twin, found := r.objects[builtin.Key(h.Ref())]; found {
		h.twin = &twin
	}
	if len(h.phases) == 0 {
		r.idle = append(r.idle, h)
		return
	}
	r.hooks = append(r.hooks, h)
}

func (r *release) noteMisread(d Document, problems []string) {
	for _, problem := range problems {
		r.misread = append(r.misread, d.Ref().String()+": "+problem)
	}
}

// dialects is the order in which the hooks of one weight run, where both tools are honoured.
var dialects = []dialect{argo{}, helm{}}

func compareHooks(a, b hook) int {
	return cmp.Or(
		cmp.Compare(a.weight, b.weight),
		cmp.Compare(slices.Index(dialects, a.dialect), slices.Index(dialects, b.dialect)),
		a.dialect.compare(a, b),
		cmp.Compare(a.head.Line, b.head.Line),
		cmp.Compare(a.key, b.key),
	)
}

// advanceContainers moves a Namespace or CRD from its wave to that of the first thing which needs it, as Argo CD does.
func (r *release) advanceContainers() {
	if len(r.waves) == 0 {
		return
	}
	// Both a namespace and a kind are keys here. Only a kind has a capital.
	firstNeeded := map[string]int{}
	need := func(ref object.Ref, wave int) {
		for _, name := range []string{namespaceOf(ref), ref.GroupKind()} {
			if earlier, found := firstNeeded[name]; !found || wave < earlier {
				firstNeeded[name] = wave
			}
		}
	}
	for key, d := range r.objects {
		need(d.Ref(), r.waves[key])
	}
	for _, each := range r.hooks {
		switch {
		case each.runsAt(preInstall), each.runsAt(preUpgrade):
			need(each.Ref(), definitionsWave)
		case each.runsAt(withWave):
			need(each.Ref(), each.weight)
		}
	}
	for key, wave := range r.waves {
		d := r.objects[key]
		name := d.Ref().Name
		if d.Ref().IsCRD() {
			name = d.head.Object.String("spec", "names", "kind") + "." + d.head.Object.String("spec", "group")
		}
		if needed, found := firstNeeded[name]; found && d.Ref().IsContainer() {
			r.waves[key] = min(wave, needed)
		}
	}
}

// namespaceOf takes a kind that is not compiled in to be namespaced.
func namespaceOf(ref object.Ref) string {
	kind, builtIn := builtin.Lookup(ref.APIVersion, ref.Kind)
	return ref.Scoped(!builtIn || kind.Namespaced).Namespace
}

// at returns the hooks of a phase, in order.
func (r release) at(when phase) []hook {
	return where(r.hooks, func(each hook) bool { return each.runsAt(when) })
}

// becameHooks returns the keys of the objects that the body has only as hooks. Such an object has not left the body,
// unless it is a hook that is never an object and that nothing here runs.
func (r release) becameHooks() map[string]bool {
	keys := map[string]bool{}
	mayStay := where(r.idle, func(each hook) bool { return !isNeverObject(each.head.Object) })
	for _, each := range slices.Concat(r.hooks, mayStay) {
		keys[builtin.Key(each.Ref())] = true
	}
	return keys
}
