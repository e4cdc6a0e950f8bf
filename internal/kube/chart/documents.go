package chart

import (
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

// idleHooks are for the commands of Helm that have no counterpart here.
var idleHooks = []string{"test", "test-success", "test-failure", "pre-rollback", "post-rollback"}

// document is one object or hook of a chart.
type document struct {
	bundle.Document
	// file is the template or the CRD file that it comes from.
	file string
	// events is empty unless it is a hook.
	events []string
	// isDefinition says that it comes from a crds folder.
	isDefinition bool
}

func (d document) key() string { return builtin.Key(d.Ref()) }

// reader turns the files of a release into documents.
type reader struct {
	release   Release
	skipHooks bool
	// ending is what Helm puts after each document, and a last block of text then has. Its record has that already.
	ending string
}

// read splits a file as Helm does, which also takes "---" with text behind it.
func (r reader) read(from file, isDefinition bool) ([]document, error) {
	var all []document
	var body yaml.Body
	parts := releaseutil.SplitManifests(from.Text)
	rest, line := from.Text, 0
	for i := range len(parts) {
		part := parts[fmt.Sprint("manifest-", i)]
		before, after, _ := strings.Cut(rest, part)
		line += strings.Count(before, "\n")
		objects, err := objectsOf(&body, part+r.ending, line)
		if err != nil {
			return nil, outputError(from.Name, err)
		}
		for _, parsed := range objects {
			d, err := r.document(parsed, document{file: from.Name, isDefinition: isDefinition})
			if err != nil {
				return nil, outputError(from.Name, err)
			}
			all = append(all, d)
		}
		rest = after
		line += strings.Count(part, "\n")
	}
	return slices.DeleteFunc(all, r.leavesOut), nil
}

func (r reader) readDefinitions(files []file) ([]document, error) {
	if len(files) > 0 {
		// Parsing leaves many times their size as garbage, which would count beside the memory of each later worker.
		defer debug.FreeOSMemory()
	}
	var all []document
	for _, each := range files {
		text, err := yaml.DecodeFile([]byte(each.Text))
		if err != nil {
			return nil, &RenderError{Cause: fmt.Sprintf("in %s, %v", each.Name, err)}
		}
		documents, err := r.read(file{Name: each.Name, Text: text}, true)
		if err != nil {
			return nil, err
		}
		all = append(all, documents...)
	}
	return all, nil
}

func outputError(file string, cause error) error {
	return &RenderError{Cause: fmt.Sprintf("in what %s gives, %v. helm template --debug prints that text", file, cause)}
}

// objectsOf parses a text that follows so many lines.
func objectsOf(body *yaml.Body, text string, linesBefore int) ([]yaml.Parsed, error) {
	documents, err := body.Split(text)
	var all []yaml.Parsed
	for i := 0; err == nil && i < len(documents); i++ {
		documents[i].Line += linesBefore
		var parsed yaml.Parsed
		parsed, err = documents[i].Parse()
		switch {
		case errors.Is(err, yaml.ErrEmpty):
			err = nil
		case err == nil:
			err = parsed.EachObject(func(each yaml.Parsed) error {
				// A user can do nothing about the style of a chart.
				each.Warnings = nil
				all = append(all, each)
				return nil
			})
		}
	}
	return all, err
}

func (r reader) document(parsed yaml.Parsed, d document) (document, error) {
	if d.isDefinition {
		// Helm runs no hook from a crds folder, where many charts still have the annotation of Helm 2.
		parsed.Object.Remove("metadata", "annotations", claims.HelmHook)
	}
	d.events = claims.Words(parsed.Object, claims.HelmHook)
	if len(d.events) == 0 && !d.isDefinition {
		// By these, Helm takes an object for its own, should the user go back to it.
		parsed.Object.Set("Helm", "metadata", "labels", "app.kubernetes.io/managed-by")
		parsed.Object.Set(r.release.Name, "metadata", "annotations", claims.HelmRelease)
		parsed.Object.Set(r.release.Namespace, "metadata", "annotations", claims.HelmNamespace)
	}
	var err error
	d.Document, err = bundle.NewDocument(parsed, bundle.Namespaces{Default: r.release.Namespace})
	return d, err
}

func (r reader) leavesOut(d document) bool {
	runs := slices.ContainsFunc(d.events, func(event string) bool { return !slices.Contains(idleHooks, event) })
	return len(d.events) > 0 && (r.skipHooks || !runs)
}

// withoutRepeats leaves out a second copy of an object, and a CRD file for a CRD that an earlier document has.
func withoutRepeats(all []document) ([]document, error) {
	first := map[string]document{}
	var kept []document
	for _, d := range all {
		earlier, isRepeated := first[d.key()]
		switch {
		case len(d.events) > 0:
			kept = append(kept, d)
		case !isRepeated:
			first[d.key()] = d
			kept = append(kept, d)
		case !d.isDefinition && !bytes.Equal(d.JSON(), earlier.JSON()):
			return nil, &RenderError{Cause: fmt.Sprintf("%s comes from both %s and %s, with different contents. "+
				"Give one of them another name, or switch it off", d.Ref(), earlier.file, d.file)}
		}
	}
	return kept, nil
}

// withAnObject adds an empty ConfigMap to a release that has only hooks, or nothing. A bundle is known by its objects.
func (r reader) withAnObject(all []document) []document {
	if slices.ContainsFunc(all, func(d document) bool { return len(d.events) == 0 }) {
		return all
	}
	ref := object.Ref{APIVersion: "v1", Kind: "ConfigMap", Name: "kubemux.release." + r.release.Name}
	marker, _ := r.document(yaml.Parsed{Object: object.Outline(ref)}, document{}) // It has an identity.
	return append(all, marker)
}

func bundleOf(all []document) bundle.Documents {
	documents := make(bundle.Documents, len(all))
	for _, d := range all {
		_ = documents.Put(d.Document) // Only hooks share a name, and they may.
	}
	return documents
}

// Body is the documents of a release, each as a line of JSON. It is part of the state format.
type Body []byte

// Documents parses all lines.
func (b Body) Documents() (bundle.Documents, error) {
	all := bundle.Documents{}
	for i, line := range b.lines() {
		d, err := parseLine(line, i)
		if err == nil {
			err = all.Put(d)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", object.ErrNoBody, err)
		}
	}
	return all, nil
}

// Index returns a function that parses only the document with a digest.
func (b Body) Index() func(object.Digest) (bundle.Document, bool) {
	byDigest := map[object.Digest][]byte{}
	for _, line := range b.lines() {
		byDigest[object.Sum(line)] = line
	}
	return func(digest object.Digest) (bundle.Document, bool) {
		d, err := parseLine(byDigest[digest], 0)
		return d, err == nil
	}
}

func (b Body) lines() [][]byte { return bytes.Split(bytes.TrimSuffix(b, []byte("\n")), []byte("\n")) }

func parseLine(line []byte, number int) (bundle.Document, error) {
	o, err := object.FromJSON(line)
	if err != nil {
		return bundle.Document{}, err
	}
	return bundle.NewDocument(yaml.Parsed{Object: o, Line: number}, bundle.Namespaces{})
}
