package kubectl_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing/blob"
)

const (
	theChart  = "kubectl_chart.shop"
	theSecret = "v1 Secret login"
)

// files are those of a chart, by their paths. A Chart.yaml is added if there is none.
type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// writeChart leaves a folder with these files and no others.
func writeChart(w *workspace, folder string, all files) {
	w.T.Helper()
	w.Check(os.RemoveAll(folder))
	for name, text := range (files{"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}"}).with(all) {
		path := filepath.Join(folder, name)
		w.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		w.Check(os.WriteFile(path, []byte(w.Expand(text)), 0o600))
	}
}

// shop is a workspace with a chart in a folder.
type shop struct {
	*workspace
	folder string
}

func newShop(t *testing.T, all files) shop {
	t.Helper()
	s := shopIn(providertest.New(t), all)
	s.configure()
	return s
}

func shopIn(w *workspace, all files) shop {
	w.T.Helper()
	s := shop{workspace: w, folder: filepath.Join(w.T.TempDir(), "chart")}
	s.write(all)
	return s
}

func (s shop) write(all files) { writeChart(s.workspace, s.folder, all) }

func (s shop) resource(name string, arguments ...string) string {
	return fmt.Sprintf("resource \"kubectl_chart\" %[1]q {\nname = %[1]q\nnamespace = \"@ns\"\nchart = %q\n%s\n}\n", name, s.folder, strings.Join(arguments, "\n"))
}

func (s shop) configure(arguments ...string) shop {
	s.T.Helper()
	s.Config(s.resource("shop", arguments...))
	return s
}

// helm runs the real Helm beside the chart, and must succeed.
func (s shop) helm(arguments ...string) string {
	s.T.Helper()
	output, succeeded := helmIn(s.workspace, filepath.Dir(s.folder), s.Cluster.Address, arguments...)
	if !succeeded {
		s.T.Fatalf("helm %v:\n%s", arguments, output)
	}
	return output
}

// secret returns the decoded value of a key of theSecret.
func (s shop) secret(key string) string {
	s.T.Helper()
	value := string(kubetest.Must(base64.StdEncoding.DecodeString(s.Require(theSecret).String("data", key)))(s.T))
	if value == "" {
		s.T.Fatalf("the Secret has no %s", key)
	}
	return value
}

// secrets returns all of its data.
func (s shop) secrets() string {
	s.T.Helper()
	return object.Text(s.Require(theSecret)["data"])
}

// stored returns all that state has of the chart, with its objects unpacked.
func (s shop) stored() string {
	s.T.Helper()
	var rendered struct {
		Digest object.Digest
		Body   *blob.Blob
	}
	_ = json.Unmarshal([]byte(s.Attribute(theChart, "rendered")), &rendered) // It is null after an import.
	var body []byte
	if rendered.Body != nil {
		body = kubetest.Must(rendered.Body.Unpack(rendered.Digest))(s.T)
	}
	return s.State(theChart) + string(s.Private(theChart)) + string(body)
}

func set(argument, name, value string) string {
	return fmt.Sprintf("%s = [{name = %q, value = %q}]", argument, name, value)
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// template returns an object of the core group with some lines below its name.
func template(kind, name string, lines ...string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n" + strings.Join(lines, "\n") + "\n"
}

func configTemplate(name string, entries ...string) string {
	return template("ConfigMap", name, "data:\n  "+strings.Join(entries, "\n  "))
}

func secretTemplate(entries ...string) string {
	return template("Secret", "login", "stringData:\n  "+strings.Join(entries, "\n  "))
}

func hookTemplate(name, events string, entries ...string) string {
	return template("ConfigMap", name, "  annotations: {helm.sh/hook: \""+events+"\"}", "data:\n  "+strings.Join(entries, "\n  "))
}

// database generates values in each of the ways in which charts do, and has a setting beside them.
var database = files{
	"values.yaml": "{host: db, mode: fast}",
	"templates/login.yaml": `{{- $password := printf "%s%s" (randAlpha 1) (randAlphaNum 15) }}
{{- $authority := genCA "shop" 365 }}
{{- $certificate := genSignedCert .Values.host nil (list .Values.host) 365 $authority }}
` + secretTemplate(
		"password: {{ $password }}",
		`hash: {{ htpasswd "admin" $password | quote }}`,
		"token: {{ uuidv4 | b64enc }}",
		"ca.crt: {{ $authority.Cert | quote }}",
		"tls.crt: {{ $certificate.Cert | quote }}",
		"tls.key: {{ $certificate.Key | quote }}",
		"settings: |\n    mode = {{ .Values.mode }}\n    url = postgres://admin:{{ randAlphaNum 20 | lower }}@db",
	),
	"templates/app.yaml": template("ConfigMap", "app",
		"  annotations:",
		`    checksum/login: {{ include (print $.Template.BasePath "/login.yaml") . | sha256sum }}`,
		"data: {mode: {{ .Values.mode }}, host: {{ .Values.host }} }"),
}
