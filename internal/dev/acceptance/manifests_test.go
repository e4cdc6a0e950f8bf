package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// These tests hold for both kubectl_manifest and kubernetes_manifest.

func TestACustomResourceWorksOverAThinLink(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Put(widgets(44_000))
		relay := w.Relay(testcluster.Link{RoundTrip: 50 * time.Millisecond, BitsPerSecond: 250_000})
		w.Config(f.of("x", widget("{size: 1}"))).Apply()
		w.Requests()
		w.Asked().Lacks("/openapi", "list ")
		before := relay.Bytes.Load()
		w.Settles()
		w.Asked().Lacks("/openapi", "customresourcedefinitions")
		atMost(w, "bytes of a plan", relay.Bytes.Load()-before, 12_000)
	})
}

func TestAnAddOnWhoseBackendIsDownAppliesAndBlocksNothing(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.File("addon.yaml", strings.Join([]string{
			`{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: "@ns"}}`,
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "@ns"}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`,
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "@ns"}, subjects: [{kind: ServiceAccount, name: a, namespace: "@ns"}],
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "@ns"}}`,
			`{apiVersion: v1, kind: Service, metadata: {name: a, namespace: "@ns"}, spec: {ports: [{port: 443, targetPort: https}]}}`,
			deployment("a", 1, "{name: app, image: missing}", ""),
			`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: "v1.down.@ns.example.com"}, spec: {group: "down.@ns.example.com", version: v1,
  service: {name: a, namespace: "@ns"}, insecureSkipTLSVerify: true, groupPriorityMinimum: 100, versionPriority: 100}}`,
		}, "\n---\n"))
		addon := f.from("addon", "each.value", `for_each = { for text in split("---", file("addon.yaml")) : yamldecode(text).kind => text }`,
			map[family]string{kubectl: "wait_for_rollout = false"}[f])
		w.Config(addon).Converges()

		w.File("crd.yaml", widgets(0))
		w.Config(addon, f.from("crd", crdFile), f.of("x", widget("{size: 1}"), "depends_on = ["+f.at("crd")+"]"),
			f.of("role", `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: x, namespace: "@ns-new"}}`),
			f.of("namespace", `{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-new"}}`)).Converges()
		w.Holds(theWidget, "spec.size", "1")
		// A namespace cannot finish terminating while any aggregated API is down.
		w.Do("state", "rm", f.at("namespace"))
		w.Destroy()
		w.Gone("apiregistration.k8s.io/v1 APIService v1.down.@ns.example.com", theWidget)
	})
}

func TestTwentyDistantCustomResourcesPlanCheaply(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Put(widgets(44_000))
		w.Config(f.of("x", `apiVersion: "@ns.example.com/v1"
kind: Widget
metadata: {name: "x${count.index}", namespace: "@ns", finalizers: ${count.index % 2 == 0 ? "[example.com/hold]" : "null"}}
spec: {size: ${count.index}, color: null}`, "count = 20", f.forced())).Apply()
		relay := w.Relay(testcluster.Link{RoundTrip: 100 * time.Millisecond})
		w.Settles()
		atMost(w, "bytes", relay.Bytes.Load(), 100_000)
		atMost(w, "requests", len(w.Last), 8)
	})
}

func TestWhatTheServerRewritesIsNotDrift(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		config := func(cpu string) *acctest.Test {
			return w.Config(f.of("x", deployment("x", 0, `{name: app, image: app, ports: [], env: [{name: A, value: ""}],
        resources: {requests: {cpu: "`+cpu+`", memory: 1024Mi}}}`, "hostNetwork: false"), f.waits()))
		}
		config("0.5").Converges()
		w.Edit(theDeployment, `{"metadata":{"labels":{"foreign":"yes"}}}`)
		w.Settles()
		config("0.75").Converges()
		w.Holds(theDeployment, "spec.template.spec.containers[0].resources.requests", `{"cpu":"750m","memory":"1Gi"}`)
	})
}

func TestDriftIsNamedAndRepairedBesideAForeignKey(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Config(f.of("x", configMap("x", "{edited: one, other: two}"), f.forced())).Converges()
		w.Edit(theConfigMap, `{"data":{"edited":"by hand","foreign":"kept"}}`)
		w.Converges().Has("data.edited:").Lacks("data.other", "data.foreign")
		w.Holds(theConfigMap, "data", `{"edited":"one","foreign":"kept","other":"two"}`)
	})
}

func TestAUserOfOneNamespaceNeedsNoMore(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Put(widgets(0))
		grant(w, `["", "@ns.example.com"]`, "[get, create, patch, delete]")
		w.Config(f.of("map", configMap("x${count.index}", "{a: b}"), "count = 8", f.forced()), f.of("x", widget("{size: 1}"))).Converges()
		w.Edit("v1 ConfigMap x7", `{"data":{"a":"by hand"}}`)
		w.Apply().Does(actions{f.at("map[7]"): "updated"})
		w.Destroy()
		w.Gone(theWidget)
	})
}

// grant makes the provider a new user, who has these rights in the test's namespace and no others.
func grant(w *acctest.Test, groups, verbs string) {
	if !strings.HasPrefix(w.User.Name, "user") {
		w.As(w.Cluster.NewUser())
	}
	w.Put(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: user, namespace: "@ns"}, rules: [{apiGroups: %s, resources: ["*"], verbs: %s}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: user, namespace: "@ns"},
  subjects: [{kind: User, name: %s}], roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: user}}`, groups, verbs, w.User.Name))
}

func TestAGeneratedCRDAppliesAsItIs(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.File("crd.yaml", strings.Replace(widgets(0), "metadata:\n", "metadata:\n  creationTimestamp: null\n", 1)+
			"status:\n  acceptedNames: {kind: \"\", plural: \"\"}\n  conditions: []\n  storedVersions: []\n")
		w.Config(f.from("crd", crdFile)).Converges().Lacks("status is not applied")
		w.Holds(theCRD, "status.acceptedNames.kind", "Widget")
	})
}

func TestANewAPIVersionIsAnUpdate(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Put(widgets(0) + "  - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}\n")
		w.Config(f.of("x", strings.Replace(widget("{size: 1}"), "/v1", "/v1beta1", 1))).Apply()
		uid := w.UID(theWidget)
		w.Config(f.of("x", widget("{size: 2}"))).Converges().Does(actions{f.at("x"): "updated"})
		w.Holds(theWidget, "metadata.uid", uid, "spec.size", "2")
	})
}

func TestFreeFormContentChangesInPlace(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Put(widgets(0))
		w.Config(f.of("x", widget("{free: {a: 1, gone: [1], large: 9007199254740993}}"))).Apply()
		uid := w.UID(theWidget)
		w.Config(f.of("x", widget("{free: {a: {now: nested}, b: [1, two], large: 9007199254740995}}"))).Converges()
		w.Holds(theWidget, "metadata.uid", uid, "spec.free", `{"a":{"now":"nested"},"b":[1,"two"],"large":9007199254740995}`)
	})
}

func TestDestroySucceedsAfterTheCRDHasGone(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Put(widgets(0))
		w.Config(f.of("x", widget("{size: 1}"))).Apply()
		w.Delete(theCRD)
		w.Do("plan").Does(actions{f.at("x"): "created"})
		w.Do("destroy", "-refresh=false").Has("1 destroyed")
	})
}

func TestACRDAndItsResourceAreUpgradedTogether(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		config := func(spec string) *acctest.Test {
			return w.Config(f.from("crd", crdFile), f.of("x", widget(spec), "depends_on = ["+f.at("crd")+"]"))
		}
		w.File("crd.yaml", widgets(0))
		config("{size: 1}").Apply()
		w.File("crd.yaml", widgets(0)+"              shape:\n                type: string\n")
		if output := config("{size: 1, shape: round}").Converges(); f == manifest {
			output.Has("does not declare spec.shape")
		}
		w.Holds(theWidget, "spec.shape", "round")
	})
}

func TestAKindThatNeverComesIsNamedWithItsNearest(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Env["KUBEMUX_RETRY_TIMEOUT"] = "2s"
		w.Config(f.of("x", `{apiVersion: apps/v1, kind: Deploymnet, metadata: {name: x, namespace: "@ns"}}`)).Fails("apply").
			Has("does not serve the kind Deploymnet in apps/v1", "nearest served: Deployment in apps/v1", "depends_on")
	})
}

func TestAnObjectOverTheLimitsIsRefusedAtPlan(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.File("large.yaml", configMap("x", "{key: "+strings.Repeat("x", 3<<20)+"}"))
		w.Config(f.from("x", `file("large.yaml")`)).Fails("plan").Has("ConfigMap "+w.Namespace+"/x", "the API server takes at most 3 MiB")
		w.Config(f.of("x", widget(strings.Repeat("[", 300)+strings.Repeat("]", 300)))).Fails("plan").Has("nested more than 200 levels")
		same(w, "requests", len(w.Requests()), 0)
	})
}

func TestANameCannotAddressAnotherObject(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Config(f.of("x", configMap(`"../secrets/x"`, "{}"))).Fails("apply").Has("a name or namespace may not")
		w.Requests()
		same(w, "requests", w.Asked().Text, "get /api/v1/namespaces/kube-system\n")
		const odd = "rbac.authorization.k8s.io/v1 ClusterRole @ns:a?b#c"
		w.Config(f.of("x", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "@ns:a?b#c"}}`)).Converges()
		w.Holds(odd, "metadata.name", "@ns:a?b#c")
	})
}

func TestTextThatTerraformNormalisesSettles(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Config(f.of("x", configMap("x", `{composed: "e\u0301", script: "日本語 עברית 🙂"}`))).Apply()
		w.Edit(theConfigMap, `{"data":{"foreign":"e\u0301"}}`)
		w.Converges().Does(actions{})
		w.Holds(theConfigMap, "data.script", "日本語 עברית 🙂")
	})
}

func TestServerWarningsReachTheUser(t *testing.T) {
	inBoth(t, func(w *acctest.Test, f family) {
		w.Config(f.of("x", `{apiVersion: v1, kind: Endpoints, metadata: {name: x, namespace: "@ns"}}`)).Apply().
			Has("Warning: The API server warns", "deprecated")
	})
}
