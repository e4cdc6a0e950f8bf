package bundle

import (
	"fmt"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

func TestWhatAWorkloadReads(t *testing.T) {
	const both, none = "[ConfigMap shop/a Secret shop/b]", "[]"
	for pod, wanted := range map[string]string{
		`containers: [{envFrom: [{configMapRef: {name: a}}, {secretRef: {name: b}}]}]`:                                       both,
		`containers: [{}, {env: [{valueFrom: {configMapKeyRef: {name: a}}}, {valueFrom: {secretKeyRef: {name: b}}}]}]`:       both,
		`initContainers: [{envFrom: [{configMapRef: {name: a}}], env: [{valueFrom: {secretKeyRef: {name: b}}}]}]`:            both,
		`volumes: [{configMap: {name: a}}, {secret: {secretName: b}}, {configMap: {name: a}}]`:                               both,
		`volumes: [{projected: {sources: [{configMap: {name: a}}, {secret: {name: b}}, {serviceAccountToken: {path: c}}]}}]`: both,
		`imagePullSecrets: [{name: b}], containers: [{env: [{name: a, value: a}]}], volumes: [{name: a, emptyDir: {}}]`:      none,
		`containers: misspelt, volumes: [a, {secret: b}]`:                                                                    none,
	} {
		parsed, err := yaml.Document{Text: `{apiVersion: apps/v1, kind: Deployment, metadata: {name: x, namespace: shop}, spec: {template: {spec: {` + pod + `}}}}`}.Parse()
		if err != nil {
			t.Fatal(err)
		}
		if found := fmt.Sprint(configurationOf(parsed.Object)); found != wanted {
			t.Errorf("%s reads %s, not %s", pod, found, wanted)
		}
	}
}

func TestAPodDoesNotNeedWhatIsOptional(t *testing.T) {
	pod := documentsOf(t, `{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {serviceAccountName: app,
  volumes: [{secret: {secretName: key}}, {configMap: {name: extra, optional: true}}]}}`)["Pod/shop/a"]
	if got := fmt.Sprint(neededBy(pod.Decode())); got != "[Secret shop/key ServiceAccount shop/app]" {
		t.Errorf("it needs %s", got)
	}
}
