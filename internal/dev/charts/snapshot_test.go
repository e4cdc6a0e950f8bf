package charts

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// snapshot holds objects by their names.
type snapshot map[string]object.Object

func nameOf(o object.Object) string {
	ref := o.Ref()
	return ref.GroupKind() + " " + strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/")
}

func snapshotOf(objects []object.Object) snapshot {
	s := snapshot{}
	for _, o := range objects {
		s[nameOf(o)] = o
	}
	return s
}

func isHook(o object.Object) bool { return o.String("metadata", "annotations", "helm.sh/hook") != "" }

// withoutHooks leaves out the objects that each upgrade makes anew.
func (s snapshot) withoutHooks() snapshot {
	rest := snapshot{}
	for name, o := range s {
		if !isHook(o) {
			rest[name] = o
		}
	}
	return rest
}

// place is one line of one value of an object. Going by lines keeps a file comparable that has a password in it.
type place struct {
	path string
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return p.path
	}
	return fmt.Sprintf("%s, line %d", p.path, p.line+1)
}

// values holds an object's content. Each value is quoted or is JSON, so "" means that it is absent.
type values map[place]string

// valuesOf leaves out the status, the server's bookkeeping and our own marks. It decodes a Secret's data.
func valuesOf(live object.Object) values {
	if live == nil {
		return nil
	}
	o := live.Copy()
	delete(o, "status")
	for _, key := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		delete(o.Map("metadata"), key)
	}
	annotations := o.Map("metadata", "annotations")
	for key := range annotations {
		if strings.HasPrefix(key, "kubemux.io/") || key == deploymentRevision || key == daemonSetGeneration {
			delete(annotations, key)
		}
	}
	if len(annotations) == 0 {
		delete(o.Map("metadata"), "annotations")
	}
	if o.Ref().IsSecret() {
		for key := range o.Map("data") {
			decoded, _ := base64.StdEncoding.DecodeString(o.String("data", key))
			o.Set(string(decoded), "data", key)
		}
	}
	all := values{}
	all.add("", map[string]any(o))
	return all
}

// The cluster counts rollouts in these annotations.
const (
	deploymentRevision  = "deployment.kubernetes.io/revision"
	daemonSetGeneration = "deprecated.daemonset.template.generation"
)

var pemBlock = regexp.MustCompile(`(?s)-----BEGIN .*?-----END [A-Z ]+-----`)

func (v values) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			v.add(strings.TrimPrefix(path+"."+key, "."), child)
		}
		if len(value) > 0 {
			return
		}
	case []any:
		for i, child := range value {
			v.add(fmt.Sprintf("%s[%d]", path, i), child)
		}
		if len(value) > 0 {
			return
		}
	case string:
		for i, line := range linesOf(value) {
			v[place{path, i}] = fmt.Sprintf("%q", line)
		}
		return
	}
	v[place{path: path}] = string(object.JSON(value))
}

// linesOf takes a certificate or a key for one line, since two of them can share lines by chance.
// One in base64, such as a webhook's caBundle, is decoded, so that it equals the same one in a Secret.
func linesOf(text string) []string {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && pemBlock.Match(decoded) {
		text = string(decoded)
	}
	text = pemBlock.ReplaceAllStringFunc(text, func(block string) string { return strings.ReplaceAll(block, "\n", " ") })
	return strings.Split(text, "\n")
}

// rollout is a number that grows when an object's spec changes. A Deployment's generation would not do:
// it grows with each new annotation too, such as our mark.
func rollout(o object.Object) string {
	switch {
	case o.Ref().GroupKind() == "Deployment.apps":
		return o.String("metadata", "annotations", deploymentRevision)
	case o.Map("spec") != nil:
		return fmt.Sprint(o.Int("metadata", "generation"))
	}
	return ""
}
