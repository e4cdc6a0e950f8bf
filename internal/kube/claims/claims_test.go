package claims

import (
	"strings"
	"testing"
)

func TestClaimsComeAndGo(t *testing.T) {
	made := Claims{}.Join("a", false)
	found := Claims{}.Join("a", true)
	for name, each := range map[string]struct {
		claims            Claims
		holders, adopters string
	}{
		"a create":                           {made, "a", ""},
		"an update":                          {made.Join("a", true), "a", ""},
		"an adoption stays one":              {found.Join("a", true), "a", "a"},
		"a second bundle":                    {made.Join("b", true), "a b", "b"},
		"the first leaves":                   {made.Join("b", true).Leave("a"), "b", "b"},
		"a single resource alone":            {Claims{}.JoinAsSingle(), "", ""},
		"a single resource beside a bundle":  {made.JoinAsSingle(), "a resource", ""},
		"the bundle leaves it":               {made.JoinAsSingle().Leave("a"), "", ""},
		"a retry inherits what was created":  {made.Inherit("a", Unfinished).Join("b", true), "b", ""},
		"a retry adopts what was adopted":    {found.Inherit("a", Unfinished).Join("b", true), "b", "b"},
		"a rerun inherits from a killed run": {made.Inherit("a", "b").Join("b", true), "b", ""},
		"it has written the object first":    {made.Join("b", true).Inherit("a", "b"), "b", ""},
		"there is nothing to inherit":        {made.Inherit("b", "c"), "a", ""},
		"a handover outlasts another holder": {made.Join("b", true).Inherit("a", Unfinished).Leave("b"), "unfinished", ""},
		"the heir lets go before it writes":  {made.Inherit("a", Unfinished).Leave("b"), "", ""},
	} {
		holders := strings.Join(each.claims.Holders, " ")
		adopters := strings.Join(each.claims.Adopters, " ")
		if holders != each.holders || adopters != each.adopters {
			t.Errorf("%s: held by %q and adopted by %q, not %q and %q", name, holders, adopters, each.holders, each.adopters)
		}
	}
}

func TestANoteOfProgressGoesWithItsClaim(t *testing.T) {
	installing := Claims{}.Join("a", false).Join("other", true).WithProgress("a", Installing)
	for want, claims := range map[string]Claims{
		"a:uninstalling":    installing.WithProgress("a", Uninstalling),
		"b:installing":      installing.Inherit("a", Unfinished).Join("b", true),
		"a:installing":      installing.Leave("other"),
		"other:uninstalled": installing.WithProgress("other", Uninstalled).Leave("a"),
	} {
		if got := strings.Join(claims.Progress, " "); got != want {
			t.Errorf("the notes are %q, and not %q", got, want)
		}
	}
}
