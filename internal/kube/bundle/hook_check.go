package bundle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// maxListed bounds the documents that one warning names.
const maxListed = 10

// checkHooks refuses a hook that cannot be sent, and warns of what is not taken as its author may expect.
func (r release) checkHooks(ctx context.Context) error {
	for _, key := range slices.Sorted(maps.Keys(r.waves)) {
		err := checkQuotes(r.objects[key])
		if err != nil {
			return err
		}
	}
	for _, each := range r.hooks {
		each.head.Warn(ctx, "yaml_body")
		err := cmp.Or(checkQuotes(each.Document), track.CheckBody(each.Decode()))
		if err != nil {
			return err
		}
	}
	if len(r.misread) > 0 {
		first, _, _ := strings.Cut(r.misread[0], ": ")
		notice.Warn(ctx, "Questionable annotation on "+first, listed(r.misread)+"\n\nCorrect it in the document, or with the patch of a rule.")
	}
	var leftOut []string
	for _, each := range ofDialect(r.idle, nil) {
		leftOut = append(leftOut, each.Ref().String())
	}
	if len(leftOut) > 0 {
		notice.Warn(ctx, "A bundle leaves out the hook "+leftOut[0], "These hooks are not applied as objects. "+
			"To have hooks run when their tool would run them, name the tool in honor_annotations.\n\n"+listed(leftOut))
	}
	return nil
}

// AnnotationError reports a weight or wave that is not a text. The server would refuse it halfway through the apply.
type AnnotationError struct {
	Ref  object.Ref
	Name string
}

func (e *AnnotationError) Error() string {
	return fmt.Sprintf("%s: the annotation %s is not a text. Put its number in quotes, in the document or with the patch of a rule", e.Ref, e.Name)
}

func checkQuotes(d Document) error {
	for _, name := range []string{argoWave, helmWeight} {
		value := d.head.Object.Field("metadata", "annotations", name)
		if _, isText := value.(string); value != nil && !isText {
			return &AnnotationError{Ref: d.Ref(), Name: name}
		}
	}
	return nil
}

// listed indents its lines, which keeps Terraform from wrapping them.
func listed(lines []string) string {
	return "  " + strings.Join(notice.FirstFew(lines, maxListed), "\n  ")
}
