package chart

import (
	"strings"
	"testing"
	"time"
)

func TestARenderWithoutEndIsStopped(t *testing.T) {
	cases := map[string]struct {
		job    job
		limit  time.Duration
		wanted string
	}{
		"a loop that calls nothing": {jobOf("{{ range 1000000000000 }}{{ end }}"), 2 * time.Second, "has not ended after 2s"},
		"a huge list":               {jobOf("{{ range until 10000000000 }}{{ end }}"), maxTime, "more than 1 GiB of memory"},
		"a value within itself":     {jobOf("{{ tpl .Values.a . }}", `a: "{{ tpl .Values.a . }}"`), maxTime, "was stopped"},
	}
	for name, each := range cases {
		t.Run(name, func(t *testing.T) {
			defer func(before time.Duration) { maxTime = before }(maxTime)
			maxTime = each.limit
			_, err := each.job.inWorker(t.Context(), &noCluster{})
			if err == nil || !strings.Contains(err.Error(), each.wanted) || !strings.Contains(err.Error(), "shop/templates/x.yaml") {
				t.Fatalf("the error is %v", err)
			}
		})
	}
}

func TestAChartAsksOnlyForTheAPIsThatItNames(t *testing.T) {
	for template, wanted := range map[string]question{
		`{{ .Capabilities.APIVersions.Has "a/v1" }}`:             {Has: "a/v1"},
		`{{ (deepCopy $).Capabilities.APIVersions.Has "a/v1" }}`: {Has: "a/v1"},
		`{{ has "a/v1" .Capabilities.APIVersions }}`:             {AllAPIs: true},
		// Bitnami's charts tell by this that .HelmVersion is there.
		`{{ if regexMatch "{v[0-9][^}]*}}$" (.Capabilities | toString) }}{{ .Capabilities.APIVersions.Has "a/v1" }}{{ end }}`: {Has: "a/v1"},
		`{{ .Capabilities | toJson }}`: {AllAPIs: true},
		`{{ toYaml .Capabilities }}`:   {AllAPIs: true},
	} {
		cluster := &noCluster{}
		_, err := jobOf(template).inWorker(t.Context(), cluster)
		if err != nil || len(cluster.questions) != 1 || cluster.questions[0] != wanted {
			t.Errorf("%s asks %v, with the error %v", template, cluster.questions, err)
		}
	}
}

func TestATemplateSeesTheServerAndMapsInOneOrder(t *testing.T) {
	const template = `{{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.GitVersion }} {{ keys .Values }} {{ values .Values }}`
	text := mustRun(t, jobOf(template, "{d: 4, c: 3, b: 2, a: 1}")).Files[0].Text
	if wanted := "v1.34.3-eks-1 v1.34.3-eks-1 [a b c d] [1 2 3 4]"; text != wanted {
		t.Fatalf("the template gives %q, not %q", text, wanted)
	}
}
