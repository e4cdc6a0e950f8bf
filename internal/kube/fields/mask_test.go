package fields_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestAMaskHidesWhatItCoversAndNothingElse(t *testing.T) {
	const lastApplied = "metadata: {annotations: {" + object.LastApplied + ": telltale, a: shown}}"
	for _, each := range []struct{ name, body, sensitive, public string }{
		{name: "a Secret's data", body: "kind: Secret, data: {a: telltale}, type: shown"},
		{name: "a Secret's stringData", body: "kind: Secret, stringData: {a: telltale}, type: shown", public: "stringData"},
		{name: "a Secret's data, indented too far", body: "kind: Secret, metadata: {name: shown, stringData: {a: telltale}}"},
		{name: "a Secret whose kind is misspelt", body: "kind: secret, stringData: {a: telltale}, type: shown"},
		{name: "a Secret whose group is misspelt", body: "apiVersion: core/v1, kind: Secret, data: {a: telltale}, type: shown"},
		{name: "a Secret's last applied copy", body: "kind: Secret, " + lastApplied},
		{name: "the last applied copy of any masked object", body: lastApplied + ", b: 1", sensitive: "c"},
		{name: "a field", body: "data: {a: telltale, ab: shown}", sensitive: "data.a"},
		{name: "a dotted key", body: "data: {a.b: telltale, a.c: shown}", sensitive: "data.a.b"},
		{name: "a list item", body: "args: [shown, telltale]", sensitive: "args[1]"},
		{name: "every list item", body: "env: [{name: shown, value: telltale}]", sensitive: "env[*].value"},
		{name: "any depth", body: "a: {b: [{pin: telltale, c: shown}]}", sensitive: "**.pin"},
		{name: "a key", body: "clientSecret: telltale, secretName: shown"},
		{name: "a key that is public", body: "apiKey: telltale, token: shown", public: "token"},
		{name: "a variable", body: "env: [{name: PGPASSWORD, value: telltale}, {name: TOKEN_PATH, value: shown}]"},
		{name: "a flag", body: "args: [--db-password=telltale, --password-file=shown]"},
		{name: "a flag and its value", body: "args: [--token, telltale, shown]"},
		{name: "a command", body: `args: ["run --api-key telltale shown"]`},
		{name: "a property", body: `opts: "-Ddb.password=telltale -Dx=shown"`},
		{name: "a line", body: `file: "user = shown\nsecret_access_key = a telltale"`},
		{name: "JSON", body: `file: '{"password": "telltale", "user": "shown"}'`},
		{name: "a YAML block", body: `file: "token: |\n  telltale\nuser: shown"`},
		{name: "a list of them", body: "tokens: [telltale], imagePullSecrets: [shown]"},
		{name: "a mapping of them", body: "passwords: {alice: telltale}, secret: {name: a, key: shown}"},
		{name: "a private key", body: `a: "-----BEGIN EC PRIVATE KEY-----\ntelltale\n-----END EC PRIVATE KEY-----\nshown"`},
		{name: "a flag that ends the command", body: "command: [app, --token], args: [telltale, shown]"},
		{name: "a line without a sign", body: `file: "port shown\nrequirepass telltale\npassword is shown"`},
		{name: "XML", body: `file: "<a><password>telltale</password><b>shown</b></a>"`},
		{name: "a variable in YAML", body: `file: "- name: DB_PASSWORD\n  value: telltale\n- name: A\n  value: shown"`},
		{name: "a header", body: `file: "Authorization: Bearer telltale\nAccept: shown"`},
		{name: "an id that is the secret", body: "VAULT_SECRET_ID: telltale, max_tokens: shown"},
		{name: "a Secret within an object", body: "kind: A, a: {kind: Secret, stringData: {a: telltale}, type: shown}"},
		{name: "a PGP key", body: `a: "-----BEGIN PGP PRIVATE KEY BLOCK-----\ntelltale\n-----END PGP PRIVATE KEY BLOCK-----\nshown"`},
		{name: "a URL", body: `a: "postgres://app:telltale@shown"`},
	} {
		t.Run(each.name, func(t *testing.T) {
			body := parse(t, each.body)
			mask := fields.Mask{Sensitive: object.NewPatterns(each.sensitive), Public: object.NewPatterns(each.public)}
			ctx, board := notice.Open(t.Context())
			mask.Hide(ctx, body)
			for output, text := range map[string]string{
				"the object": object.Text(mask.Redact(body)),
				"an add":     strings.Join(describe.Lines(mask.Show(fields.Diff(nil, body), nil, body)), "\n"),
				"a removal":  strings.Join(describe.Lines(mask.Show(fields.Diff(body, nil), body, nil)), "\n"),
				"a message":  board.Scrub(object.Text(body)),
			} {
				if strings.Contains(text, "telltale") || !strings.Contains(text, "shown") {
					t.Errorf("%s reads %s", output, text)
				}
			}
			once := mask.Redact(body)
			if twice := mask.Redact(once); !object.Equal(once, twice) || !strings.Contains(object.Text(body), "telltale") {
				t.Errorf("masking again gives %s, and the body is %s", object.JSON(twice), object.JSON(body))
			}
		})
	}
}

func TestWhatOnlyRefersToASecretIsShown(t *testing.T) {
	for _, body := range []string{
		"automountServiceAccountToken: false", `a: "use_token = true"`, "tokenExpirationSeconds: 600", "args: [--token-ttl=24h]",
		"image: external-secrets:v1", "secretKeyRef: {name: a, key: password}", "existingSecret: a", "secret: {secretName: a, defaultMode: 256}",
		`env: [{name: DB_PASSWORD, value: "$(OTHER)"}]`, "serviceAccountToken: {audience: a, path: token}", "args: [--use-token, --verbose]",
		"apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {password: {default: a}}",
	} {
		if spots := (fields.Mask{}).Find(parse(t, body)); len(spots) > 0 {
			t.Errorf("in %s, %s is masked", body, spots[0].Path)
		}
	}
}

func TestAChangeThatNoMaskHasSeenShowsNoValue(t *testing.T) {
	got := describe.Lines(fields.Diff(parse(t, "a: telltale, b: telltale"), parse(t, "b: other, c: telltale")))
	if !slices.Equal(got, []string{"a: removed", "b: changed", "c: added"}) {
		t.Errorf("got %q", got)
	}
}

func TestLinesAreCut(t *testing.T) {
	old, next := object.Object{}, object.Object{}
	for i := range describe.MaxLines + 3 {
		old[fmt.Sprintf("k%02d", i)] = "old"
	}
	old["a"], next["a"] = strings.Repeat("x", 500)+"1", strings.Repeat("x", 500)+"2"
	lines := describe.Lines(fields.Mask{}.Show(fields.Diff(old, next), old, next))
	if !strings.HasSuffix(lines[0], `xxx2" (471 more characters)`) || lines[describe.MaxLines] != "and 4 more paths" {
		t.Errorf("got %q", lines)
	}
}
