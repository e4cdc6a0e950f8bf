package chart

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file runs in a worker. It takes the steps of helm install up to the rendered files:
// https://github.com/helm/helm/blob/v4.2.0/pkg/action/install.go

// column matches the second number in file.yaml:3:14. On the first line, markTemplates has shifted it.
var column = regexp.MustCompile(`(/templates/\S+:\d+):\d+`)

// run returns the worker's last message.
func (j job) run(parent *provider) message {
	generator := newGenerator(j)
	result, err := j.render(parent, generator)
	if err != nil {
		return message{Failure: &failure{
			Text:       withoutRepeatedLines(column.ReplaceAllString(err.Error(), "$1")),
			InTemplate: len(generator.frames) > 0,
			Keyless:    generator.keyless,
		}}
	}
	return message{Output: result}
}

// withoutRepeatedLines shortens the thousand frames of templates that include each other.
func withoutRepeatedLines(text string) string {
	seen := map[string]bool{}
	var kept strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, ": template: ", ":\n")) {
		if !seen[line] {
			kept.WriteString(line)
		}
		seen[line] = true
	}
	return strings.TrimSpace(kept.String())
}

func (j job) render(parent *provider, generator *generator) (*output, error) {
	values, err := j.Values.merged()
	if err != nil {
		return nil, err
	}
	loaded, err := j.load(values)
	if err != nil {
		return nil, err
	}
	if j.WantsDefinitions {
		parent.send(message{Definitions: definitionsOf(loaded)})
	}
	top, err := j.topValues(loaded, values)
	if err != nil {
		return nil, err
	}
	top["Capabilities"] = newCapabilities(parent, j.Server, j.listsAPIs(loaded))
	markTemplates(loaded)
	functions := generator.functions()
	maps.Copy(functions, template.FuncMap{
		"lookup": parent.lookup,
		enterFunction: func(name string) string {
			if generator.enter(name) {
				parent.send(message{Template: name})
			}
			return ""
		},
		leaveFunction: generator.leave,
	})
	rendered, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), loaded, top)
	if err != nil {
		return nil, err
	}
	return outputOf(loaded, rendered, generator.calls)
}

// load returns the chart with the subcharts that the values enable.
func (j job) load(values map[string]any) (*helmchart.Chart, error) {
	files := make([]*archive.BufferedFile, len(j.Files))
	for i, each := range j.Files {
		files[i] = &archive.BufferedFile{Name: each.Name, Data: each.Data}
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Type == "library" {
		return nil, errors.New("it is a library chart, which has nothing to install. Use a chart that depends on it")
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, j.Server.GitVersion) {
		return nil, fmt.Errorf("its kubeVersion is %q, and the cluster has %s. Use another version of the chart", wanted, j.Server.GitVersion)
	}
	return loaded, chartutil.ProcessDependencies(loaded, values)
}

// topValues returns what a template gets as its dot.
func (j job) topValues(loaded *helmchart.Chart, values map[string]any) (common.Values, error) {
	options := common.ReleaseOptions{
		Name:      j.Release.Name,
		Namespace: j.Release.Namespace,
		Revision:  j.Release.Revision,
		IsInstall: j.Release.Revision == 1,
		IsUpgrade: j.Release.Revision > 1,
	}
	// The altered values of a probe need not fit the schema.
	return commonutil.ToRenderValuesWithSchemaValidation(loaded, values, options, nil, j.Probe != nil)
}

func definitionsOf(loaded *helmchart.Chart) []file {
	var definitions []file
	for _, each := range loaded.CRDObjects() {
		definitions = append(definitions, file{Name: filepath.ToSlash(each.Filename), Text: string(each.File.Data)})
	}
	return definitions
}

// The engine does not say which template calls a function, so each file is made to say so itself.
const (
	enterFunction = "kubemuxEnter"
	leaveFunction = "kubemuxLeave"
)

// markTemplates adds no line and no output.
func markTemplates(loaded *helmchart.Chart) {
	// The aliases of one subchart share their files.
	loaded.Templates = slices.Clone(loaded.Templates)
	for i, each := range loaded.Templates {
		name := strconv.Quote(path.Join(loaded.ChartFullPath(), each.Name))
		marked := "{{" + enterFunction + " " + name + "}}" + string(each.Data) + "{{" + leaveFunction + "}}"
		loaded.Templates[i] = &common.File{Name: each.Name, Data: []byte(marked)}
	}
	for _, subchart := range loaded.Dependencies() {
		markTemplates(subchart)
	}
}

func outputOf(loaded *helmchart.Chart, rendered map[string]string, calls []call) (*output, error) {
	const notes = "NOTES.txt"
	result := &output{Notes: rendered[path.Join(loaded.Name(), "templates", notes)], Calls: calls}
	size := len(result.Notes)
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if !strings.HasSuffix(name, notes) {
			result.Files = append(result.Files, file{Name: name, Text: rendered[name]})
			size += len(rendered[name])
		}
	}
	if size > object.MaxBundle {
		return nil, fmt.Errorf("its templates give %s, and the limit is %s. Install its parts as charts of their own",
			object.Mebibytes(size), object.Mebibytes(object.MaxBundle))
	}
	return result, nil
}

func (p *provider) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	found := p.ask(question{Lookup: lookup{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}}).Found
	if len(found) == 0 {
		return map[string]any{}, nil
	}
	return object.FromJSON(found)
}
