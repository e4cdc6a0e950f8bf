package acceptance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/legacy"
)

// These tests run the packaged hashicorp/kubernetes beside kubemux. The examples serve as the minimal configurations.

// betaTypes need a cluster that still serves their APIs.
var betaTypes = []string{"ingress", "cron_job", "pod_disruption_budget", "csi_driver", "certificate_signing_request", "horizontal_pod_autoscaler_v2beta2"}

// surroundings are the objects that the configurations expect to find.
const surroundings = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Node, metadata: {name: worker-1}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, namespace: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: shared, namespace: shop}, data: {theirs: kept}}
---
{apiVersion: v1, kind: Secret, metadata: {name: shared, namespace: shop}, stringData: {theirs: kept}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: proxy, namespace: shop}, spec: {replicas: 0, selector: {matchLabels: {app: proxy}},
  template: {metadata: {labels: {app: proxy}}, spec: {initContainers: [{name: init, image: a}], containers: [{name: proxy, image: a}]}}}}`

var patched = []string{"v1 Namespace shop", "v1 Node worker-1", "v1 ConfigMap shop/shared", "v1 Secret shop/shared", "apps/v1 Deployment shop/proxy"}

// onOwnCluster is for a test whose objects would disturb others.
func onOwnCluster(t *testing.T, options testcluster.Options) *acctest.Test {
	t.Parallel()
	cluster := acctest.Must(testcluster.Start(t.Context(), options))(t)
	t.Cleanup(cluster.Stop)
	w := acctest.On(t, cluster)
	w.UseCLI(toolchain.Terraform)
	return w
}

func inShop(t *testing.T, options testcluster.Options) *acctest.Test {
	w := onOwnCluster(t, options)
	w.Put(surroundings)
	w.Env["TF_VAR_password"] = "dummy"
	writeCertificateRequest(w)
	return w
}

func writeCertificateRequest(w *acctest.Test) {
	key := acctest.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(w.T)
	request := acctest.Must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: "client"}}, key))(w.T)
	w.File("client.csr", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request})))
}

// examples returns the examples of one sort, such as resources, whose type names pass a test.
func examples(w *acctest.Test, sort string, wanted func(name string) bool) string {
	var all strings.Builder
	for _, file := range acctest.Must(filepath.Glob(filepath.Join("..", "..", "..", "examples", sort, "*", "*.tf")))(w.T) {
		if wanted(strings.TrimPrefix(filepath.Base(filepath.Dir(file)), "kubernetes_")) {
			all.Write(acctest.Must(os.ReadFile(file))(w.T))
		}
	}
	return all.String()
}

func isBeta(name string) bool { return slices.Contains(betaTypes, name) }

func isCurrent(name string) bool {
	untyped := slices.Contains([]string{"manifest", "manifest_patch", "wait"}, name)
	return !untyped && !isBeta(name) && !slices.Contains(addedTypes, name) && !strings.HasPrefix(name, "kubectl") && !strings.HasPrefix(name, "resource")
}

// managed returns the object of each resource in state that has one.
func managed(w *acctest.Test) map[string]object.Ref {
	refs := map[string]object.Ref{}
	for _, resource := range w.State().Resources {
		if apiVersion, kind, whole := legacy.KindOf(resource.Type); whole && resource.Mode == "managed" {
			ref := object.Ref{APIVersion: apiVersion, Kind: kind, Name: object.Text(resource.Instances[0].Attributes["id"])}
			if namespace, name, found := strings.Cut(ref.Name, "/"); found {
				ref.Namespace, ref.Name = namespace, name
			}
			_, err := w.Cluster.Client.Resource(ref)
			if errors.Is(err, testcluster.ErrUnserved) && kind == "HorizontalPodAutoscaler" {
				// This is the newest version that the old cluster has.
				ref.APIVersion = "autoscaling/v2beta2"
			}
			refs[resource.Type+"."+resource.Name] = ref
		}
	}
	return refs
}

// generated matches what differs from one creation to the next.
var generated = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|127\.96\.\d+\.\d+|(kube-api-access|token)-\w{5}`)

// snapshot returns the content of every object that the configuration touches.
func snapshot(w *acctest.Test) object.Object {
	refs := slices.Collect(maps.Values(managed(w)))
	for _, name := range patched {
		refs = append(refs, w.Ref(name))
	}
	all := object.Object{}
	for _, ref := range refs {
		content := acctest.Must(w.Cluster.Client.Get(w.T.Context(), ref))(w.T).Content()
		if content == nil {
			w.T.Fatalf("%s does not exist", ref)
		}
		// Controllers write these in their own time.
		for _, path := range [][]string{{"data", "token"}, {"spec", "claimRef", "resourceVersion"}, {"metadata", "finalizers"}} {
			content.Remove(path...)
		}
		maps.DeleteFunc(content.Map("metadata", "annotations"), func(key string, _ any) bool {
			return strings.HasPrefix(key, "deployment.kubernetes.io") || strings.HasPrefix(key, "autoscaling.alpha.kubernetes.io/c")
		})
		all.Set(acctest.Must(object.FromJSON(generated.ReplaceAll(object.JSON(content.Content()), []byte("generated"))))(w.T), ref.String())
	}
	return all
}

func noDifference(w *acctest.Test, what string, incumbent, ours object.Object) {
	w.T.Helper()
	if changes := fields.Diff(incumbent, ours); len(changes) > 0 {
		w.T.Errorf("%s differ (incumbent -> kubemux):\n%s", what, strings.Join(describe.Lines(fields.Mask{}.Show(changes, incumbent, ours)), "\n"))
	}
}

// compare lets each provider create the configuration, and leaves that of kubemux in place.
func compare(w *acctest.Test, hashicorp toolchain.Program) {
	w.UseIncumbents(hashicorp)
	w.Apply()
	theirs := snapshot(w)
	w.UseKubemux()
	w.Settles()
	refs := managed(w)
	w.Destroy()
	for address, ref := range refs {
		if live := acctest.Must(w.Cluster.Client.Get(w.T.Context(), ref))(w.T); live != nil && !live.Terminating() && !strings.Contains(address, "default_service") {
			w.T.Errorf("%s outlived the destroy", ref)
		}
	}
	w.Holds("v1 ConfigMap shop/shared", "data", `{"theirs":"kept"}`, "metadata.labels", "null")
	w.Converges()
	noDifference(w, "the objects", theirs, snapshot(w))
}

// reimport imports every object into an empty state, which must change none of them.
func reimport(w *acctest.Test) acctest.Output {
	var blocks strings.Builder
	forget := []string{"state", "rm"}
	for address, ref := range managed(w) {
		fmt.Fprintf(&blocks, "import {\nto = %s\nid = %q\n}\n", address, strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/"))
		forget = append(forget, address)
	}
	w.Do(forget...)
	w.File("imports.tf", blocks.String())
	w.Requests()
	output := w.Apply().Has("0 added", "0 destroyed")
	w.WroteNothing()
	w.Settles()
	return output
}

// compareDataSources reads the data sources with each provider.
func compareDataSources(w *acctest.Test, config string) {
	reader := acctest.On(w.T, w.Cluster)
	reader.CLI = w.CLI
	reader.Config(config)
	read := func() object.Object {
		reader.Apply()
		all := object.Object{}
		for _, resource := range reader.State().Resources {
			all.Set(withoutEmpty(resource.Instances[0].Attributes), resource.Type+"."+resource.Name)
		}
		// This id is a hash of no stated meaning.
		all.Remove("kubernetes_nodes.example", "id")
		return all
	}
	reader.UseIncumbents(toolchain.Hashicorp3)
	theirs := read()
	reader.UseKubemux()
	ours := read()
	const added = "cluster_id"
	if version := ours.Map("kubernetes_server_version.example"); version != nil {
		same(w, added, version.String(added), w.UID("v1 Namespace kube-system"))
		delete(version, added)
	}
	noDifference(w, "the data sources", theirs, ours)
}

// withoutEmpty drops the empty values, which the added attributes have.
func withoutEmpty(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			text := object.Text(withoutEmpty(field))
			isAdded := slices.ContainsFunc(addedArguments, func(name string) bool { return strings.HasSuffix(name, "."+key) })
			unsetAddedFlag := field == false && isAdded
			if slices.Contains([]string{"", "null", "[]", "{}"}, text) || unsetAddedFlag || key == "resource_version" {
				delete(value, key)
			}
		}
	case []any:
		for _, item := range value {
			withoutEmpty(item)
		}
	}
	return value
}

func TestMinimalTypedResourcesMatchTheIncumbent(t *testing.T) {
	w := inShop(t, testcluster.Options{})
	w.Config(examples(w, "resources", isCurrent))
	compare(w, toolchain.Hashicorp3)
	w.Text(object.Text(w.State().Attributes("kubernetes_certificate_signing_request_v1.example")["certificate"])).Has("BEGIN CERTIFICATE")
	w.Text(object.Text(w.State().Attributes("kubernetes_token_request_v1.example")["token"])).Has("eyJ")
	compareDataSources(w, examples(w, "data-sources", isCurrent)+`data "kubernetes_service_v1" "absent" {
		metadata { name = "absent" }
	}`)
	// The cluster cannot tell that a value is sensitive.
	reimport(w).Has("1 changed", "kubernetes_secret_v1.example will be updated").Lacks("wait_until_bound = true -> false")

	w.UseIncumbents(toolchain.Hashicorp3)
	w.Do("plan").Lacks("must be replaced")
}

func TestRichTypedResourcesMatchTheIncumbent(t *testing.T) {
	w := inShop(t, testcluster.Options{})
	config := acctest.Must(object.FromJSON(acctest.Must(yaml.YAMLToJSON(acctest.Must(os.ReadFile("testdata/rich.yaml"))(t)))(t)))(t)
	delete(config, "shared")
	w.File("main.tf.json", string(acctest.Must(json.MarshalIndent(config, "", " "))(t)))
	compare(w, toolchain.Hashicorp3)
	names := regexp.MustCompile(`name( +)= "(\w+)"`)
	compareDataSources(w, names.ReplaceAllString(examples(w, "data-sources", isCurrent), `name = "rich"`))

	before := snapshot(w)
	w.Env["TF_VAR_round"] = "2"
	w.Converges().Has("0 added", "0 destroyed")
	after := snapshot(w)
	for name := range before {
		if before.Field(name, "metadata", "labels", "round") != nil && after.String(name, "metadata", "labels", "round") != "v2" {
			t.Errorf("the update did not reach %s", name)
		}
	}
	reimport(w)
}

func TestBetaTypesMatchTheIncumbentOnAnOldCluster(t *testing.T) {
	w := inShop(t, testcluster.Options{Old: true})
	resources := examples(w, "resources", func(name string) bool { return isBeta(name) || name == "service_account_v1" })
	w.Config(resources)
	compare(w, toolchain.Hashicorp2)
	compareDataSources(w, examples(w, "data-sources", func(name string) bool { return isBeta(name) || name == "service_account_v1" }))
	reimport(w).Has("0 changed")
	w.Check(os.Remove(filepath.Join(w.Dir, "imports.tf")))

	w.Config(strings.NewReplacer("service_port = 80", "service_port = 81", "0 3 1", "0 4 1", "max_replicas = 10", "max_replicas = 9").
		Replace(resources)).Converges().Has("3 changed")
	w.Config(resources, `moved {
		from = kubernetes_cron_job.example
		to   = kubernetes_cron_job_v1.example
	}`)
	w.File("main.tf", strings.Replace(w.Read("main.tf"), `"kubernetes_cron_job"`, `"kubernetes_cron_job_v1"`, 1))
	uid := w.UID("batch/v1 CronJob shop/archive")
	w.Converges()
	w.Holds("batch/v1 CronJob shop/archive", "metadata.uid", uid)
}

func TestABetaTypeSaysWhereToMove(t *testing.T) {
	w := acctest.New(t)
	w.Config(examples(w, "resources", func(name string) bool { return name == "ingress" || name == "cron_job" })).Fails("plan").
		Has("no longer serves extensions/v1beta1", "Change the type to kubernetes_ingress_v1", "Change the type to kubernetes_cron_job_v1")
}
