package chart

import (
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/version"
)

// capabilities is a template's .Capabilities. Helm fills its own by full discovery, which takes
// a request for each API of the cluster. This one asks only for the APIs that the chart names.
type capabilities struct {
	KubeVersion common.KubeVersion
	APIVersions apiVersions
	// HelmVersion has a type that Helm does not export.
	HelmVersion any
}

// apiVersions is empty unless the chart uses it as a list.
type apiVersions []string

// askOf is global, since a list has no place for it. A worker does only one job.
var askOf *provider

// Has is called by templates.
func (apiVersions) Has(api string) bool { return api != "" && askOf.ask(question{Has: api}).Has }

func newCapabilities(parent *provider, server version.Info, listed bool) *capabilities {
	askOf = parent
	found := &capabilities{
		KubeVersion: common.KubeVersion{Version: server.GitVersion, Major: server.Major, Minor: server.Minor},
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
	if listed {
		found.APIVersions = parent.ask(question{AllAPIs: true}).APIs
	}
	return found
}

// listsAPIs reports whether a template, or a value that may be passed to tpl, does more with the APIs than ask for one.
func (j job) listsAPIs(loaded *helmchart.Chart) bool {
	const encoder = `to\w*(?:Yaml|Json|Toml)`
	uses := regexp.MustCompile(`\.APIVersions\b\)?(\.Has\b)?|` + encoder + `\w* \$?\.Capabilities[\s)}|]|\.Capabilities\s*\|\s*` + encoder)
	lists := func(text string) bool {
		return strings.Contains(text, "Capabilities") &&
			slices.ContainsFunc(uses.FindAllString(text, -1), func(use string) bool { return !strings.HasSuffix(use, ".Has") })
	}
	return slices.ContainsFunc(j.Values.Files, lists) || anyTemplate(loaded, lists)
}

func anyTemplate(loaded *helmchart.Chart, holds func(text string) bool) bool {
	inFile := func(each *common.File) bool { return holds(string(each.Data)) }
	inSubchart := func(subchart *helmchart.Chart) bool { return anyTemplate(subchart, holds) }
	return slices.ContainsFunc(loaded.Templates, inFile) || slices.ContainsFunc(loaded.Dependencies(), inSubchart)
}
