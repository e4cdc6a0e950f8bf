package bundle

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/bigcrd"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestParsedDocumentsTakeLessMemoryThanTheirText(t *testing.T) {
	var crds []string
	for i := range 10 {
		crds = append(crds, bigcrd.YAML(fmt.Sprintf("g%d.example.com", i), "Widget", 200_000))
	}
	text := strings.Join(crds, "\n---\n")
	before := liveBytes()
	all, err := Parse(text, Namespaces{})
	held := liveBytes() - before
	if err != nil || len(all) != len(crds) || held > len(text) {
		t.Fatalf("%d bytes hold the %d documents of %d bytes: %v", held, len(all), len(text), err)
	}
	runtime.KeepAlive(text)
	runtime.KeepAlive(crds)
}

func TestADocumentDecodesToWhatWasParsed(t *testing.T) {
	const text = `{apiVersion: a/v1, kind: A, metadata: {name: a}, empty: [{}, [], "", null], text: ["<&>\u2028\0", !!binary /w==],
numbers: [1.0, 0.1, 1e30, -0.0, 9007199254740993, 18446744073709551615, -9223372036854775808]}`
	parsed, err := yaml.Document{Text: text}.Parse()
	if err != nil {
		t.Fatal(err)
	}
	all, err := Parse(text, Namespaces{})
	if err != nil {
		t.Fatal(err)
	}
	document := all[builtin.Key(parsed.Object.Ref())]
	if !reflect.DeepEqual(document.Decode(), parsed.Object) || document.digest != object.Sum(object.JSON(parsed.Object)) {
		t.Fatalf("got %v, not %v", document.Decode(), parsed.Object)
	}
}
