package kubectl_test

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// checkLogin checks that the values of the chart database fit each other and a host.
func (s shop) checkLogin(host string) {
	s.T.Helper()
	s.Check(bcrypt.CompareHashAndPassword([]byte(strings.TrimPrefix(s.secret("hash"), "admin:")), []byte(s.secret("password"))))
	pair := kubetest.Must(tls.X509KeyPair([]byte(s.secret("tls.crt")), []byte(s.secret("tls.key"))))(s.T)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(s.secret("ca.crt")))
	kubetest.Must(pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots}))(s.T)
}

func (s shop) checksum() string {
	return s.Require("v1 ConfigMap app").String("metadata", "annotations", "checksum/login")
}

func TestGeneratedValuesStayWhileTheSettingsBesideThemLand(t *testing.T) {
	s := newShop(t, database)
	s.Converges().Lacks(s.secret("password"))
	s.checkLogin("db")
	before, checksum := s.secrets(), s.checksum()
	password, settings, authority := s.secret("password"), s.secret("settings"), s.secret("ca.crt")

	s.configure(set("set", "unused", "1")).Converges().Has("Only the state changes")
	same(s.workspace, "the Secret", s.secrets(), before)

	s.configure(set("set", "mode", "safe")).Converges().Has(`data.mode: "fast" -> "safe"`)
	same(s.workspace, "the settings", s.secret("settings"), strings.Replace(settings, "fast", "safe", 1))
	same(s.workspace, "whether the checksum has followed", s.checksum() != checksum, true)

	s.configure(set("set", "host", "other")).Converges()
	s.checkLogin("other")
	same(s.workspace, "the password and the authority", s.secret("password")+s.secret("ca.crt"), password+authority)

	s.configure(`regenerate = "1"`).Converges().Lacks(password)
	s.checkLogin("db")
	same(s.workspace, "whether the password is new", s.secret("password") != password, true)
	before = s.secrets()
	s.configure().Converges()
	same(s.workspace, "the Secret without regenerate", s.secrets(), before)
}

func TestAPasswordStaysWhenANewChartMovesItsCall(t *testing.T) {
	const first, second = "first: {{ randAlphaNum 12 }}", "second: {{ randAlphaNum 12 }}"
	for _, storage := range []string{"auto", "hash"} {
		t.Run(storage, func(t *testing.T) {
			s := newShop(t, files{"templates/a.yaml": secretTemplate(first, second)})
			s.Provider = providertest.Storage(storage)
			s.configure().Apply()
			before := s.secret("first") + s.secret("second")
			for _, next := range []files{
				{"templates/a.yaml": secretTemplate("added: {{ randAlphaNum 12 }}", second, first)},
				{"templates/renamed.yaml": secretTemplate("added: {{ randAlphaNum 12 }}", "first: {{ randAscii 32 | quote }}", second)},
			} {
				s.write(next)
				s.Converges()
				same(s.workspace, "the passwords", s.secret("first")+s.secret("second"), before)
				same(s.workspace, "whether the added one is its own", strings.Contains(before, s.secret("added")), false)
			}
		})
	}
}

func TestPasswordsFollowTheirKeysIntoARenamedSecret(t *testing.T) {
	const first, second = "first: {{ randAlphaNum 12 }}", "second: {{ randAlphaNum 12 }}"
	s := newShop(t, files{"templates/a.yaml": strings.Replace(secretTemplate(first, second), "login", "old", 1)})
	s.Apply()
	before := object.Text(s.Require("v1 Secret old")["data"])
	s.write(files{"templates/b.yaml": secretTemplate(second, first)})
	s.Converges()
	same(s.workspace, "the passwords", s.secrets(), before)
}

func TestAFileOfSettingsMayGainAPassword(t *testing.T) {
	s := newShop(t, files{"templates/a.yaml": secretTemplate("file: |", "  old = {{ randAlphaNum 12 }}")})
	s.Apply()
	before := s.secret("file")
	s.write(files{"templates/a.yaml": secretTemplate("file: |", "  new = {{ randAlphaNum 12 }}", "  old = {{ randAlphaNum 12 }}")})
	s.Converges()
	same(s.workspace, "the second line", strings.SplitAfterN(s.secret("file"), "\n", 2)[1], before)
}

func TestAValueThatCannotBeFoundAgainStopsThePlan(t *testing.T) {
	const hashed, other = "key: {{ randAlphaNum 12 | sha256sum }}", "other: {{ randAlphaNum 12 | sha256sum }}"
	s := newShop(t, files{"templates/a.yaml": secretTemplate(other, hashed)})
	s.Converges()
	before := s.secret("key")
	for _, next := range []files{{"templates/renamed.yaml": secretTemplate(hashed)}, {"templates/a.yaml": secretTemplate(hashed)}} {
		s.write(next)
		s.TryPlan().Failed().Has("A generated value would be overwritten", "Secret @ns/login", "the key key", `ignore_fields = ["data.key"]`)
	}
	s.configure(`rule {`, `kind = "Secret"`, `ignore_fields = ["data.key"]`, `}`).Converges()
	s.configure(`rule {`, `kind = "Secret"`, `ignore_fields = ["data.key"]`, `}`, set("set", "unused", "1")).Converges()
	same(s.workspace, "the ignored key", s.secret("key"), before)
}

// keeper is a chart that keeps its password by itself, as long as it finds its Secret.
var keeper = files{
	"templates/x.yaml": configTemplate("x", "mode: '{{ .Values.mode }}'"),
	"templates/login.yaml": `{{ $found := lookup "v1" "Secret" .Release.Namespace "login" }}` + "\n" +
		secretTemplate("password: {{ if $found }}{{ $found.data.password | b64dec }}{{ else }}{{ randAlphaNum 12 }}{{ end }}"),
}

func TestAChartThatLooksUpItsPasswordKeepsItWithoutItsSecret(t *testing.T) {
	s := newShop(t, keeper)
	s.Converges()
	before := s.secrets()
	plan := s.configure(set("set", "mode", "a")).Converges()
	same(s.workspace, "whether the changes are known", plan.Planned(theChart, "planned_changes") != providertest.Unknown, true)
	s.Delete(theSecret)
	s.configure(set("set", "mode", "b")).Converges()
	same(s.workspace, "the Secret", s.secrets(), before)
	s.configure(`regenerate = "1"`).Converges()
	same(s.workspace, "whether regenerate has made another", s.secrets() != before, true)
}

func TestAChartThatLooksUpItsPasswordFollowsOneThatIsRotated(t *testing.T) {
	s := newShop(t, keeper)
	s.Apply()
	rotate := func(password string) {
		s.EditAs("kubectl-edit", theSecret, `{"stringData": {"password": "`+password+`"}}`)
	}
	rotate("first")
	s.Converges()
	same(s.workspace, "the password", s.secret("password"), "first")

	s.configure(set("set", "mode", "safe")).RunSaved(func() { rotate("after-the-plan") }).Succeeded()
	s.Converges()
	same(s.workspace, "the password", s.secret("password"), "after-the-plan")
}

func TestGeneratedValuesOutlastAReplacement(t *testing.T) {
	s := newShop(t, database.with(files{"templates/x.yaml": template("Secret", "hashed", "stringData: {key: {{ uuidv4 | sha256sum }} }")}))
	s.Apply()
	before, uid := s.secrets(), s.UID("v1 ConfigMap app")
	key := s.Require("v1 Secret hashed").String("data", "key")
	s.RunReplacing(theChart).Succeeded()
	same(s.workspace, "whether the ConfigMap was made anew", s.UID("v1 ConfigMap app") != uid, true)
	s.Taint(theChart)
	s.Converges()
	same(s.workspace, "the Secret", s.secrets(), before)
	s.Holds("v1 Secret hashed", "data.key", key)
}

func TestPasswordsOutlastAReplacementThatIsKilledHalfway(t *testing.T) {
	s := newShop(t, files{
		"templates/login.yaml": secretTemplate("generated: {{ randAlphaNum 12 }}", "given: {{ .Values.word }}"),
		"templates/x.yaml":     configTemplate("x"),
		"templates/hook.yaml":  hookTemplate("first", "pre-install"),
	})
	s.configure(set("set_wo", "word", "first-otter"), "set_wo_revision = 1").Apply()
	before := s.secrets()
	s.configure(set("set_wo", "word", "second-heron"), "set_wo_revision = 1").RunReplacing(theChart).Succeeded()
	same(s.workspace, "the Secret", s.secrets(), before)

	s.Taint(theChart)
	s.configure(set("set_wo", "word", "first-otter"), "set_wo_revision = 1")
	s.RunKilled(s.Proxy(), providertest.Kill{At: isAbout("first")}).Failed()
	same(s.workspace, "the number of resources", len(s.Addresses()), 0)
	s.Converges().Has("(pre-install")
	same(s.workspace, "the Secret", s.secrets(), before)
	s.Destroy()
	s.Gone(theSecret)
}

func TestGeneratedValuesOutlastAFailedOrKilledApply(t *testing.T) {
	// A workload is written after the Secret.
	last := func(replicas string) files {
		return files{"templates/z.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: last}\nspec: {replicas: " + replicas +
			", selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app}]}}}"}
	}
	stops := map[string]func(shop){
		"failed": func(s shop) {
			s.write(database.with(last("-1")))
			s.Fails()
		},
		"killed": func(s shop) {
			s.write(database.with(last("0")))
			s.RunKilled(s.Proxy(), providertest.Kill{At: isAbout("last")}).Failed()
		},
	}
	for name, stop := range stops {
		for _, isUpdate := range []bool{false, true} {
			t.Run(name+map[bool]string{false: " create", true: " update"}[isUpdate], func(t *testing.T) {
				s := newShop(t, files{"templates/x.yaml": configTemplate("x")})
				if isUpdate {
					s.Apply()
				}
				stop(s)
				before := s.secrets()
				s.write(database.with(last("0")))
				s.Converges()
				same(s.workspace, "the Secret", s.secrets(), before)
			})
		}
	}
}
