package chart

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func TestAValueIsReadFromItsPlaceInAnEarlierText(t *testing.T) {
	pem := func(content string) string { return "-----BEGIN KEY-----\n" + content + "\n-----END KEY-----\n" }
	cases := map[string]struct {
		values        []string
		text, earlier string
		// wanted has what is read for each sighting, in order.
		wanted []string
	}{
		"the whole text":                 {[]string{"NEWvalue"}, "NEWvalue", "two\nlines", []string{"two\nlines"}},
		"beside an edited line":          {[]string{"NEWvalue"}, "a=2\npw=NEWvalue;", "a=1\nb=1\npw=old;", []string{"old"}},
		"in an edited line":              {[]string{"NEWvalue"}, "db://NEWvalue@new", "db://old@old", nil},
		"before a setting that has gone": {[]string{"NEWvalue"}, "pw=NEWvalue", "pw=old;ssl=off", nil},
		"encoded":                        {[]string{"NEWvalue"}, "pw=" + encoded("NEWvalue"), "pw=" + encoded("old"), []string{"old"}},
		"as a Secret's own base64":       {[]string{encoded("\xffnewer")}, "\xffnewer", "\xfeolder", []string{encoded("\xfeolder")}},
		"without hyphens":                {[]string{"NEW-value"}, "NEWvalue", "oldvalue", []string{"oldvalue"}},
		"in lower case":                  {[]string{"NEWvalue"}, "x-newvalue", "x-oldvalue", []string{"oldvalue"}},
		"side by side":                   {[]string{"N", "EWvalue"}, "NEWvalue", "oldvalue", []string{"o", "ldvalue"}},
		"in lines that are alike":        {[]string{"first-new", "second-new"}, "pw: first-new\npw: second-new", "pw: a\npw: b", []string{"a", "b"}},
		"in fewer such lines":            {[]string{"first-new", "second-new"}, "pw: first-new\npw: second-new", "pw: a", nil},
		"short, within a word":           {[]string{"a"}, "mode = fast", "mode = fest", nil},
		"short, as a word":               {[]string{"7"}, "7 17 * * *", "42 17 * * *", []string{"42"}},
		"with signs of a pattern":        {[]string{"NEW.*value"}, "(a+) NEW.*value [", "(a+) old [", []string{"old"}},
		"two blocks":                     {[]string{pem("A"), pem("B")}, pem("A") + pem("B"), pem("a") + pem("b"), []string{pem("a"), pem("b")}},
		"an empty earlier text":          {[]string{"NEWvalue"}, "NEWvalue", "", nil},
	}
	for name, each := range cases {
		values := Pins{}
		for i, value := range each.values {
			values[slot(fmt.Sprint(i))] = Generated{Text: value}
		}
		var found []string
		for _, sighted := range sightings(each.earlier, each.text, finderOf(values).occurrences(each.text)) {
			found = append(found, sighted.read(sighted.earlier))
		}
		if !slices.Equal(found, each.wanted) {
			t.Errorf("%s: read %q, not %q", name, found, each.wanted)
		}
	}
}

func TestASearchCostsNoMoreForManyValues(t *testing.T) {
	bytesFor := func(count int) int64 {
		values := Pins{}
		for i := range count {
			values[slot(fmt.Sprint(i))] = Generated{Text: fmt.Sprintf("%05d-value", i)}
		}
		search := finderOf(values)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if len(search.occurrences("pw=00003-value")) != 1 {
			t.Fatal("the value is not found")
		}
		runtime.ReadMemStats(&after)
		return int64(after.TotalAlloc - before.TotalAlloc)
	}
	if few, many := bytesFor(10), bytesFor(10_000); many > few+64<<10 {
		t.Fatalf("a search takes %d bytes among few values, and %d among many", few, many)
	}
}
