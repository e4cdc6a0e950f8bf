package chart

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file answers what a chart asks of .Capabilities.APIVersions.

func apisOf(definitions []document) []string {
	var apis []string
	for _, d := range definitions {
		crd := d.Decode()
		for _, version := range crd.Maps("spec", "versions") {
			if version["served"] == true {
				apiVersion := crd.String("spec", "group") + "/" + version.String("name")
				apis = append(apis, apiVersion, apiVersion+"/"+crd.String("spec", "names", "kind"))
			}
		}
	}
	return apis
}

// versionIn returns apps/v1 for itself and for apps/v1/Deployment.
func versionIn(api string) string {
	folder, last := path.Split(api)
	if folder != "" && strings.IndexFunc(last, unicode.IsUpper) == 0 {
		return strings.TrimSuffix(folder, "/")
	}
	return api
}

// mayAppear is false for the APIs that come with a cluster. Many charts tell OpenShift by its own.
func mayAppear(api string) bool {
	group := object.Ref{APIVersion: versionIn(api)}.Group()
	return !builtin.IsKubernetesGroup(group) && !strings.HasSuffix(group, ".openshift.io")
}

func (f *facts) has(ctx context.Context, api string) (bool, error) {
	served, err := f.apisIn(ctx, versionIn(api))
	if err != nil || slices.Contains(served, api) {
		return err == nil, err
	}
	// Most questions are about other groups, and need not wait for the CRDs to be decoded.
	definitions, _ := f.definitions() // The draft reports that.
	inGroup := func(d document) bool { return d.Ref().IsCRD() && strings.HasPrefix(api, d.Ref().DefinedGroup()+"/") }
	return slices.ContainsFunc(definitions, inGroup) && slices.Contains(f.defined(), api), nil
}

func (f *facts) apisIn(ctx context.Context, apiVersion string) ([]string, error) {
	apis, asked := f.apis[apiVersion]
	if asked || strings.Count(apiVersion, "/") > 1 {
		return apis, nil
	}
	kinds, served, err := f.engine.Cluster().Serves(ctx, apiVersion)
	if served {
		apis = append(apis, apiVersion)
	}
	for _, kind := range kinds {
		apis = append(apis, apiVersion+"/"+kind)
	}
	f.apis[apiVersion] = apis
	return apis, err
}

func (f *facts) allAPIs(ctx context.Context) ([]string, error) {
	versions, err := f.engine.Cluster().APIVersions(ctx)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(f.defined())
	for _, apiVersion := range versions {
		apis, err := f.apisIn(ctx, apiVersion)
		if err != nil {
			return nil, err
		}
		all = append(all, apis...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// hopeful answers as if every API that may yet appear were there.
type hopeful struct{ *facts }

func (h hopeful) answer(ctx context.Context, q question) (answer, error) {
	if q.Has != "" && mayAppear(q.Has) {
		return answer{Has: true}, nil
	}
	return h.facts.answer(ctx, q)
}
