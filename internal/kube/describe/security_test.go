package describe

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
)

func TestAChangeOfRBACOrPodSecurityComesFirstAndWhole(t *testing.T) {
	const (
		pod  = "apiVersion: v1, kind: Pod"
		role = "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole"
	)
	long := strings.Repeat("x", 3*MaxValue)
	for name, test := range map[string]struct {
		kind, old, current string
		// want ends the first line. It is empty for an ordinary change.
		want string
	}{
		"a long rule":        {role, "rules: []", "rules: [{resources: [" + long + "], verbs: ['*']}]", `"verbs":["*"]}`},
		"an aggregation":     {role, "", "labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}", `-> "true"`},
		"a role's label":     {role, "", "labels: {version: b}", ""},
		"an account":         {pod, "spec: {serviceAccountName: a}", "spec: {serviceAccountName: b}", `"a" -> "b"`},
		"a host namespace":   {pod, "spec: {}", "spec: {hostPID: true}", "-> true"},
		"a lifted limit":     {pod, "spec: {securityContext: {runAsNonRoot: true}}", "spec: {securityContext: {}}", "true -> (absent)"},
		"a volume":           {pod, "spec: {volumes: []}", "spec: {volumes: [{name: a, hostPath: {path: /}}]}", `"name":"a"}`},
		"within a container": {pod, "spec: {containers: []}", "spec: {containers: [{image: " + long + ", securityContext: {privileged: true}}]}", `{"privileged":true}}`},
		"an image":           {pod, "spec: {containers: [{image: a}]}", "spec: {containers: [{image: b}]}", ""},
		"a namespace":        {"apiVersion: v1, kind: Namespace", "", "labels: {pod-security.kubernetes.io/enforce: privileged}", `-> "privileged"`},
		"a custom resource":  {"apiVersion: a.b/v1, kind: Widget", "spec: {}", "spec: {hostNetwork: true}", "-> true"},
		"a key of data":      {"apiVersion: v1, kind: ConfigMap", "data: {privileged: a}", "data: {privileged: b}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			// More annotations change than are listed, and they sort before all else.
			body := func(part, value string) string {
				annotations := "annotations: {" + numbered(MaxLines+5, "a%d: "+value+", ") + "}"
				if part == "" || strings.HasPrefix(part, "labels") {
					return "{" + test.kind + ", metadata: {" + annotations + ", " + part + "}}"
				}
				return "{" + test.kind + ", metadata: {" + annotations + "}, " + part + "}"
			}
			old, current := editedBody(t, body(test.old, "one")), editedBody(t, body(test.current, "two"))
			changes := fields.Mask{}.Show(Edits(old, current), old, current)
			edits := Tell(changes)
			if edits[0].Security != (test.want != "") || !strings.HasSuffix(edits[0].Text, test.want) {
				t.Fatalf("the first edit is %+v", edits[0])
			}
			if test.want == "" {
				return
			}
			first := changes[slices.IndexFunc(changes, func(change fields.Change) bool { return change.Security })].Path
			pathsOnly := Paths(fields.Mask{PathsOnly: true}.Show(Edits(old, current), old, current))
			tree := Tree(changes, func(change fields.Change) string { return change.Path.Dotted() })
			if edits[len(edits)-1].Text != "and 5 more paths" || pathsOnly[0] != first.String() || !strings.Contains(tree, first.Dotted()) {
				t.Errorf("got %+v\n%q\n%s", edits, pathsOnly, tree)
			}
		})
	}
}

func TestEveryRuleOfARoleIsListed(t *testing.T) {
	role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [" + numbered(100, "{resources: [r%d], verbs: [get]}, ") + "]}"
	old, current := editedBody(t, role), editedBody(t, strings.ReplaceAll(role, "get", "delete"))
	if got := Lines(fields.Mask{}.Show(Edits(old, current), old, current)); len(got) != 100 {
		t.Errorf("got %q", got)
	}
}

func TestANewObjectNamesOnlyWhatReachesTheNode(t *testing.T) {
	pod := editedBody(t, `{apiVersion: v1, kind: Pod, spec: {hostNetwork: false, hostPID: true, serviceAccountName: a,
		containers: [{securityContext: {privileged: true, runAsUser: 1, capabilities: {add: [SYS_ADMIN], drop: [ALL]}}}]}}`)
	want := []string{
		`spec.containers[0].securityContext.capabilities.add: (absent) -> ["SYS_ADMIN"]`,
		"spec.containers[0].securityContext.privileged: (absent) -> true",
		"spec.hostPID: (absent) -> true",
	}
	if got := Lines(fields.Mask{}.Show(fields.Privileges(pod), nil, pod)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
