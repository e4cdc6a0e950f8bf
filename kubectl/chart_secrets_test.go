package kubectl_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
)

// spreader puts a value where no name says that it is secret, in forms that no search finds.
var spreader = files{
	"values.yaml":         "{mode: fast}",
	"templates/NOTES.txt": "Log in with {{ .Values.word }}.",
	"templates/x.yaml": configTemplate("x",
		"plain: {{ .Values.word }}",
		`encoded: {{ printf "u:%s" .Values.word | b64enc }}`,
		"hashed: {{ .Values.word | sha256sum }}",
		"mode: {{ .Values.mode }}"),
	"templates/login.yaml": secretTemplate("word: {{ .Values.word }}", "hash: {{ bcrypt .Values.word }}"),
	"templates/open.yaml":  configTemplate("open", "mode: {{ .Values.mode }}"),
	"templates/hook.yaml":  hookTemplate("migrate", "pre-install,pre-upgrade", "plain: {{ .Values.word | upper }}"),
}

func formsOf(words ...string) []string {
	var forms []string
	for _, word := range words {
		forms = append(forms, word, strings.ToUpper(word), inBase64(word), inBase64("u:"+word), fmt.Sprintf("%x", sha256.Sum256([]byte(word))))
	}
	return forms
}

func TestASensitiveValueIsMaskedWhereverItLands(t *testing.T) {
	s := newShop(t, spreader)
	s.configure(set("set_sensitive", "word", "first-otter")).Converges()
	forms := formsOf("first-otter", "second-heron")
	s.configure(set("set_sensitive", "word", "second-heron"), set("set", "mode", "safe"))
	text := s.Converges().Has(`data.mode: "fast" -> "safe"`, "data.encoded").Planned(theChart, "planned_changes")
	lacks(s, "the plan", text, forms)

	s.EditAs("kubectl-edit", theConfigMap, `{"data": {"encoded": "drifted"}}`)
	s.Converges().Has("data.encoded").Lacks(forms...)

	// The mask of the last body holds for the plan that lifts it.
	lacks(s, "the plan", s.configure(set("set", "word", "open")).Converges().Planned(theChart, "planned_changes"), forms)
}

func lacks(s shop, what, text string, forms []string) {
	s.T.Helper()
	for _, form := range forms {
		if at := strings.Index(text, form); at >= 0 {
			s.T.Fatalf("%s holds %q: %.400s", what, form, text[max(at-200, 0):])
		}
	}
}

func TestErrorsDoNotQuoteASensitiveValue(t *testing.T) {
	for name, chart := range map[string]files{
		"of a template": {"templates/x.yaml": `{{ fail (printf "not %s" .Values.word) }}`},
		"in capitals":   {"templates/x.yaml": `{{ fail (upper .Values.word) }}`},
		"in part":       {"templates/x.yaml": `{{ tpl (printf "{{%s}}" (trimPrefix "first-" .Values.word)) . }}`},
		"of it alone":   {"templates/x.yaml": `{{ if hasPrefix "first" .Values.word }}{{ fail (upper .Values.word) }}{{ end }}`},
		"of the schema": {"values.schema.json": `{"properties": {"word": {"pattern": "^[0-9]+$"}}}`},
		"of the server": {"templates/x.yaml": template("ConfigMap", "x", `  labels: {a: '{{ printf "u:%s" .Values.word | b64enc }}!'}`)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, chart).configure(set("set_sensitive", "word", "first-otter"))
			result := s.Fails()
			lacks(s, "the message", result.Errors+result.Warnings, append(formsOf("first-otter"), "otter"))
			if strings.Contains(result.Errors, "cannot be rendered") && chart["templates/x.yaml"] != "" {
				result.Has("shop/templates/x.yaml:1")
			}
		})
	}
}

func TestALookedUpSecretIsMasked(t *testing.T) {
	const copies = `copy: {{ printf "u:%s" ((lookup "v1" "Secret" "@ns" "other").data.word | b64dec) | b64enc }}`
	s := newShop(t, files{"templates/x.yaml": configTemplate("x", "copy: none")})
	s.Put(`{apiVersion: v1, kind: Secret, metadata: {name: other, namespace: "@ns"}, stringData: {word: first-otter}}`)
	s.Apply()
	s.write(files{"templates/x.yaml": configTemplate("x", copies)})
	s.Converges().Has("data.copy", "depends on Secret @ns/other").Lacks(formsOf("first-otter")...)
	s.Holds(theConfigMap, "data.copy", inBase64("u:first-otter"))
}

func TestAWriteOnlyValueIsInNeitherStateNorPlan(t *testing.T) {
	s := newShop(t, spreader)
	forms := formsOf("first-otter", "second-heron", "third-crane")
	apply := func(word string, arguments ...string) {
		t.Helper()
		result := s.configure(append(arguments, set("set_wo", "word", word))...).Converges().Lacks(forms...)
		change := result.Changes[theChart]
		lacks(s, "the plan", string(change.Private)+change.Planned.GoString(), forms)
		lacks(s, "state", s.stored(), append(forms, s.secret("hash")))
	}
	apply("first-otter", "set_wo_revision = 1")
	s.Holds(theConfigMap, "data.plain", "first-otter")
	before := s.secrets()
	if !strings.Contains(s.stored(), `"data":{"mode":"fast"}`) {
		t.Fatal("state lacks the object that has no write-only value")
	}

	s.EditAs("kubectl-edit", theConfigMap, `{"data": {"plain": "drifted"}}`)
	apply("first-otter", "set_wo_revision = 1")
	s.Holds(theConfigMap, "data.plain", "first-otter")

	// An ephemeral password is another in each run.
	apply("second-heron", "set_wo_revision = 1", set("set", "mode", "safe"))
	s.Holds(theConfigMap, "data.plain", "first-otter", "data.mode", "safe")
	same(s.workspace, "the Secret", s.secrets(), before)

	apply("third-crane", "set_wo_revision = 2")
	s.Holds(theConfigMap, "data.plain", "third-crane")
	same(s.workspace, "whether the hash has followed", s.secrets() != before, true)
	s.Destroy()
	s.Gone(theSecret, theConfigMap)
}

func TestAWriteOnlyValueThatCannotBeReadBackNeedsItsRevision(t *testing.T) {
	s := newShop(t, files{"templates/login.yaml": secretTemplate("hashed: {{ sha256sum .Values.word }}")})
	s.configure(set("set_wo", "word", "first-otter")).Converges()
	s.configure(set("set_wo", "word", "second-heron"), set("set", "mode", "safe")).TryPlan().Failed().Has("raise set_wo_revision")
	s.write(files{"templates/x.yaml": configTemplate(`{{ .Values.word | replace "-" "." }}`)})
	s.configure(set("set_wo", "word", "second-heron"), "set_wo_revision = 1").TryPlan().Failed().Has("part of the name").Lacks("second-heron")
	s.Destroy()
	s.Gone(theSecret)
}

func TestASensitiveValueIsMaskedInAKeyAndInAName(t *testing.T) {
	s := newShop(t, files{"templates/x.yaml": configTemplate("x", "{{ .Values.word | upper }}: a") + "---\n" + configTemplate("of-{{ .Values.word }}")})
	forms := formsOf("first-otter", "second-heron")
	for _, word := range []string{"first-otter", "second-heron"} {
		result := s.configure(set("set_sensitive", "word", word)).Converges()
		lacks(s, "the plan", result.Planned(theChart, "planned_changes")+result.Warnings, forms)
	}
	s.EditAs("kubectl-edit", theConfigMap, `{"data": {"SECOND-HERON": "drifted"}}`)
	s.Converges().Has("repair ConfigMap @ns/x").Lacks(forms...)
}

func TestAWriteOnlyValueIsMaskedInAKey(t *testing.T) {
	s := newShop(t, files{"templates/x.yaml": configTemplate("x", "{{ .Values.word }}: a")})
	s.configure(set("set_wo", "word", "first-otter"), "set_wo_revision = 1").Apply()
	s.configure(set("set_wo", "word", "second-heron"), "set_wo_revision = 2").Converges().Has("change ConfigMap @ns/x").Lacks("first-otter", "second-heron")
	s.Holds(theConfigMap, "data", `{"second-heron":"a"}`)
	lacks(s, "state", s.stored(), formsOf("first-otter", "second-heron"))
}

func TestAddingOrRemovingSetWOIsAChange(t *testing.T) {
	s := newShop(t, files{"templates/x.yaml": configTemplate("x", "word: '{{ .Values.word }}'")})
	s.Apply()
	s.configure(set("set_wo", "word", "first-otter")).Converges()
	s.Holds(theConfigMap, "data.word", "first-otter")
	s.configure().Converges().Lacks("first-otter")
	s.Holds(theConfigMap, "data.word", "")
}
