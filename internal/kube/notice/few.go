package notice

import (
	"fmt"
	"slices"
)

// FirstFew returns at most so many entries of a message's list, and then one that counts the rest.
func FirstFew(entries []string, most int) []string {
	if len(entries) <= most {
		return entries
	}
	return append(slices.Clip(entries[:most]), fmt.Sprintf("and %d more", len(entries)-most))
}
