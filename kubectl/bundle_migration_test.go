package kubectl_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	migrates     = "migrate_stored_versions = true"
	theParts     = "apiextensions.k8s.io/v1 CustomResourceDefinition parts.@ns.example.com"
	sizeProperty = "size: {type: integer}"
)

func parts(versions ...string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "parts.@ns.example.com"},
  spec: {group: "@ns.example.com", scope: Namespaced, names: {kind: Part, plural: parts}, versions: [` + strings.Join(versions, ", ") + `]}}`
}

func partVersion(name string, storage bool, properties string) string {
	return fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {%s}}}}`, name, storage, properties)
}

func part(version, name, fields string) string {
	return `{apiVersion: "@ns.example.com/` + version + `", kind: Part, metadata: {name: ` + name + `, namespace: "@ns"}, ` + fields + `}`
}

// storedAs checks what etcd holds.
func storedAs(w *workspace, wanted string) {
	w.T.Helper()
	counts := kubetest.Must(w.Cluster.StoredVersions(w.T.Context(), w.Expand("@ns.example.com"), "parts"))(w.T)
	same(w, "the stored objects", fmt.Sprint(counts), wanted)
}

// ownership returns who owns which fields of an object.
func ownership(w *workspace, name string) string {
	var all []any
	for _, entry := range w.Require(name).Maps("metadata", "managedFields") {
		all = append(all, entry["manager"], entry["operation"], entry["fieldsV1"])
	}
	return string(object.JSON(all))
}

func TestACRDDropsAVersionThatWasOnceStored(t *testing.T) {
	w := providertest.New(t)
	w.Provider = `provider "kubectl" { dry_run = true }`
	w.Config(bundle(parts(partVersion("v1", true, sizeProperty)))).Apply()
	w.Put(part("v1", "x", "size: 1"))
	w.Config(bundle(parts(partVersion("v1", false, sizeProperty), partVersion("v2", true, sizeProperty)), migrates)).Apply().Lacks("migrated")
	storedAs(w, "map[v1:1]")

	last := parts(partVersion("v2", true, sizeProperty))
	refused := w.Config(bundle(last)).Fails()
	same(w, "whether the warning and the error name the argument",
		strings.Contains(refused.Warnings, migrates) && strings.Contains(refused.Errors, migrates), true)

	w.Config(bundle(last, migrates)).Converges().Has("Its objects are migrated first, if status.storedVersions lists v1.").Lacks("still stored", "dry run")
	storedAs(w, "map[v2:1]")
	w.Holds(theParts, "status.storedVersions", `["v2"]`)
}

func TestACRDReplacesItsOnlyVersionInOneApply(t *testing.T) {
	const thePart = "@ns.example.com/v2 Part x"
	for name, adopts := range map[string]bool{"update": false, "adoption": true} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			first := parts(partVersion("v1", true, sizeProperty))
			if adopts {
				w.Put(first)
			} else {
				w.Config(bundle(first)).Apply()
			}
			w.Put(part("v1", "x", "size: 1"))
			owners := ownership(w, "@ns.example.com/v1 Part x")
			last := parts(partVersion("v2", true, sizeProperty+", colour: {type: string, default: red}"))
			w.Config(bundle(last, migrates, providertest.Bundle.Force)).Converges().Has("Its objects are migrated first")
			storedAs(w, "map[v2:1]")
			w.Holds(theParts, "status.storedVersions", `["v2"]`, "spec.versions[1]", "null")
			w.Holds(thePart, "size", "1")
			same(w, "the ownership", ownership(w, thePart), owners)

			// Its owner can still apply it, and is still known as that.
			w.Put(part("v2", "x", "colour: blue"))
			w.Holds(thePart, "size", "null", "colour", "blue")
		})
	}
}

func TestAMigrationThatWouldLoseAFieldFailsThePlan(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(parts(partVersion("v1", true, sizeProperty+", weight: {type: integer}")))).Apply()
	w.Put(documents(part("v1", "light", "size: 1"), part("v1", "heavy", "weight: 987654")))
	w.Requests()
	w.Config(bundle(parts(partVersion("v2", true, sizeProperty)), migrates)).TryPlan().Failed().
		Has("The stored objects cannot be migrated", "Part @ns/heavy would lose weight").Lacks("987654")
	w.WroteNothing()

	// The apply looks again.
	w.Put(part("v1", "heavy", "size: 2"))
	w.RunSaved(func() { w.Put(part("v1", "late", "weight: 1")) }).Failed().Has("Part @ns/late would lose weight")
	w.Holds(theParts, "spec.versions[0].name", "v1")
}

func TestAPlanThatMayNotListTheObjectsLeavesTheCheckToTheApply(t *testing.T) {
	w := providertest.New(t)
	proxy := w.Proxy()
	w.Config(bundle(parts(partVersion("v1", true, sizeProperty)))).Apply()
	proxy.Inject(func(r *http.Request) testcluster.Fault {
		if strings.HasSuffix(r.URL.Path, "/parts") {
			return testcluster.Refuse(http.StatusForbidden, "")
		}
		return nil
	})
	w.Config(bundle(parts(partVersion("v2", true, sizeProperty)), migrates)).Plan().Has("Its objects are migrated first")
	w.Fails().Has("listing its objects")
	w.Holds(theParts, "spec.versions[0].name", "v1")
}

func TestAFailedMigrationOfABundlesOwnObjectsIsFinishedByTheNextApply(t *testing.T) {
	w := providertest.New(t)
	proxy := w.Proxy()
	config := func(version string) *workspace {
		return w.Config(bundle(documents(parts(partVersion(version, true, sizeProperty)), part(version, "x", "size: 1")), migrates))
	}
	config("v1").Apply()
	uid := w.UID("@ns.example.com/v1 Part x")
	proxy.Inject(func(r *http.Request) testcluster.Fault {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/parts/x") {
			return testcluster.Refuse(http.StatusForbidden, "")
		}
		return nil
	})
	config("v2").Fails().Has("Part @ns/x: storing it as v2")
	w.Holds(theParts, "status.storedVersions", `["v1","v2"]`)
	proxy.Inject(nil)
	w.Converges().Has("Its objects are migrated first")
	storedAs(w, "map[v2:1]")
	keepsUID(w, "@ns.example.com/v2 Part x", uid)
}

func TestAKilledMigrationIsFinishedByTheNextApply(t *testing.T) {
	t.Parallel()
	for step, path := range map[string]string{"intermediate": "/parts.", "an object": "/parts/a", "trim": "/status"} {
		t.Run(step, func(t *testing.T) {
			w := providertest.New(t)
			proxy := w.Proxy()
			w.Config(bundle(parts(partVersion("v1", true, sizeProperty)))).Apply()
			w.Put(documents(part("v1", "a", "size: 1"), part("v1", "b", "size: 2")))
			var killed atomic.Bool
			w.Config(bundle(parts(partVersion("v2", true, sizeProperty)), migrates)).RunKilled(proxy, providertest.Kill{Lands: true, At: func(r *http.Request) bool {
				isFatal := r.Method == http.MethodPatch && strings.Contains(r.URL.Path, path) && !r.URL.Query().Has("dryRun")
				return isFatal && killed.CompareAndSwap(false, true)
			}})
			same(w, "whether the apply was killed", killed.Load(), true)
			w.Converges()
			storedAs(w, "map[v2:2]")
			w.Holds(theParts, "status.storedVersions", `["v2"]`, "spec.versions[1]", "null")
		})
	}
}

// renamingWebhook starts a conversion webhook by which size in v1 is count in v2. It returns spec.conversion.
func renamingWebhook(t *testing.T) string {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // What is cut short gets an empty answer.
		review, _ := object.FromJSON(body)
		wanted := review.String("request", "desiredAPIVersion")
		from, to := "count", "size"
		if strings.HasSuffix(wanted, "/v2") {
			from, to = to, from
		}
		converted := review.Maps("request", "objects")
		for _, each := range converted {
			each["apiVersion"] = wanted
			if value, present := each[from]; present {
				each[to] = value
				delete(each, from)
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview",
  "response": {"uid": %q, "result": {"status": "Success"}, "convertedObjects": %s}}`, review.String("request", "uid"), object.JSON(converted))
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return fmt.Sprintf(`conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %q}}}`,
		server.URL, base64.StdEncoding.EncodeToString(authority))
}

func TestAMigrationUsesTheWebhookThatTheEditDrops(t *testing.T) {
	const countProperty = "count: {type: integer}"
	w := providertest.New(t)
	first := parts(partVersion("v1", true, sizeProperty), partVersion("v2", false, countProperty))
	w.Config(bundle(strings.Replace(first, "scope:", renamingWebhook(t)+", scope:", 1))).Apply()
	w.Put(part("v1", "x", "size: 7"))
	w.Config(bundle(parts(partVersion("v2", true, countProperty)), migrates)).Converges()
	storedAs(w, "map[v2:1]")
	w.Holds(theParts, "spec.conversion.strategy", "None")
	w.Holds("@ns.example.com/v2 Part x", "count", "7", "metadata.managedFields[0].manager", "someone")
}
