package object

import "fmt"

// Limits on input. docs/reference/limits.md states them for users.
const (
	// MaxRequest is the largest request body that the API server reads.
	MaxRequest = 3 << 20
	// MaxDocument bounds one YAML document. Indentation makes YAML several times larger than its JSON.
	MaxDocument = 16 << 20
	// MaxBundle bounds a text of several documents.
	MaxBundle = 64 << 20
	// MaxPatches bounds the text of all the patches of a bundle's rules.
	MaxPatches = 16 << 20
	// MaxMerging bounds what those patches are merged into: each document counts once for each patch that it gets.
	MaxMerging = 256 << 20
	// MaxDepth bounds nesting. The deepest published CRDs reach about 40 levels.
	MaxDepth = 200
	// MaxAliasBytes bounds what the aliases of one document may expand to.
	MaxAliasBytes = 16 << 20
	// AliasBytesPerByte is what each byte of a body adds to that, for all its documents together.
	AliasBytesPerByte = 8
)

// CheckLimits refuses an object that no API server would take.
func (o Object) CheckLimits() error {
	if tooDeep(map[string]any(o), MaxDepth) {
		return fmt.Errorf("%s is nested more than %d levels deep. Flatten it", o.Ref(), MaxDepth)
	}
	if size := len(JSON(o)); size > MaxRequest {
		return fmt.Errorf("%s is %s as JSON, and the API server takes at most %s. Split it into smaller objects",
			o.Ref(), Mebibytes(size), Mebibytes(MaxRequest))
	}
	return nil
}

func tooDeep(value any, allowed int) bool {
	if allowed < 0 {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			if tooDeep(item, allowed-1) {
				return true
			}
		}
	case []any:
		for _, item := range value {
			if tooDeep(item, allowed-1) {
				return true
			}
		}
	}
	return false
}

// Mebibytes words a size for a message.
func Mebibytes(size int) string { return fmt.Sprintf("%.3g MiB", float64(size)/(1<<20)) }
