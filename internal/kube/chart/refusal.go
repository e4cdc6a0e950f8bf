package chart

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

// This file is about a chart that does not render.

// NotYetError reports a chart that fails for want of something which the same apply may bring.
type NotYetError struct{ *RenderError }

func (e *NotYetError) Unwrap() error { return e.RenderError }

// explain masks the secrets in a refusal, and tells one that stands in any case from one for what the chart has not found.
func (r *renderer) explain(ctx context.Context, err error) error {
	refusal, isRefusal := errors.AsType[*RenderError](err)
	if !isRefusal || !refusal.byEngine {
		return err
	}
	needs := r.needs(ctx, refusal)
	r.maskSecrets(ctx, refusal)
	if len(needs) == 0 {
		return refusal
	}
	refusal.Cause += fmt.Sprintf("\n\nThe chart has looked for %s, which the cluster lacks", strings.Join(needs, ", "))
	return &NotYetError{refusal}
}

// needs names what the failing template has missed, and the missing APIs if they make a difference.
func (r *renderer) needs(ctx context.Context, refusal *RenderError) []string {
	if !refusal.inTemplate {
		return nil
	}
	var needs []string
	for _, each := range r.facts.missed {
		needs = append(needs, each.String())
	}
	if lacked := slices.Sorted(maps.Keys(r.facts.lacked)); len(lacked) > 0 {
		_, again := r.job().inWorker(ctx, hopeful{r.facts})
		if again == nil || again.Error() != refusal.Cause {
			needs = append(needs, lacked...)
		}
	}
	return slices.Compact(needs)
}

// maskSecrets has the chart fail again with other secrets. An error may quote one in any form.
func (r *renderer) maskSecrets(ctx context.Context, refusal *RenderError) {
	next := r.job()
	next.Values = r.Values.altered([]Secrecy{Sensitive, WriteOnly})
	if slices.Equal(next.Values.Settings, r.Values.Settings) && !r.facts.foundSecrets() {
		return
	}
	_, again := next.inWorker(ctx, probed{facts: r.facts, altersSecrets: true})
	refusal.Cause = commonWords(refusal.Cause, fmt.Sprint(again))
}

// commonWords masks the words of a message that another lacks. Where it has failed stays in any case.
func commonWords(message, other string) string {
	known := map[string]bool{}
	for _, word := range strings.Fields(other) {
		known[word] = true
	}
	location := regexp.MustCompile(`/templates/\S+:\d+`)
	masked := regexp.MustCompile(`\S+`).ReplaceAllStringFunc(message, func(word string) string {
		if known[word] || location.MatchString(word) {
			return word
		}
		return "\x00"
	})
	return regexp.MustCompile(`\x00( \x00)*`).ReplaceAllString(masked, notice.Hidden)
}
