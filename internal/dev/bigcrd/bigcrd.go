// Package bigcrd makes CRDs of any size, for tests, the demo and the benchmark.
package bigcrd

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var words = strings.Fields(`the a of to when this that is are must may not set unset value field name limit request volume
	container policy selector interval timeout replica storage endpoint certificate rule target label default applies
	overrides defines controls number list each every cluster namespace secret path port scheme retention shard`)

// YAML returns a CRD of at least size bytes. Its resources take spec.size (an integer),
// spec.color (a string), spec.port (either), spec.tags (a map) and spec.free (anything).
// The rest is sections that repeat with variations, as pod templates do in real CRDs.
func YAML(group, kind string, size int) string {
	singular := strings.ToLower(kind)
	var out strings.Builder
	fmt.Fprintf(&out, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[3]ss.%[1]s
spec:
  group: %[1]s
  scope: Namespaced
  names:
    kind: %[2]s
    plural: %[3]ss
    singular: %[3]s
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
          spec:
            type: object
            properties:
              size:
                type: integer
                description: How large it is.
              color:
                type: string
              port:
                x-kubernetes-int-or-string: true
              tags:
                type: object
                additionalProperties:
                  type: string
              free:
                type: object
                x-kubernetes-preserve-unknown-fields: true
`, group, kind, singular)
	for i := 0; out.Len() < size; i++ {
		section(&out, rand.New(rand.NewPCG(uint64(i%12), 1)), fmt.Sprintf("section%d", i), 7, 3)
	}
	return out.String()
}

func section(out *strings.Builder, random *rand.Rand, name string, depth, levels int) {
	indent := strings.Repeat("  ", depth)
	fmt.Fprintf(out, "%s%s:\n%[1]s  description: |-\n", indent, name)
	for range 1 + random.IntN(3) {
		out.WriteString(indent + "   ")
		for range 8 + random.IntN(5) {
			out.WriteString(" " + words[random.IntN(len(words))])
		}
		out.WriteString("\n")
	}
	if levels == 0 {
		fmt.Fprintf(out, "%s  type: %s\n", indent, []string{"string", "integer", "boolean"}[random.IntN(3)])
		return
	}
	fmt.Fprintf(out, "%s  type: object\n%[1]s  properties:\n", indent)
	for i := range 2 + random.IntN(3) {
		section(out, random, fmt.Sprintf("%s%d", words[random.IntN(len(words))], i), depth+2, levels-1)
	}
}

// Sentence returns so many words, which compress as a real description does. Each seed gives others.
func Sentence(seed, length int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	chosen := make([]string, length)
	for i := range chosen {
		chosen[i] = words[random.IntN(len(words))]
	}
	return strings.Join(chosen, " ")
}
