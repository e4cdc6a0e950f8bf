// Package notice carries two things along one operation, through its context: the warnings
// that the user should see, and the values that nobody may see.
package notice

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Hidden stands in for a value that must not be shown.
const Hidden = "(sensitive value)"

// Warning is something that did not stop the operation.
type Warning struct {
	Summary string
	Detail  string
}

// Board collects the warnings and secrets of one operation.
type Board struct {
	mu       sync.Mutex
	warnings []Warning
	warned   map[Warning]bool
	// hidden holds the values to hide, and pending those of them that no message has needed yet.
	hidden  map[string]bool
	pending []string
	secrets Secrets
	// names stay readable, even if a secret is a part of one.
	names index
}

type boardKey struct{}

// Open returns a context whose warnings and secrets go to a new board.
func Open(ctx context.Context) (context.Context, *Board) {
	board := newBoard()
	return context.WithValue(ctx, boardKey{}, board), board
}

func boardOf(ctx context.Context) *Board {
	if board, ok := ctx.Value(boardKey{}).(*Board); ok {
		return board
	}
	return newBoard()
}

func newBoard() *Board { return &Board{warned: map[Warning]bool{}, hidden: map[string]bool{}} }

// Warn records a warning, once.
func Warn(ctx context.Context, summary, detail string) {
	board := boardOf(ctx)
	board.mu.Lock()
	defer board.mu.Unlock()
	warning := Warning{Summary: summary, Detail: detail}
	if board.warned[warning] {
		return
	}
	board.warned[warning] = true
	board.warnings = append(board.warnings, warning)
}

// Hide records values that must not appear in any message of the operation.
func Hide(ctx context.Context, values ...string) {
	board := boardOf(ctx)
	board.mu.Lock()
	defer board.mu.Unlock()
	for _, value := range values {
		if value != "" && !board.hidden[value] {
			board.hidden[value] = true
			board.pending = append(board.pending, value)
		}
	}
}

// Log writes a line to Terraform's log at a level such as "INFO", without the hidden values.
func Log(ctx context.Context, level, format string, arguments ...any) {
	if log.Writer() == io.Discard {
		return
	}
	log.Printf("[%s] %s", level, boardOf(ctx).Scrub(fmt.Sprintf(format, arguments...)))
}

// Warnings returns what was recorded, in order.
func (b *Board) Warnings() []Warning {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.warnings)
}

// spellings returns the ways in which servers quote a value. Some may be the same.
func spellings(value string) []string {
	all := []string{value}
	if strings.ContainsFunc(value, mayBeEscaped) {
		quotedJSON, _ := json.Marshal(value) // A string always encodes.
		inJSON := withoutQuotes(string(quotedJSON))
		inGo := withoutQuotes(strconv.Quote(value))
		inJSONInGo := withoutQuotes(strconv.Quote(inJSON))
		all = append(all, inGo, inJSON, inJSONInGo)
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= distinctive {
			all = append(all, line)
		}
	}
	return all
}

func mayBeEscaped(r rune) bool {
	return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
}

func withoutQuotes(quoted string) string { return quoted[1 : len(quoted)-1] }
