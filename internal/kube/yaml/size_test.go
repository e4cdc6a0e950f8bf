package yaml

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// allocated returns the bytes that a step allocates.
func allocated(step func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	step()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// nearBomb has aliases that expand to most of what one document may have. It ends in a block scalar, so that Join parses it.
func nearBomb() string {
	document := "kind: A\na0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 5; i++ {
		document += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return document + "b: [*a4, *a4, *a4, *a4]\n"
}

func TestAliasesAreLimitedOverTheWholeBody(t *testing.T) {
	parseOne(t, nearBomb())
	streams := make([]string, 100)
	for i := range streams {
		streams[i] = strings.TrimSpace(nearBomb())
	}
	for name, read := range map[string]func() error{
		"one stream": func() error {
			_, err := ParseAll(strings.Join(streams, "\n---\n"))
			return err
		},
		"many streams": func() error {
			_, err := Join(streams)
			return err
		},
	} {
		var err error
		used := allocated(func() { err = read() })
		if err == nil || !strings.Contains(err.Error(), "in all documents together") || used > 100<<20 {
			t.Errorf("%s gave %v after %s", name, err, object.Mebibytes(used))
		}
	}
}

func TestManyDocumentsMayEachUseAFewAliases(t *testing.T) {
	document := "---\nkind: A\na: &a " + strings.Repeat("x", 20_000) + "\nb: [*a, *a, *a, *a, *a, *a, *a]\n"
	// Together they expand to 21 MB.
	_, err := ParseAll(strings.Repeat(document, 150))
	if err != nil {
		t.Fatal(err)
	}
}

func TestAHugeFlatListIsRefusedUnparsed(t *testing.T) {
	for _, shape := range []struct{ start, item, end string }{
		{"kind: A\nlist:\n", "- a\n", ""},
		{"kind: A\nlist:\n", "    - 0\n", ""},
		{"kind: A\nlist:\n", "- item-number-123456\n", ""},
		{"kind: A\nlist: [", "0,", "]"},
		{"kind: List\nitems: [", "{},", "]"},
		{"", "- a\n", ""},
	} {
		stream := shape.start + strings.Repeat(shape.item, 15_000_000/len(shape.item)) + shape.end
		var err error
		used := allocated(func() { _, err = ParseAll(stream) })
		if err == nil || !strings.Contains(err.Error(), "the API server takes at most 3 MiB") || used > 1<<20 {
			t.Errorf("a list of %q gave %v after %s", shape.item, err, object.Mebibytes(used))
		}
	}
}

func TestWhatAClusterCouldStorePassesTheSizeCheck(t *testing.T) {
	item := "- {kind: ConfigMap, metadata: {name: a}, data: {a: b, c: d}}\n"
	for name, text := range map[string]string{
		"the longest list": "kind: A\nlist:\n" + strings.Repeat("    - 0\n", object.MaxRequest/len("0,")-100),
		"comments":         "kind: A\nlist:\n" + strings.Repeat("- a # one, two, three\n", 300_000),
		"escapes":          "kind: A\nlist:\n" + strings.Repeat(`- "\u0041\U00000041\x41"`+"\n", 300_000),
		"two large items":  "kind: List\nitems:\n" + strings.Repeat("- kind: A\n  a: ["+strings.Repeat("item-1234,", 300_000)+"]\n  metadata: {}\n", 2),
		"a List":           "kind: List\nitems:\n" + strings.Repeat(item, 100_000),
	} {
		err := Document{Text: text}.checkSize()
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// listWith returns a List of five small items, and one more that has the given data.
func listWith(data string) string {
	item := func(data string) string {
		return "- kind: ConfigMap\n  metadata: {name: a}\n  data:\n" + data
	}
	return "kind: List\nitems:\n" + strings.Repeat(item("    a: b\n"), 3) + item(data) + strings.Repeat(item("    a: b\n"), 2)
}

func TestAListWithAHugeItemIsRefusedQuickly(t *testing.T) {
	const size = 14 << 20
	filled := func(line string) string { return strings.Repeat(line, size/len(line)) }
	for name, test := range map[string]struct {
		stream, want string
		mayAllocate  int
	}{
		"many values":   {listWith("    a: [" + filled("0,") + "]\n"), "at most 3 MiB", 1 << 20},
		"longer values": {listWith("    a:\n" + filled("    - item-number-123456\n")), "at most 3 MiB", 1 << 20},
		"in an inner List": {
			"{kind: List, items: [{kind: List, items: [" + strings.Repeat("{kind: A, metadata: {}}, ", 5) + "{kind: A, metadata: {}, a: [" + filled("0,") + "]}]}]}",
			"at most 3 MiB", 1 << 20,
		},
		"one that seems to be many":   {listWith("    a: [" + filled("metadata,"+strings.Repeat("0,", 500)) + "]\n"), "values", 1 << 20},
		"behind what seems a comment": {listWith(`    a: ["b #", ` + filled("0,") + "]\n"), "values", 1 << 20},
		"one text":                    {listWith("    a: " + filled("x") + "\n"), "item 3 of the list at line 1: ConfigMap a is 14 MiB", 20 * size},
	} {
		var err error
		used := allocated(func() {
			var all []Parsed
			all, err = ParseAll(test.stream)
			for _, parsed := range all {
				err = parsed.EachObject(func(Parsed) error { return nil })
			}
		})
		if err == nil || !strings.Contains(err.Error(), test.want) || used > test.mayAllocate {
			t.Errorf("%s gave %v after %s", name, err, object.Mebibytes(used))
		}
	}
}

func TestADocumentHasFewWarningsHoweverManyKeysItRepeats(t *testing.T) {
	all, err := ParseAll("kind: A\n" + strings.Repeat("a: b\n", 1000))
	if err != nil || len(all[0].Warnings) != maxWarnings {
		t.Errorf("got %v, %v", all, err)
	}
}
