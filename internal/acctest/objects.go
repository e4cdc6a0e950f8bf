package acctest

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/testcluster"
)

// Ref reads "apiVersion Kind name". The object is in the test's namespace, unless the name has its own.
func (w *Test) Ref(name string) object.Ref {
	parts := strings.Fields(w.Expand(name))
	ref := object.Ref{APIVersion: parts[0], Kind: parts[1], Namespace: w.Namespace, Name: parts[2]}
	if namespace, own, found := strings.Cut(ref.Name, "/"); found {
		ref.Namespace, ref.Name = namespace, own
	}
	return ref
}

// Get returns an object, or nil.
func (w *Test) Get(name string) object.Object {
	w.T.Helper()
	return Must(w.Cluster.Engine().Get(w.T.Context(), w.Ref(name)))(w.T)
}

// UID returns the UID of an object that must exist.
func (w *Test) UID(name string) string {
	w.T.Helper()
	return Must(w.Cluster.Engine().Require(w.T.Context(), w.Ref(name)))(w.T).UID()
}

// Holds checks values of an object: pairs of a path and its value as text, which is "null" if absent.
func (w *Test) Holds(name string, pairs ...string) {
	w.T.Helper()
	live := Must(w.Cluster.Engine().Require(w.T.Context(), w.Ref(name)))(w.T)
	for pair := range slices.Chunk(pairs, 2) {
		if value, _ := live.At(Must(object.ParsePath(pair[0]))(w.T)); object.Text(value) != w.Expand(pair[1]) {
			w.T.Fatalf("%s of %s is %.300s, not %.300s", pair[0], name, object.Text(value), pair[1])
		}
	}
}

// Gone checks that objects do not exist, or are being deleted.
func (w *Test) Gone(names ...string) {
	w.T.Helper()
	for _, name := range names {
		if live := w.Get(name); live != nil && !live.Terminating() {
			w.T.Fatalf("%s still exists", name)
		}
	}
}

// Put applies objects as someone else would, server-side.
func (w *Test) Put(stream string) {
	w.T.Helper()
	eng := w.Cluster.Engine()
	for _, parsed := range Must(object.ParseAll(w.Expand(stream)))(w.T) {
		options := engine.ApplyOptions{Method: engine.Method{ServerSide: true, Manager: "someone"}, Force: true}
		Must(eng.Apply(w.T.Context(), parsed.Object, options))(w.T)
	}
}

// Create posts an object under a given field manager.
func (w *Test) Create(manager string, o object.Object) object.Object {
	w.T.Helper()
	eng := w.Cluster.Engine()
	target := Must(eng.Locate(w.T.Context(), o.Ref()))(w.T)
	return Must(eng.Cluster().Create(w.T.Context(), target, o, cluster.Write{Manager: manager}))(w.T)
}

// Edit changes an object by hand: by a JSON patch if given a list, else by a merge patch.
func (w *Test) Edit(name, patch string) {
	w.T.Helper()
	kind := types.MergePatchType
	if strings.HasPrefix(patch, "[") {
		kind = types.JSONPatchType
	}
	eng := w.Cluster.Engine()
	target := Must(eng.Locate(w.T.Context(), w.Ref(name)))(w.T)
	Must(eng.Cluster().Patch(w.T.Context(), target, kind, []byte(w.Expand(patch)), cluster.Write{Manager: "by-hand"}))(w.T)
}

// Delete removes an object by hand, and waits until it is gone.
func (w *Test) Delete(name string) {
	w.T.Helper()
	w.Check(w.Cluster.Engine().Delete(w.T.Context(), w.Ref(name), engine.DeleteOptions{Wait: true, Propagation: string(metav1.DeletePropagationBackground)}))
}

// List returns the objects of "apiVersion Kind" in the test's namespace.
func (w *Test) List(kind string) []object.Object {
	w.T.Helper()
	var all []object.Object
	for item, err := range w.Cluster.Engine().List(w.T.Context(), w.Ref(kind+" any"), engine.OneNamespace, cluster.Query{}) {
		all = append(all, Must(item, err)(w.T))
	}
	return all
}

// Requests returns what the provider has asked of the cluster since the last call.
func (w *Test) Requests() []testcluster.Request {
	w.T.Helper()
	all := Must(w.Cluster.Requests(w.User))(w.T)
	recent := all[w.seen:]
	w.seen, w.Last = len(all), recent
	return recent
}

// WroteNothing checks that the provider has not changed the cluster since the last call of Requests.
func (w *Test) WroteNothing() {
	w.T.Helper()
	if i := slices.IndexFunc(w.Requests(), testcluster.Request.Writes); i >= 0 {
		w.T.Fatalf("the provider wrote: %s", w.Last[i])
	}
}

// Asked returns the requests that Requests last returned, one to a line.
func (w *Test) Asked() Output {
	var lines strings.Builder
	for _, request := range w.Last {
		lines.WriteString(request.String() + "\n")
	}
	return w.Text(lines.String())
}
