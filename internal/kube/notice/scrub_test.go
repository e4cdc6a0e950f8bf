package notice

import (
	"context"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestThePasswordOfAURLIsHidden(t *testing.T) {
	// Each PW stands for the password.
	for text, password := range map[string]string{
		"postgres://app:PW@db:5432/shop":                 "telltale",
		"redis://:PW@cache":                              "12345",
		"smtp://me@example.com:PW@mail/a@b":              "tell@tale",
		"amqp://app:PW@queue":                            "tell/ta+le=",
		"http://a:80,https://b:PW@c,https://d:PW@e f@":   "tell:tale",
		"jdbc:mysql://db/x?user=a&password=PW&ssl=1":     "telltale",
		"jdbc:sqlserver://db;Password=PW;user=a":         "telltale",
		`{"url":"postgres:\/\/app:PW@db"}`:               "telltale",
		"--password=shown https://host/?password_file=a": "",
		"oci://registry:5000/image@sha256:abc":           "",
		"ssh://git@host:22/repo":                         "",
		"http://[::1]:80/a@b http://host/a:b@c":          "",
	} {
		got := (&Board{}).Scrub(strings.ReplaceAll(text, "PW", password))
		if want := strings.ReplaceAll(text, "PW", Hidden); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMaskingLeavesNamesReadable(t *testing.T) {
	ctx, board := Open(t.Context())
	hideSecret(ctx, object.Object{
		"apiVersion": "v1", "kind": "Secret",
		"metadata":   map[string]any{"name": "postgres-login", "namespace": "production"},
		"stringData": map[string]any{"user": "postgres", "stage": "production", "password": "password", "tls": "true", "a": "sensitive"},
	})
	for text, want := range map[string]string{
		`Secret production/postgres-login: got "postgres"`: `Secret production/postgres-login: got "` + Hidden + `"`,
		`secrets "postgres-login" is forbidden`:            `secrets "postgres-login" is forbidden`,
		"data.password: password":                          "data.password: " + Hidden,
		`force_conflicts = true, not "true"`:               "force_conflicts = true, not " + Hidden,
		Hidden:                                             Hidden,
	} {
		if got := board.Scrub(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// YAML reads an unquoted {text} as a mapping with that key.
func TestASecretsValueInBracesIsHidden(t *testing.T) {
	ctx, board := Open(t.Context())
	hideSecret(ctx, object.Object{"apiVersion": "v1", "kind": "Secret", "stringData": map[string]any{"key": map[string]any{"telltale": nil}}})
	got := board.Scrub(`.stringData.key: expected string, got map[telltale:<nil>]`)
	if strings.Contains(got, "telltale") || !strings.Contains(got, ".stringData.key") {
		t.Errorf("got %q", got)
	}
}

func hideSecret(ctx context.Context, secret object.Object) {
	HideIn(ctx, secret, secret.SecretValues())
}
