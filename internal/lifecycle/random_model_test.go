package lifecycle_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

const widgets = "@ns.example.com/v1 Widget "

// ownedObjects are what the random run moves between resources, from four stages of a bundle's order.
var ownedObjects = []string{
	"v1 ServiceAccount a", "v1 ServiceAccount b", "v1 Secret c", "v1 Secret d", "v1 ConfigMap e", "v1 ConfigMap f",
	"v1 PersistentVolumeClaim p", "v1 PersistentVolumeClaim q", widgets + "w", theExtraNamespace,
}

// countedObjects belong to one resource with count.
var countedObjects = []string{"v1 PersistentVolumeClaim c0", "v1 ConfigMap c1", widgets + "c2", "v1 ConfigMap c3"}

var managedObjects = slices.Concat(ownedObjects, countedObjects)

func kindOf(name string) string { return strings.Fields(name)[1] }

func holdsData(name string) bool {
	return slices.Contains([]string{"PersistentVolumeClaim", "Widget", "Namespace"}, kindOf(name))
}

func documentFor(name string) string {
	parts := strings.Fields(name)
	content := "data: {key: b25l}"
	switch kindOf(name) {
	case "Namespace":
		return extraNamespace
	case "ServiceAccount":
		content = "automountServiceAccountToken: false"
	case "PersistentVolumeClaim":
		content = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	case "Widget":
		content = ""
	}
	return fmt.Sprintf(`{apiVersion: %q, kind: %s, metadata: {name: %s, namespace: "@ns"}, %s}`, parts[0], parts[1], parts[2], content)
}

func documentsFor(names []string) []string {
	documents := make([]string, len(names))
	for i, name := range names {
		documents[i] = documentFor(name)
	}
	return documents
}

// placement is one resource of the configuration. Without objects it is left out.
type placement struct {
	family  family
	name    string
	objects []string
}

func (p *placement) address() string { return p.family.Address(p.name) }

// arrangement is a configuration that changes at random: two bundles, at most one single resource
// for each object, and a list of objects under count.
type arrangement struct {
	random  *rand.Rand
	bundles [2]*placement
	singles map[string]*placement
	counted []string
	names   int
}

func newArrangement(random *rand.Rand) *arrangement {
	a := &arrangement{random: random, singles: map[string]*placement{}, counted: slices.Clone(countedObjects)}
	for i := range a.bundles {
		a.bundles[i] = &placement{family: providertest.Bundle, name: a.newName()}
	}
	for _, name := range ownedObjects {
		a.share(name)
	}
	return a
}

func (a *arrangement) clone() *arrangement {
	cloneOne := func(p *placement) *placement {
		return &placement{family: p.family, name: p.name, objects: slices.Clone(p.objects)}
	}
	copied := *a
	copied.bundles = [2]*placement{cloneOne(a.bundles[0]), cloneOne(a.bundles[1])}
	copied.counted = slices.Clone(a.counted)
	copied.singles = map[string]*placement{}
	for name, p := range a.singles {
		copied.singles[name] = cloneOne(p)
	}
	return &copied
}

func (a *arrangement) newName() string {
	a.names++
	return fmt.Sprint("r", a.names)
}

// resources lists what is configured, in a fixed order.
func (a *arrangement) resources() []*placement {
	all := slices.Clone(a.bundles[:])
	for _, name := range slices.Sorted(maps.Keys(a.singles)) {
		all = append(all, a.singles[name])
	}
	// To a provider, the instances of a count are resources whose addresses go by position.
	for i, name := range a.counted {
		all = append(all, &placement{family: providertest.ClientSide, name: fmt.Sprint("count", i), objects: []string{name}})
	}
	return slices.DeleteFunc(all, func(p *placement) bool { return len(p.objects) == 0 })
}

func (a *arrangement) holders(name string) []*placement {
	return slices.DeleteFunc(a.resources(), func(p *placement) bool { return !slices.Contains(p.objects, name) })
}

// change makes one edit, of the kind that a user makes while refactoring.
func (a *arrangement) change() {
	if a.random.IntN(6) == 0 {
		a.shift()
		return
	}
	name := ownedObjects[a.random.IntN(len(ownedObjects))]
	holders := a.holders(name)
	if len(holders) == 0 {
		a.share(name)
		return
	}
	chosen := holders[a.random.IntN(len(holders))]
	isIt := func(other string) bool { return other == name }
	switch a.random.IntN(10) {
	case 0, 1, 2: // A move.
		chosen.objects = slices.DeleteFunc(chosen.objects, isIt)
		a.share(name)
	case 3, 4:
		a.share(name)
	case 5, 6: // A rename, without a moved block.
		chosen.name = a.newName()
	case 7, 8:
		chosen.objects = slices.DeleteFunc(chosen.objects, isIt)
	default: // The whole resource goes.
		chosen.objects = nil
	}
}

// shift takes an object out of the count, or puts one in at any position.
func (a *arrangement) shift() {
	name := countedObjects[a.random.IntN(len(countedObjects))]
	if at := slices.Index(a.counted, name); at >= 0 {
		a.counted = slices.Delete(a.counted, at, at+1)
		return
	}
	a.counted = slices.Insert(a.counted, a.random.IntN(len(a.counted)+1), name)
}

// share adds an object to a bundle, or gives it a new single resource.
func (a *arrangement) share(name string) {
	choice := a.random.IntN(len(a.bundles) + 1)
	if choice == len(a.bundles) {
		a.singles[name] = &placement{family: singles[a.random.IntN(len(singles))], name: a.newName(), objects: []string{name}}
		return
	}
	chosen := a.bundles[choice]
	if !slices.Contains(chosen.objects, name) {
		chosen.objects = append(chosen.objects, name)
	}
}

// blocks writes the configuration. The broken resource, if any, also gets the refused document.
func (a *arrangement) blocks(broken *placement, refused string) []string {
	var blocks []string
	for _, p := range a.resources() {
		documents := documentsFor(p.objects)
		if p == broken {
			documents = append(documents, refused)
		}
		var prunes string
		if p == a.bundles[0] {
			prunes = `also_prune = ["PersistentVolumeClaim", "Namespace"]`
		}
		blocks = append(blocks, p.family.Resource(p.name, providertest.Documents(documents...), prunes))
	}
	return blocks
}

func (a *arrangement) String() string {
	var parts []string
	for _, p := range a.resources() {
		var names []string
		for _, name := range p.objects {
			names = append(names, strings.Fields(name)[2])
		}
		parts = append(parts, fmt.Sprintf("%s.%s%v", p.family.Name, p.name, names))
	}
	return strings.Join(parts, " ")
}
