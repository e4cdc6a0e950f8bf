package manual

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestTheGuidesStayShort(t *testing.T) {
	const maxWords = 16_000
	names, err := fs.Glob(os.DirFS("../../.."), "docs/guides/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no guide: %v", err)
	}
	words := 0
	for _, name := range names {
		words += len(strings.Fields(string(read(t, name))))
	}
	if words > maxWords {
		t.Errorf("the guides have %d words, and may have %d. Cut as much as you add", words, maxWords)
	}
}
