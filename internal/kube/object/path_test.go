package object

import (
	"slices"
	"testing"
)

func TestEverySpellingOfAPathFindsItsValue(t *testing.T) {
	o, _ := FromJSON([]byte(`{"a":[{"b.c/d":"found"}]}`))
	for _, spelling := range []string{`a[0]["b.c/d"]`, `a.[0].["b.c/d"]`, `a.0.b\.c/d`, `a[0]['b.c/d']`} {
		path, err := ParsePath(spelling)
		if value, _ := o.At(path); err != nil || value != "found" {
			t.Errorf("%s gave %v and %v", spelling, value, err)
		}
	}
	for _, spelling := range []string{"", "a..b", "a[", "a[-1]", "a[b]", "a."} {
		if path, err := ParsePath(spelling); err == nil {
			t.Errorf("%q reads as %s", spelling, path)
		}
	}
}

func TestPatternsCover(t *testing.T) {
	path := Keys("metadata", "annotations", "example.com/x")
	for pattern, want := range map[string]bool{
		"metadata": true, "metadata.annotations.example.com/x": true, `metadata.annotations["example.com/x"]`: true,
		"meta": false, "metadata.annotations.example": false, "metadata.annotations.example.com/x.y": false,
	} {
		if NewPatterns(pattern).Cover(path) != want {
			t.Errorf("the pattern %s: wanted %v", pattern, want)
		}
	}
	for glob, want := range map[string]bool{"*.annotations": true, "**.example.com/x": true, "metadata.*.*": true, "*.labels": false} {
		if NewPatterns(glob).Cover(path) != want {
			t.Errorf("the glob %s: wanted %v", glob, want)
		}
	}
}

func FuzzParsePath(f *testing.F) {
	f.Add(`spec.ports.[0]["a.b"].c\.d`)
	f.Fuzz(func(t *testing.T, text string) {
		path, err := ParsePath(text)
		if err != nil {
			return
		}
		if again, err := ParsePath(path.String()); err != nil || !slices.Equal(again, path) {
			t.Fatalf("%q prints as %s, which reads as %v, %v", text, path, again, err)
		}
	})
}

func TestBothImportIDsNameTheSameObject(t *testing.T) {
	want := Ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}
	for _, id := range []string{"apps/v1//Deployment//web//shop", "name=web, kind=Deployment,namespace=shop,apiVersion=apps/v1", want.ID()} {
		if ref, err := ParseID(id); ref != want {
			t.Errorf("%s gave %v and %v", id, ref, err)
		}
	}
	for _, id := range []string{"", "web", "v1//A", "v1////a", "kind=A,name=a", "apiVersion=v1,kind=A,name=a,name=b"} {
		if ref, err := ParseID(id); err == nil {
			t.Errorf("%q reads as %v", id, ref)
		}
	}
}

func TestAnIDHoldsANameWithCommas(t *testing.T) {
	want := Ref{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Name: "cn=a,ou=b, c"}
	if ref, err := ParseID(want.ID()); ref != want {
		t.Errorf("got %v and %v", ref, err)
	}
}

func FuzzParseID(f *testing.F) {
	f.Add("apps/v1//Deployment//web//shop")
	f.Add("apiVersion=v1,kind=ConfigMap,name=x")
	f.Fuzz(func(t *testing.T, id string) {
		ref, err := ParseID(id)
		if err != nil {
			return
		}
		if again, err := ParseID(ref.ID()); ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" || again != ref {
			t.Fatalf("%q reads as %#v, whose id reads as %#v, %v", id, ref, again, err)
		}
	})
}

func TestLinksKeepTheirFakePlurals(t *testing.T) {
	for want, ref := range map[string]Ref{
		"/api/v1/endpointses/a":                    {APIVersion: "v1", Kind: "Endpoints", Name: "a"},
		"/apis/g/v1/namespaces/n/networkpolicys/a": {APIVersion: "g/v1", Kind: "NetworkPolicy", Namespace: "n", Name: "a"},
	} {
		if ref.Link() != want {
			t.Errorf("got %s, not %s", ref.Link(), want)
		}
	}
}
