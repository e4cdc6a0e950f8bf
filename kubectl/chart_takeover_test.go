package kubectl_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// delicate is a chart with all that a takeover could disturb.
var delicate = database.with(files{
	"templates/hook.yaml": hookTemplate("upgraded", "pre-upgrade"),
	"templates/x.yaml": template("ConfigMap", "x",
		`  annotations: {rolled: {{ randAlphaNum 5 | quote }}, at: {{ now | quote }} }`,
		"data:\n  revision: '{{ .Release.Revision }}'\n{{- if .Values.extra }}\n  extra: here\n{{- end }}"),
	"templates/named.yaml": configTemplate("named-{{ randAlpha 6 | lower }}"),
	"templates/extra.yaml": "{{ if .Values.extra }}\n" + configTemplate("extra") + "{{ end }}",
})

// contents returns the objects of the namespace without what a takeover may change.
func (s shop) contents() string {
	var all []string
	for _, each := range append(s.List("v1 ConfigMap"), s.Require(theSecret)) {
		all = append(all, each.UID()+string(object.JSON(each.Sendable())))
	}
	return strings.Join(all, "\n")
}

func TestAnImportTakesAReleaseOverAsItIs(t *testing.T) {
	for _, mode := range []string{"--server-side=true", "--server-side=false"} {
		t.Run(mode, func(t *testing.T) {
			s := newShop(t, delicate).configure(set("set", "extra", "true"))
			s.helm("install", "shop", "chart", "--set", "extra=true", mode)
			before, login := s.contents(), s.secrets()
			s.Import(theChart, "@ns/shop")
			lacks(s, "the imported state", s.stored(), []string{s.secret("password"), inBase64(s.secret("password"))})
			s.Converges().Has("kubectl --namespace @ns delete secret --selector owner=helm,name=shop").Lacks("run ", "prune", "add ")
			same(s.workspace, "the objects", s.contents(), before)

			s.configure(set("set", "mode", "safe")).Converges().Has("run ConfigMap @ns/upgraded")
			s.Holds(theConfigMap, "data.extra", "null", "data.revision", "2")
			s.Holds("v1 ConfigMap app", "data.mode", "safe")
			s.Gone("v1 ConfigMap extra")
			s.configure().Converges()
			same(s.workspace, "the Secret", s.secrets(), login)

			// Nobody has the authority's key.
			s.configure(set("set", "host", "other")).Converges()
			s.checkLogin("other")
			s.Destroy()
			s.Gone(theSecret, theConfigMap)

			// The record that is left stands for no release.
			s.configure().Converges().Lacks("Helm")
			s.Holds(theConfigMap, "data.revision", "1")
		})
	}
}

func TestATakeoverRemovesNothingUnasked(t *testing.T) {
	s := newShop(t, delicate)
	s.helm("install", "shop", "chart", "--set", "extra=true")
	s.Import(theChart, "@ns/shop")
	s.TryPlan().Failed().Has("A takeover would remove", "ConfigMap @ns/extra\n", "ConfigMap @ns/x: data.extra", "helm --namespace @ns get values shop")

	s.Config(strings.Replace(s.resource("shop"), `name = "shop"`, `name = "other"`, 1))
	s.TryPlan().Failed().Has("The configuration names another release")
	s.Destroy()
	s.Require(theSecret)
}

func TestATakeoverMayChangeValuesAndKeepsTheLivePassword(t *testing.T) {
	s := newShop(t, delicate).configure(set("set", "mode", "safe"), `regenerate = "1"`)
	s.helm("install", "shop", "chart")
	s.EditAs("kubectl-edit", theSecret, `{"stringData": {"token": "`+inBase64("rotated-by-hand")+`"}}`)
	password, settings := s.secret("password"), s.secret("settings")
	s.Import(theChart, "@ns/shop")
	s.Converges().Has("run ConfigMap @ns/upgraded").Lacks(password, "rotated-by-hand")
	same(s.workspace, "the passwords", s.secret("password")+s.secret("token"), password+inBase64("rotated-by-hand"))
	same(s.workspace, "the settings", s.secret("settings"), strings.Replace(settings, "fast", "safe", 1))
	s.Holds(theConfigMap, "data.revision", "2")
	s.checkLogin("db")
}

// The same plan may destroy a helm_release, which would uninstall the release with its volumes.
func TestACreateOverAReleaseOfHelmFailsItsPlan(t *testing.T) {
	s := newShop(t, delicate)
	s.helm("install", "shop", "chart")
	for _, config := range []string{s.resource("shop"), s.resource("shop", `values = [unknown("mode: late")]`)} {
		s.Config(config).TryPlan().Failed().Has("Helm has installed this release", "from = helm_release.NAME", `id = "@ns/shop"`)
	}
	s.configure().Import(theChart, "@ns/shop")
	s.Converges()
}

func TestACreateInAnUnknownNamespaceLooksForHelmsReleaseInAll(t *testing.T) {
	s := newShop(t, delicate)
	// The other tests' releases are in the same cluster.
	late := strings.Replace(s.resource(s.Namespace), `namespace = "@ns"`, `namespace = unknown("@ns")`, 1)
	s.Config(late).Plan()
	s.helm("install", s.Namespace, "chart")
	s.TryPlan().Failed().Has("Helm has installed this release", `id = "@ns/@ns"`, "make namespace known")
}

func TestATakeoverStopsAtAPasswordThatItCannotFind(t *testing.T) {
	for name, entry := range map[string]string{"hashed": "{{ randAlphaNum 12 | sha256sum }}", "only its hash": "{{ randAlphaNum 12 | bcrypt }}"} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, files{"templates/login.yaml": secretTemplate("fine: {{ uuidv4 }}", "key: "+entry)})
			s.helm("install", "shop", "chart")
			s.Import(theChart, "@ns/shop")
			s.TryPlan().Failed().Has("Secret @ns/login: the chart generates the key key")
		})
	}
}

func TestATakeoverStopsAtALostValueInAConfigMapUnlessItIsATime(t *testing.T) {
	s := newShop(t, files{"templates/x.yaml": configTemplate("x", "at: {{ now | date \"15:04:05.000\" | quote }}", "id: x{{ uuidv4 | sha256sum }}")})
	s.helm("install", "shop", "chart")
	id := s.Require(theConfigMap).String("data", "id")
	s.Import(theChart, "@ns/shop")
	s.TryPlan().Failed().Has("ConfigMap @ns/x: the chart generates the key id")
	s.configure(`ignore_fields = ["data.id"]`, set("set", "unused", "1")).Converges()
	s.Holds(theConfigMap, "data.id", id)
}

func TestATakeoverKeepsTheWriteOnlyValuesThatHelmHasApplied(t *testing.T) {
	s := newShop(t, spreader).configure(set("set_wo", "word", "second-heron"), "set_wo_revision = 1")
	s.helm("install", "shop", "chart", "--set", "word=first-otter")
	before := s.secrets()
	s.EditAs("kubectl-edit", theConfigMap, `{"data": {"encoded": "drifted"}}`)
	s.Import(theChart, "@ns/shop")
	forms := formsOf("first-otter", "second-heron")
	lacks(s, "the imported state", s.stored(), forms)
	s.Converges().Lacks(forms...).Lacks("run ")
	lacks(s, "state", s.stored(), forms)
	same(s.workspace, "the Secret", s.secrets(), before)
}

func TestHelmTakesItsObjectsBack(t *testing.T) {
	s := newShop(t, keeper)
	s.Apply()
	before := s.UID(theSecret) + s.secrets()
	s.Forget(theChart)
	s.helm("upgrade", "--install", "shop", "chart", "--set", "mode=helms", "--force-conflicts")
	s.Holds(theConfigMap, "data.mode", "helms")
	same(s.workspace, "the Secret", s.UID(theSecret)+s.secrets(), before)
}

func TestAnImportNamesWhatIsWrongWithItsID(t *testing.T) {
	s := shopIn(providertest.New(t), keeper).configure()
	s.TryImport(theChart, "shop").Failed().Has("namespace/name")
	s.TryImport(theChart, "@ns/shop,owner=x").Failed().Has("namespace/name")
	s.TryImport(theChart, "@ns/shop").Failed().Has("Helm has no such release")
}

func TestAChartTakesThePlaceOfABundle(t *testing.T) {
	s := shopIn(providertest.New(t), files{"templates/login.yaml": secretTemplate("password: {{ randAlphaNum 12 }}")})
	s.Config(bundle(`{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: "@ns"}, stringData: {password: in-use}}`, "apply_only = true")).Apply()
	uid := s.UID(theSecret)
	s.configure().Converges()
	same(s.workspace, "the Secret", s.UID(theSecret)+s.secret("password"), uid+"in-use")
	s.Destroy()
	s.Gone(theSecret)
}

func TestATakeoverKeepsWhatAnotherHelmHasRenderedOtherwise(t *testing.T) {
	// The edits stand for what another version of Helm makes of one chart.
	helms := files{"templates/x.yaml": configTemplate("x", `empty: ""`, "only: helm", "text: |+", "  end"), "templates/hook.yaml": hookTemplate("upgraded", "pre-upgrade")}
	slightly := helms.with(files{"templates/x.yaml": configTemplate("x", "only: helm", "text: |+", "  end", "")})
	wholly := helms.with(files{"templates/x.yaml": configTemplate("x", "text: other")})
	for name, each := range map[string]struct {
		ours     files
		archived bool
	}{"a folder": {slightly, false}, "an archive": {wholly, true}} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, helms)
			s.helm("install", "shop", "chart")
			before := object.Text(s.Require(theConfigMap)["data"])
			s.write(each.ours)
			if each.archived {
				s.helm("package", "chart")
				s.folder = filepath.Join(filepath.Dir(s.folder), "shop-1.0.0.tgz")
			}
			s.configure().Import(theChart, "@ns/shop")
			s.Converges().Lacks("run ")
			s.Holds(theConfigMap, "data", before)
		})
	}
}

func TestATakeoverAppliesAnEditOfAFolder(t *testing.T) {
	s := newShop(t, files{"values.yaml": "mode: fast", "templates/x.yaml": configTemplate("x", "mode: {{ .Values.mode }}")})
	s.helm("install", "shop", "chart")
	s.write(files{"values.yaml": "mode: safe", "templates/x.yaml": configTemplate("x", "mode: {{ .Values.mode }}")})
	s.Import(theChart, "@ns/shop")
	s.Converges()
	s.Holds(theConfigMap, "data.mode", "safe")
}
