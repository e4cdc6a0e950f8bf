package bundle

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

func configMap(name string) object.Ref {
	return object.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: name}
}

func TestWhatBecomesOfAMemberThatLeaves(t *testing.T) {
	for name, each := range map[string]struct {
		stored               track.Stored
		deletes, onlyCreated bool
		want                 Action
	}{
		"an ordinary one":              {track.Stored{UID: "a"}, true, false, Prune},
		"one that is not pruned":       {track.Stored{UID: "a"}, false, false, Forget},
		"one that Helm's policy keeps": {track.Stored{UID: "a", KeptByPolicy: true}, true, false, Forget},
		"one that another holds":       {track.Stored{UID: "a", Shared: true}, true, false, Forget},
		"one without our mark":         {track.Stored{UID: "a", Unclaimed: true}, true, false, Forget},
		"an adopted one":               {track.Stored{UID: "a", FoundThere: true}, true, false, Prune},
		"one of a failed first apply":  {track.Stored{UID: "a", FoundThere: true}, true, true, Forget},
	} {
		var plan Plan
		plan.addPrune(&member{ref: configMap("x"), record: track.Open(each.stored)}, each.deletes, each.onlyCreated)
		if got := plan.Entries[0].Action; got != each.want || (len(plan.Deletes) == 1) != (got == Prune) {
			t.Errorf("%s: the plan says %s, and deletes %v", name, got, plan.Deletes)
		}
	}
}

func TestAPlanIsRenderedFromItsEntries(t *testing.T) {
	var plan Plan
	// A detail that reads like an entry counts for nothing.
	plan.add(Entry{Action: Change, Ref: configMap("a"), Details: []string{"add ConfigMap b"}})
	plan.add(Entry{Action: Forget, Ref: configMap("b"), Reason: "it stays"})
	plan.Deletes = []object.Ref{{APIVersion: "v1", Kind: "Namespace", Name: "shop"}}
	plan.add(Entry{Action: Delete, Ref: object.Ref{APIVersion: "v1", Kind: "Namespace", Namespace: "override", Name: "shop"}})
	plan.admitContents()
	want := []string{
		"delete ConfigMap shop/b (it goes with Namespace shop)", "delete Namespace shop", "change ConfigMap shop/a", "    add ConfigMap b",
		"Total: 1 to change, 2 to delete.",
	}
	if got := plan.Lines(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestABundleHasAManagerOfItsOwnUnlessOneIsNamed(t *testing.T) {
	for configured, want := range map[string]string{"kubectl": "kubemux-bundle-abc", "platform": "platform"} {
		spec := Spec{ID: "abc", Method: engine.Method{ServerSide: true, Manager: configured}}
		if got := spec.method().Manager; got != want {
			t.Errorf("%s gives %s", configured, got)
		}
	}
}

func TestTheNoteOfAnUpdateStaysSmall(t *testing.T) {
	refs := []object.Ref{configMap("a"), configMap("b")}
	if got := placesOf(refs); !slices.Equal(got, []string{"v1|ConfigMap|shop"}) {
		t.Errorf("got %q", got)
	}
	for i := range maxPlaces {
		refs = append(refs, object.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: fmt.Sprint(i)})
	}
	if got := placesOf(refs); !slices.Equal(got, []string{"v1|ConfigMap|"}) {
		t.Errorf("many namespaces give %q", got)
	}
}
