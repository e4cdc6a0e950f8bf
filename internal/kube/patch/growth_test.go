package patch_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
)

// This test is not parallel, since it counts the allocations of the whole process.
func TestAPatchCostsNoMoreThanItsListIsLong(t *testing.T) {
	each := func(length int, format string) string {
		var items []string
		for i := range length {
			items = append(items, fmt.Sprintf(format, i))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	variables := func(length int, value string) string {
		return `{"containers":[{"name":"a","env":` + each(length, `{"name":"V%d","value":"`+value+`"}`) + `}]}`
	}
	for name, build := range map[string]func(length int) patch.Input{
		"one appended item": func(length int) patch.Input {
			return input(t, patch.JSON, `[{"op":"add","path":"/spec/a/-","value":"last"}]`, `{"a":`+each(length, `"%d"`)+`}`)
		},
		"an operation for each item": func(length int) patch.Input {
			return input(t, patch.JSON, each(length, `{"op":"replace","path":"/spec/containers/0/env/%d/value","value":"new"}`), variables(length, "old"))
		},
		"a document with each item": func(length int) patch.Input {
			return input(t, patch.ServerSide, `{"spec":`+variables(length, "new")+`}`, variables(length, "old"))
		},
		"a document of new items": func(length int) patch.Input {
			return input(t, patch.ServerSide, `{"spec":`+variables(length, "new")+`}`, variables(0, ""))
		},
	} {
		cost := func(length int) uint64 {
			in := build(length)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			plan, _ := patch.Apply(in)
			plan.Body(in.Live)
			patch.Destroy(applied(t, in))
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := cost(100), cost(1000); large > 15*small {
			t.Errorf("%s: ten times the items take %d bytes in place of %d", name, large, small)
		}
	}
}

func TestAPatchThatCopiesTheObjectIntoItselfIsRefused(t *testing.T) {
	var copies []string
	for i := range 40 {
		copies = append(copies, fmt.Sprintf(`{"op":"copy","from":"/spec","path":"/spec/c%d"}`, i))
	}
	_, err := patch.Apply(input(t, patch.JSON, "["+strings.Join(copies, ",")+"]", `{"a":"`+strings.Repeat("x", 1000)+`"}`))
	if err == nil || !strings.Contains(err.Error(), "Copy less") {
		t.Errorf("got %v", err)
	}
}
