package charts

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// made returns objects that are each given as "Kind name fields".
func made(t *testing.T, objects ...string) snapshot {
	var all []object.Object
	for _, text := range objects {
		parts := strings.SplitN(text, " ", 3)
		document := fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, resourceVersion: %q}, %s}", parts[0], parts[1], text, parts[2])
		all = append(all, must(object.FromJSON(must(yaml.YAMLToJSON([]byte(document)))(t)))(t))
	}
	return snapshotOf(all)
}

func finds(t *testing.T, findings []string, wanted string) {
	t.Helper()
	if found := strings.Join(findings, "\n"); !strings.Contains(found, wanted) || wanted == "" && found != "" {
		t.Errorf("found %q, and wanted %q", found, wanted)
	}
}

func TestOnlyWhatDiffersBetweenHelmsRunsMayDiffer(t *testing.T) {
	run := func(file, copied, job string) snapshot {
		return made(t, fmt.Sprintf("ConfigMap a data: {file: %q, repeat: %q}", file, copied), job+" spec: {}")
	}
	helm := twins{run("port=1\nkey=A", "key=A", "Job a1"), run("port=1\nkey=B", "key=B", "Job b2")}
	for wanted, ours := range map[string]snapshot{
		"":                                  run("port=1\nkey=C", "key=C", "Job c3"),
		`data.file is "port=2"`:             run("port=2\nkey=C", "key=C", "Job c3"),
		"data.file, line 2 is empty":        run("port=1", "key=C", "Job c3"),
		`line 3 is "more"`:                  run("port=1\nkey=C\nmore", "key=C", "Job c3"),
		`should repeat "key=C"`:             run("port=1\nkey=C", "key=D", "Job c3"),
		"Pod c3 is there":                   run("port=1\nkey=C", "key=C", "Pod c3"),
		"ConfigMap a is missing":            made(t, "Job c3 spec: {}"),
		"with a generated name are missing": made(t),
	} {
		finds(t, helm.differences(ours), wanted)
	}
}

func TestWhichGeneratedValuesAnUpgradeMustKeep(t *testing.T) {
	run := func(password, sum, kept string) snapshot {
		return made(t, "Secret a data: {password: "+password+"}", "ConfigMap a data: {sum: "+sum+", kept: "+kept+"}")
	}
	installed := twins{run("YQ==", "a", "a"), run("Yg==", "b", "b")}
	upgraded := twins{run("Yw==", "c", "a"), run("ZA==", "d", "b")}
	before := run("ZQ==", "e", "e")
	for wanted, after := range map[string]snapshot{
		"":                      run("ZQ==", "f", "e"),
		`data.password was "e"`: run("Zg==", "e", "e"),
		`data.kept was "e"`:     run("ZQ==", "e", "f"),
	} {
		finds(t, lostValues(installed, upgraded, before, after), wanted)
	}
}

func TestEveryChangeButOurMarksIsFound(t *testing.T) {
	before := made(t, "Secret a data: {key: YQ==}, spec: {}")
	edited := func(value any, keys ...string) snapshot {
		o := before["Secret a"].Copy()
		o.Set("later", "metadata", "resourceVersion")
		o.Set(value, keys...)
		return snapshot{"Secret a": o}
	}
	for wanted, after := range map[string]snapshot{
		"":                             edited("id", "metadata", "annotations", "kubemux.io/bundle"),
		"annotations.other was absent": edited("x", "metadata", "annotations", "other"),
		"new UID":                      edited("another", "metadata", "uid"),
		"new generation":               edited(int64(2), "metadata", "generation"),
		`data.key was "a", and is "b"`: edited("Yg==", "data", "key"),
		"is gone":                      {},
	} {
		finds(t, changes(before, after), wanted)
	}
}
