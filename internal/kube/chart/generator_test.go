package chart

import (
	"strings"
	"testing"
)

func TestAValueIsReplayedForAsLongAsItFitsItsArguments(t *testing.T) {
	// Each line is one value. What has .Values.a in it must follow that, and nothing else may.
	lines := []string{
		`{{ randAlphaNum (len .Values.a) }}`,
		`{{ randAlpha 8 }} {{ randAscii 8 }} {{ randNumeric 8 }} {{ randBytes 8 }} {{ uuidv4 }} {{ now }} {{ shuffle "abcdefghijklmnop" }}`,
		`{{ randInt 0 1000000 }}`,
		`{{ $key := genPrivateKey "ecdsa" }}{{ $key | quote }}`,
		`{{ $authority := genCAWithKey "ca" 9 $key }}{{ $authority.Cert | quote }}`,
		`{{ (genSignedCertWithKey "cn" (list "127.0.0.1") (list "name") 9 $authority $key).Cert | quote }}`,
		`follows {{ (genSignedCertWithKey "cn" nil (list .Values.a) 9 $authority $key).Cert | quote }}`,
		`follows {{ (genSelfSignedCertWithKey .Values.a nil nil 9 $key).Cert | quote }}`,
		`follows {{ (genSignedCertWithKey "cn" nil nil 9 (genCAWithKey .Values.a 9 (genPrivateKey .Values.type)) $key).Cert | quote }}`,
		`follows {{ bcrypt .Values.a }}`,
		`follows {{ htpasswd .Values.a "word" }}`,
		`follows {{ encryptAES .Values.a "text" }}`,
		`follows {{ randInt (len .Values.a) (add1 (len .Values.a) | int) }}`,
	}
	template := strings.Join(lines, "\n")
	first := mustRun(t, jobOf(template, "{a: one, type: ecdsa}"))
	again := func(values string) []string {
		next := jobOf(template, values)
		next.Candidates = first.candidates()
		return strings.Split(mustRun(t, next).Files[0].Text, "\n")
	}
	same, edited := again("{a: one, type: ecdsa}"), again("{a: three, type: ed25519}")
	for i, line := range strings.Split(first.Files[0].Text, "\n") {
		if same[i] != line {
			t.Errorf("%s is not replayed", lines[i])
		}
		if follows := strings.HasPrefix(line, "follows"); follows == (edited[i] == line) {
			t.Errorf("after an edit, %s gives %.60s in place of %.60s", lines[i], edited[i], line)
		}
	}
}

func TestACertificateThatHasRunOutIsMadeAnew(t *testing.T) {
	const template = `{{ (genCAWithKey "ca" 0 (genPrivateKey "ecdsa")).Cert }}`
	first := mustRun(t, jobOf(template))
	next := jobOf(template)
	next.Candidates = first.candidates()
	if mustRun(t, next).Files[0] == first.Files[0] {
		t.Fatal("it is replayed")
	}
}

func TestPinsOutlastATemplateThatIsSwitchedOff(t *testing.T) {
	before := Pins{"off.yaml uuidv4 1": {Text: "off"}, "on.yaml uuidv4 1": {Text: "old"}, "on.yaml uuidv4 2": {Text: "dropped"}}
	after := before.after([]call{{Slot: "on.yaml uuidv4 1", Value: Generated{Text: "new"}}, {Slot: "on.yaml bcrypt 1", WriteOnly: true}})
	if len(after) != 2 || after["off.yaml uuidv4 1"].Text != "off" || after["on.yaml uuidv4 1"].Text != "new" {
		t.Fatalf("the pins are %v", after)
	}
}
