package lifecycle_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// hidesTelltale checks the attributes that a plan may print: all but the configured body.
func hidesTelltale(w *workspace, f family) {
	w.T.Helper()
	attributes := []string{"last_change", "drift", "yaml_body_parsed"}
	switch f {
	case providertest.Manifest:
		attributes = []string{"last_change", "object"}
	case providertest.Bundle:
		attributes = []string{"planned_changes", "drift"}
	}
	for _, attribute := range attributes {
		value := w.Attribute(f.Address("x"), attribute)
		if strings.Contains(value, "telltale") {
			w.T.Errorf("%s shows the secret: %s", attribute, value)
		}
	}
}

func TestSensitiveFieldsTakeWildcards(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		const mask = `sensitive_fields = ["spec.template.spec.containers[*].env[*].value", "**.workingDir"]`
		body := func(secret string) app {
			return app{container: "image: shown-" + secret[:3] + ", workingDir: /" + secret + ", env: [{name: A, value: " + secret + "}]"}
		}
		configure(w, f, body("one-telltale"), mask).Apply()
		hidesTelltale(w, f)
		configure(w, f, body("two-telltale"), mask).Converges().Has("shown-two")
		hidesTelltale(w, f)
		w.Holds(theDeployment, theEnv+"[0].value", "two-telltale")
	})
}

func TestAMaskedItemStaysMaskedWhenAHandEditMovesIt(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		arguments := []string{f.Force, `sensitive_fields = ["` + theContainer + `.args[1]", "` + theEnv + `[0].value"]`}
		if f.Type == providertest.ClientSide.Type {
			arguments = append(arguments, `show_drift_values = "full"`)
		}
		body := app{container: "image: one, args: [--password, arg-telltale], env: [{name: A, value: env-telltale}]"}
		configure(w, f, body, arguments...).Apply()
		w.EditAs("kubectl-edit", theDeployment, `[{"op":"add","path":"/spec/template/spec/containers/0/args/0","value":"-v"},
  {"op":"add","path":"/spec/template/spec/containers/0/env/0","value":`+envB+`}]`)
		w.Refresh()
		hidesTelltale(w, f)
		w.Converges().Does(updates(f))
		hidesTelltale(w, f)
		w.Holds(theDeployment, theContainer+".args", `["--password","arg-telltale"]`)
	})
}

func TestAMaskLeavesTheSameValueOfAnotherItemInObject(t *testing.T) {
	w := providertest.New(t)
	body := app{container: "image: one, env: [" + envA + "]}, {name: other, image: two, env: [" + envA + "]"}
	configure(w, providertest.Manifest, body, `sensitive_fields = ["`+theEnv+`"]`).Converges()
	same(w, "the other container's variable", w.Attribute("kubernetes_manifest.x", "object.spec.template.spec.containers.1.env.0.value"), "a")
}

// yaml_body_parsed shows a URL so, and a configuration may build another object from that attribute.
func TestAMaskedPasswordNeverReachesTheCluster(t *testing.T) {
	const url = `"postgres://app:(sensitive value)@db"`
	t.Parallel()
	for name, config := range map[string]string{
		"a ConfigMap": providertest.ClientSide.Resource("x", configMap("x", "{url: "+url+"}")),
		"a Secret":    "resource \"kubernetes_secret_v1\" \"x\" {\nmetadata {\nname = \"x\"\nnamespace = \"@ns\"\n}\ndata = {url = " + url + "}\n}",
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			w.Config(config).Fails().Has("a masked password", "yaml_body_parsed")
			w.Gone(theConfigMap, "v1 Secret x")
		})
	}
}

func TestARotatedPasswordIsInNoPlan(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		body := func(secret string) app {
			return app{container: "image: one, args: [--api-token, " + secret + "], env: [{name: DB_PASSWORD, value: " + secret + "}, {name: TOKEN_PATH, value: /shown}]"}
		}
		configure(w, f, body("one-telltale")).Apply()
		hidesTelltale(w, f)
		configure(w, f, body("two-telltale")).Converges().Has(theEnv + "[0].value")
		hidesTelltale(w, f)
		w.EditAs("kubectl-set", theDeployment, `[{"op":"replace","path":"/spec/template/spec/containers/0/env/0/value","value":"three-telltale"}]`)
		w.Refresh()
		hidesTelltale(w, f)
		w.Converges()
		hidesTelltale(w, f)
		w.Holds(theDeployment, theEnv+"[0].value", "two-telltale")
	})
}

func TestPublicFieldsAreShown(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		const public = `public_fields = ["data.token"]`
		attribute := map[string]string{"kubernetes_manifest": "object", "kubectl_manifest": "last_change", "kubectl_manifests": "planned_changes"}[f.Type]
		configure(w, f, configMap("x", "{token: one, password: one-telltale}"), public).Apply()
		configure(w, f, configMap("x", "{token: two-shown, password: two-telltale}"), public).Apply()
		same(w, "whether the value is shown", strings.Contains(w.Attribute(f.Address("x"), attribute), "two-shown"), true)
		hidesTelltale(w, f)
	})
}

func TestAMaskedItemStaysMaskedWhenTheItemBeforeItLeaves(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		masking := func(position int) string { return fmt.Sprintf(`sensitive_fields = ["%s[%d].value"]`, theEnv, position) }
		configure(w, f, appWithEnv("one", envA, "{name: B, value: one-telltale}"), masking(1)).Apply()
		configure(w, f, appWithEnv("one", "{name: B, value: two-telltale}"), masking(1)).Apply()
		hidesTelltale(w, f)
		configure(w, f, appWithEnv("one", "{name: B, value: three-telltale}"), masking(1)).Apply()
		hidesTelltale(w, f)
	})
}

func TestAValueOfABundlesSecretIsMaskedInItsOtherObjects(t *testing.T) {
	w := providertest.New(t)
	config := func(value string) string {
		secret := `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, stringData: {a: ` + value + `}}`
		return providertest.Bundle.Resource("x", providertest.Documents(secret, configMap("x", "{dsn: db/"+value+"}")))
	}
	w.Config(config("one-telltale")).Apply()
	w.Config(config("two-telltale")).Apply().Has("data.dsn")
	hidesTelltale(w, providertest.Bundle)
}

func TestTheReadOfAnImportLeavesObjectEmpty(t *testing.T) {
	w := providertest.New(t)
	f := providertest.Manifest
	w.Put(configMap("x", "{dsn: telltale}"))
	configure(w, f, configMap("x", "{dsn: telltale}"), `sensitive_fields = ["data.dsn"]`).Import(f.Address("x"), "v1//ConfigMap//x//@ns")
	hidesTelltale(w, f)
	w.Converges()
	w.Refresh()
	hidesTelltale(w, f)
	same(w, "the name", w.Attribute(f.Address("x"), "object.metadata.name"), "x")
}

func TestARefusedDeleteDoesNotQuoteASecret(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		proxy := w.Proxy()
		configure(w, f, `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, stringData: {a: one}}`).Apply()
		// Only the cluster has this value.
		w.Edit("v1 Secret x", `{"stringData":{"b":"telltale"}}`)
		proxy.Inject(func(r *http.Request) testcluster.Fault {
			if r.Method != http.MethodDelete {
				return nil
			}
			return func(reply http.ResponseWriter, _ *http.Request, _ http.Handler) {
				reply.Header().Set("Content-Type", "application/json")
				reply.WriteHeader(http.StatusForbidden)
				_, _ = reply.Write([]byte(`{"kind":"Status","status":"Failure","code":403,"message":"the policy keeps dGVsbHRhbGU= and telltale"}`))
			}
		})
		w.TryDestroy().Failed().Has("the policy keeps").Lacks("telltale", "dGVsbHRhbGU")
	})
}
