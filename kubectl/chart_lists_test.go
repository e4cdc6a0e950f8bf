package kubectl_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// These charts generate a password for each item of a list of users.

const (
	eachUser = "{{- range .Values.users }}"
	thePod   = "v1 PodTemplate login"
)

func (s shop) withUsers(list string) shop { return s.configure(set("set", "users", list)) }

func (s shop) refusesUsers(lists ...string) {
	s.T.Helper()
	for _, list := range lists {
		s.withUsers(list).TryPlan().Failed().Has("A generated value would be overwritten", "add items only at its end")
	}
}

// passwords returns those of the Secret's file, or else of thePod. They are its words of 14 letters.
func (s shop) passwords() []string {
	s.T.Helper()
	word := regexp.MustCompile(`\b[[:alnum:]]{14}\b`)
	if pod := s.Get(thePod); pod != nil {
		return word.FindAllString(object.Text(pod.Field("template", "spec")), -1)
	}
	return word.FindAllString(s.secret("file"), -1)
}

func podTemplate(container, spec string) string {
	return template("PodTemplate", "login", "template: {spec: {containers: [{name: app, image: app, "+container+"}], "+spec+"}}")
}

func TestAPasswordFollowsTheNameBesideIt(t *testing.T) {
	for name, text := range map[string]string{
		"on its line":     secretTemplate("file: |", eachUser, "  {{ . }}={{ randAlphaNum 14 }}", "{{- end }}"),
		"in its variable": podTemplate("env: ["+eachUser+"{name: {{ . }}, value: '{{ randAlphaNum 14 }}'},{{ end }}]", ""),
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, files{"templates/a.yaml": text})
			s.withUsers("{ann,bob,cy}").Apply()
			before := s.passwords()
			s.withUsers("{dan,cy,bob,ann}").Converges()
			after := s.passwords()
			same(s.workspace, "the passwords", after[3]+after[2]+after[1], strings.Join(before, ""))
		})
	}
}

func TestPasswordsDoNotChangeHandsWhenAListChanges(t *testing.T) {
	for name, text := range map[string]string{
		"on lines of their own": secretTemplate("file: |", eachUser, "  - name: {{ . }}", "    password: {{ randAlphaNum 14 }}", "{{- end }}"),
		"on one line":           secretTemplate("file: |", "  {{ range .Values.users }}({{ randAlphaNum 14 }} {{ . }}){{ end }}"),
		"on numbered lines":     secretTemplate("file: |", "{{- range $i, $user := .Values.users }}", "  {{ $i }} {{ $user }}={{ randAlphaNum 14 }}", "{{- end }}"),
		"in an argument each":   podTemplate("args: ["+eachUser+"'--user={{ . }}:{{ randAlphaNum 14 }}',{{ end }}]", ""),
		"behind flags":          podTemplate("args: ["+eachUser+"--user, {{ . }}, --password, '{{ randAlphaNum 14 }}',{{ end }}]", ""),
		"in one argument":       podTemplate("args: ['"+eachUser+"{{ . }}:{{ randAlphaNum 14 }};{{ end }}']", ""),
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, files{"templates/a.yaml": text})
			s.withUsers("{ann}").Apply()
			s.refusesUsers("{bob,ann}")
			s.withUsers("{ann,bob}").Converges()
			s.refusesUsers("{bob,cy}", "{cy,ann,bob}", "{bob,ann}", "{bob}")
			before := s.passwords()
			s.withUsers("{ann,bob,cy}").Converges()
			same(s.workspace, "the first two passwords", strings.Join(s.passwords()[:2], " "), strings.Join(before, " "))
		})
	}
}

func TestPasswordsDoNotChangeHandsBetweenItemsWithoutNames(t *testing.T) {
	for name, text := range map[string]string{
		"in a field": podTemplate("envFrom: ["+eachUser+"{prefix: '{{ randAlphaNum 14 }}', secretRef: {name: {{ . }} }},{{ end }}]", ""),
		"in a list": podTemplate("", "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: ["+eachUser+
			"{topologyKey: {{ . }}, namespaces: ['{{ randAlphaNum 14 | lower }}']},{{ end }}]}}"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, files{"templates/a.yaml": text})
			s.withUsers("{ann,bob}").Apply()
			s.refusesUsers("{bob,ann}", "{bob,cy}")
			before := s.passwords()
			s.withUsers("{cy,ann,bob}").Converges()
			same(s.workspace, "the last two passwords", strings.Join(s.passwords()[1:], " "), strings.Join(before, " "))
		})
	}
}

func TestNothingSaysWhichPasswordHasLeftAList(t *testing.T) {
	s := newShop(t, files{"templates/a.yaml": secretTemplate("all: {{ range $i, $_ := .Values.users }}{{ if $i }},{{ end }}{{ randAlphaNum 12 }}{{ end }}")})
	s.withUsers("{ann,bob}").Apply()
	s.withUsers("{bob}").TryPlan().Failed().Has("the chart generates the key all")
}
