package lifecycle_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestAFirstApplyThatStillRunsKeepsItsClaims(t *testing.T) {
	slow := providertest.Deployment("x", "slow")
	t.Parallel()
	for name, others := range map[string][]string{
		"another stack":     {extraNamespace, plainMap("v")},
		"one just the same": {extraNamespace, plainMap("x"), slow},
	} {
		t.Run(name, func(t *testing.T) {
			first := providertest.New(t)
			first.Config(bundleOf("a", extraNamespace, plainMap("x"), slow))
			done := make(chan providertest.Result, 1)
			go func() { done <- first.Run() }()
			first.Await(theDeployment, func(live object.Object) bool { return live != nil })
			kept := keeps(first, theExtraNamespace, theConfigMap, theDeployment)

			second := providertest.In(first.Scope)
			second.Config(providertest.Bundle.Resource("b", providertest.Documents(others...), "wait_for_rollout = false")).Apply()
			second.Destroy()
			kept()

			first.Edit(theDeployment, `{"spec": {"replicas": 0}}`)
			(<-done).Succeeded()
			first.Destroy()
			first.Gone(theExtraNamespace, theConfigMap, theDeployment)
		})
	}
}

func TestAKilledFirstApplyIsInheritedAfterAnEdit(t *testing.T) {
	account := func(name string) string {
		return `{apiVersion: v1, kind: ServiceAccount, metadata: {name: ` + name + `, namespace: "@ns"}}`
	}
	written := []string{plainMap("v"), plainSecret("z"), plainMap("x")}
	for _, name := range strings.Fields("a b c d e f g h") {
		written = append(written, account(name))
	}
	t.Parallel()
	for name, rerun := range map[string][]string{
		"one more, in an earlier stage": append(slices.Clip(written), extraNamespace),
		"one more, in the first stage":  append(slices.Clip(written), account("z")),
		"one more, in a later stage":    append(slices.Clip(written), plainMap("w")),
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			w.Config(bundleOf("b", append(slices.Clip(written), refusedLate)...)).RunKilled(w.Proxy(), killedAfterWriting("refused")).Has("the provider was killed")
			w.Config(bundleOf("b", rerun...)).Converges()
			w.Destroy().Lacks("was not deleted")
			w.Gone(theExtraNamespace, "v1 ServiceAccount a", "v1 ServiceAccount h", "v1 ConfigMap v", "v1 Secret z", theConfigMap, "v1 ConfigMap w")
		})
	}
}

func TestAKilledFirstApplyOfAnotherBundleKeepsItsClaims(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundleOf("a", extraNamespace, plainMap("x"))).RunKilled(w.Proxy(), killedAfterWriting("x")).Failed()
	kept := keeps(w, theExtraNamespace)
	other := providertest.In(w.Scope)
	other.Config(bundleOf("b", extraNamespace, plainMap("v"))).Apply()
	other.Destroy()
	kept()
}

func TestAnExpiredJobDoesNotRunAgainAfterAKill(t *testing.T) {
	w := providertest.New(t)
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: once, namespace: "@ns"}, spec: {ttlSecondsAfterFinished: 3600,
  template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}`
	w.Config(bundleOf("b", job, plainMap("x"))).Converges()
	w.Delete("batch/v1 Job once")
	w.Config(bundleOf("b", job, configMap("x", "{key: two}")))
	w.RunKilled(w.Proxy(), killedAfterWriting("x")).Has("the provider was killed")
	w.Converges().Lacks("Job @ns/once")
	same(w, "whether the Job has run again", w.Get("batch/v1 Job once") != nil, false)
}

func TestARuleStillKeepsAnObjectAfterAKill(t *testing.T) {
	t.Parallel()
	for name, noRefresh := range map[string]bool{"with a refresh": false, "without": true} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			ruled := func(value string) string {
				body := providertest.Documents(plainSecret("z"), configMap("x", "{key: "+value+"}"))
				return providertest.Bundle.Resource("b", body, "rule {\nkind = \"Secret\"\napply_only = true\n}")
			}
			w.Config(ruled("one")).Apply()
			w.Config(ruled("two")).RunKilled(w.Proxy(), killedAfterWriting("x")).Failed()
			w.NoRefresh = noRefresh
			w.Config(bundleOf("b", plainMap("x"))).Apply()
			stays(w, "v1 Secret z")
		})
	}
}
