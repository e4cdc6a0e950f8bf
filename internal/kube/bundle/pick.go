package bundle

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

// maxPicks bounds the searches of a picker. Each reads the whole text, so beyond that one parse is cheaper.
const maxPicks = 64

// Picker finds single documents without parsing the whole bundle. A refresh needs only those whose
// objects have a newer version, which is often a few workloads among megabytes of CRDs.
// It is safe for concurrent use.
type Picker struct {
	namespaces Namespaces
	rules      Rules

	mu       sync.Mutex
	unparsed []yaml.Document
	parsed   Documents
	picks    int
}

// NewPicker takes the arguments of Parse and Patched.
func NewPicker(text string, namespaces Namespaces, rules Rules) *Picker {
	documents, _ := yaml.Split(text) // Then nothing is found, and the whole parse reports why.
	slices.SortStableFunc(documents, func(a, b yaml.Document) int { return len(a.Text) - len(b.Text) })
	return &Picker{namespaces: namespaces, rules: rules, unparsed: documents, parsed: Documents{}}
}

// Pick returns the document with a digest. The search is a guess, which the digest proves right.
// So false says only that the caller must parse the whole bundle.
func (p *Picker) Pick(ref object.Ref, digest object.Digest) (Document, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := builtin.Key(ref)
	p.picks++
	if p.picks <= maxPicks {
		p.parseUntil(key, ref)
	}
	document, found := p.parsed[key]
	if !found {
		return Document{}, false
	}
	patched, err := Documents{key: document}.Patched(p.rules)
	return patched[key], err == nil && patched[key].digest == digest
}

// parseUntil parses the documents that mention an object's kind and name, smallest first, until one is that object.
func (p *Picker) parseUntil(key string, ref object.Ref) {
	p.unparsed = slices.DeleteFunc(p.unparsed, func(candidate yaml.Document) bool {
		_, found := p.parsed[key]
		if found || !strings.Contains(candidate.Text, ref.Name) || !strings.Contains(candidate.Text, ref.Kind) {
			return false
		}
		parsed, err := candidate.Parse()
		if err != nil {
			return true
		}
		_ = p.parsed.add(parsed, p.namespaces) // What is not added is not found.
		return true
	})
}
