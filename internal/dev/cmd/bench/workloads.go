package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/bigcrd"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// workload is one configuration on one kind of cluster.
type workload struct {
	name string
	link testcluster.Link
	// existing is what the cluster holds beforehand, as YAML.
	existing []string
	// files go into the folder in.
	files map[string]string
	// config is the Terraform configuration.
	config string
	// provider is the local name that the configuration uses.
	provider string
	// edit, if set, is a text that is changed in one file, to measure the plan's output.
	edit string
	// rival, if set, does the same job as kubemux.
	rival rival
	// rivalConfig is the configuration for a rival that has a resource of its own.
	rivalConfig string
	// remoteState keeps the state in a backend on loopback, and not in a file.
	remoteState bool
	// withoutFloor leaves out the run of Terraform alone.
	withoutFloor bool
	// metersCreate sends the create through the counting proxy too, to learn its memory.
	metersCreate bool
}

// rival is another program, by its name in the table.
type rival string

const (
	hashicorp      rival = "hashicorp"
	alekc          rival = "alekc"
	helm           rival = "helm"
	kubectlCommand rival = "kubectl"
)

const (
	kubectlEach = `resource "kubectl_manifest" "each" {
  for_each  = local.names
  yaml_body = file("in/${each.key}")
}`
	manifestEach = `resource "kubernetes_manifest" "each" {
  for_each = local.names
  manifest = yamldecode(file("in/${each.key}"))
}`
	bundleAll = `resource "kubectl_manifests" "all" {
  yaml_body = join("---\n", [for name in local.names : file("in/${name}")])
}`
	floorAll = `resource "terraform_data" "all" {
  input = sha256(join("---\n", [for name in local.names : file("in/${name}")]))
}`
	floorEach = `resource "terraform_data" "each" {
  for_each = local.names
  input    = sha256(%s)
}`
)

// floor gives Terraform the same inputs, and no provider.
func (w workload) floor() string {
	switch w.config {
	case manifestEach:
		return fmt.Sprintf(floorEach, `jsonencode(yamldecode(file("in/${each.key}")))`)
	case bundleAll:
		return floorAll
	}
	return fmt.Sprintf(floorEach, `file("in/${each.key}")`)
}

// small holds five kinds: the rest of the YAML, the typed resource and the rest of its arguments.
var small = []struct{ header, content, typed, arguments string }{
	{"v1\nkind: ConfigMap", "data: {key: value}", "config_map_v1", `data = { key = "value" }`},
	{"v1\nkind: Secret", "data: {key: dmFsdWU=}", "secret_v1", `data = { key = "value" }`},
	{"v1\nkind: ServiceAccount", "automountServiceAccountToken: false", "service_account_v1", "automount_service_account_token = false"},
	{
		"rbac.authorization.k8s.io/v1\nkind: Role", `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`, "role_v1",
		"rule {\napi_groups = [\"\"]\nresources = [\"pods\"]\nverbs = [\"get\"]\n}",
	},
	{
		"v1\nkind: Service", "spec: {ports: [{port: 80, protocol: TCP}]}", "service_v1", "spec {\nport { port = 80 }\n}",
	},
}

const namespaceCount = 10

// The two slow links.
var (
	far  = testcluster.Link{RoundTrip: 100 * time.Millisecond, BitsPerSecond: 10e6}
	near = testcluster.Link{RoundTrip: 50 * time.Millisecond}
)

func smallObjects(count int) map[string]string {
	files := map[string]string{}
	for i := range count {
		kind, n := small[i%len(small)], i/len(small)
		files[fmt.Sprintf("%04d.yaml", i)] = fmt.Sprintf("apiVersion: %s\nmetadata: {name: o%d, namespace: n%d}\n%s\n", kind.header, n, n%namespaceCount, kind.content)
	}
	return files
}

func typedObjects(count int) string {
	var config strings.Builder
	for i, kind := range small[:min(count, len(small))] {
		fmt.Fprintf(&config, "resource \"kubernetes_%s\" \"each\" {\ncount = %d\nmetadata {\nname = \"o${count.index}\"\nnamespace = \"n${count.index %% %d}\"\n}\n%s\n}\n",
			kind.typed, (count+len(small)-1-i)/len(small), namespaceCount, kind.arguments)
	}
	return config.String()
}

// generatedCRDs stands in for a real operator's: ten CRDs of 4.5 MB in all.
func generatedCRDs() map[string]string {
	files := map[string]string{}
	for i, kilobytes := range []int{830, 810, 720, 690, 620, 590, 75, 75, 70, 20} {
		files[fmt.Sprintf("%d.yaml", i)] = bigcrd.YAML("big.example.com", fmt.Sprintf("Big%dx", i), kilobytes*1000)
	}
	return files
}

// manyCRDs returns 40 MB of CRDs.
func manyCRDs() map[string]string {
	files := map[string]string{}
	for i := range 50 {
		files[fmt.Sprintf("%d.yaml", i)] = bigcrd.YAML(fmt.Sprintf("g%d.example.com", i), "Widget", 800_000)
	}
	return files
}

// longList returns one object that has a list of so many items.
func longList(items int) map[string]string {
	var role strings.Builder
	role.WriteString("apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: long, namespace: default}\n")
	role.WriteString("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}\nsubjects:\n")
	for i := range items {
		fmt.Fprintf(&role, "- {kind: User, name: user-%d}\n", i)
	}
	return map[string]string{"binding.yaml": role.String()}
}

// workloads lists what is measured, in the order of the table.
func workloads(crds map[string]string) []workload {
	var namespaces []string
	for i := range namespaceCount {
		namespaces = append(namespaces, fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: n%d}}", i))
	}
	crowded := append(slices.Collect(maps.Values(crds)), bigcrd.YAML("example.com", "Widget", 70_000))
	for i := len(crowded); i < 210; i++ {
		crowded = append(crowded, bigcrd.YAML(fmt.Sprintf("g%d.example.com", i%40), fmt.Sprintf("Kind%dx", i), 1))
	}
	custom := map[string]string{}
	for i := range 20 {
		custom[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w%d, namespace: default}, spec: {size: 1}}", i)
	}
	serverSide := strings.Replace(kubectlEach, "\n}", "\n  server_side_apply = true\n}", 1)
	sized := func(size int) map[string]string {
		return map[string]string{"crd.yaml": bigcrd.YAML("example.com", "Widget", size)}
	}
	const kubectl, kubernetes = "kubectl", "kubernetes"
	return []workload{
		{name: "crds/kubectl", files: crds, config: serverSide, provider: kubectl, rival: alekc, edit: "type: integer"},
		{name: "crds/manifest", files: crds, config: manifestEach, provider: kubernetes, rival: hashicorp, edit: "type: integer"},
		{name: "custom/manifest", link: far, existing: crowded, files: custom, config: manifestEach, provider: kubernetes, rival: hashicorp},
		{name: "custom/kubectl", link: far, existing: crowded, files: custom, config: kubectlEach, provider: kubectl, rival: alekc},
		{name: "1000/kubectl", link: near, existing: namespaces, files: smallObjects(1000), config: kubectlEach, provider: kubectl, rival: alekc},
		{name: "1000/remote", link: near, existing: namespaces, files: smallObjects(1000), config: kubectlEach, provider: kubectl, rival: alekc, remoteState: true},
		{name: "1000/bundle", link: near, existing: namespaces, files: smallObjects(1000), config: bundleAll, provider: kubectl, rival: kubectlCommand},
		{name: "10000/bundle", link: near, existing: namespaces, files: smallObjects(10_000), config: bundleAll, provider: kubectl, metersCreate: true},
		{name: "300/manifest", link: near, existing: namespaces, files: smallObjects(300), config: manifestEach, provider: kubernetes, rival: hashicorp},
		{name: "300/typed", link: near, existing: namespaces, files: smallObjects(300), config: typedObjects(300), provider: kubernetes, rival: hashicorp},
		{name: "one/kubectl", existing: namespaces, files: smallObjects(1), config: kubectlEach, provider: kubectl, rival: alekc},
		{name: "one/typed", existing: namespaces, files: smallObjects(1), config: typedObjects(1), provider: kubernetes, rival: hashicorp},
		{name: "one/manifest", existing: namespaces, files: smallObjects(1), config: manifestEach, provider: kubernetes, rival: hashicorp},
		{name: "growth/100-objects", link: near, existing: namespaces, files: smallObjects(100), config: kubectlEach, provider: kubectl, withoutFloor: true},
		{name: "growth/100kB", files: sized(100_000), config: manifestEach, provider: kubernetes, withoutFloor: true},
		{name: "growth/1MB", files: sized(1_000_000), config: manifestEach, provider: kubernetes, withoutFloor: true},
		{name: "growth/1000-items", files: longList(1000), config: serverSide, provider: kubectl, withoutFloor: true},
		{name: "growth/10000-items", files: longList(10_000), config: serverSide, provider: kubectl, withoutFloor: true},
		{name: "growth/40MB", files: manyCRDs(), config: bundleAll, provider: kubectl, metersCreate: true},
	}
}
