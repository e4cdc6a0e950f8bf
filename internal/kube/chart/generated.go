package chart

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// slot names a call of a function that generates a value: by its template, the function, and its turn there.
// Its text is part of the state format.
type slot string

func slotOf(template, function string, turn int) slot {
	// The chart's own name comes first, and may change with its repository.
	_, inChart, _ := strings.Cut(template, "/")
	return slot(fmt.Sprintf("%s %s %d", inChart, function, turn))
}

// group is what the turns of one function in one template have in common.
func (s slot) group() string { return string(s)[:max(strings.LastIndexByte(string(s), ' '), 0)] }

// Generated is the result of such a call. It is part of the state format.
type Generated struct {
	Function string `json:"function"`
	// Text is the value, or a certificate. Key is that certificate's.
	Text string `json:"text"`
	Key  string `json:"key,omitempty"`
	// Keyless says that only the certificate was found in the cluster, so that Key belongs to another.
	Keyless bool `json:"keyless,omitempty"`
}

// Pins holds the generated values of a release.
type Pins map[slot]Generated

// call is one that a render has made.
type call struct {
	Slot  slot
	Value Generated
	// Arguments is a digest. It is never stored.
	Arguments string
	// WriteOnly says that an argument holds a write-only value, and so the result may too.
	WriteOnly bool
}

// drawn lists the functions whose result is chance alone. It stays whatever their arguments become:
// a chart that comes to want longer passwords must not change those that are in use.
var drawn = []string{"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "uuidv4", "shuffle", "now"}

func (g Generated) isDrawn() bool { return slices.Contains(drawn, g.Function) }

// counts returns the number of pins in each group.
func (p Pins) counts() map[string]int {
	counts := map[string]int{}
	for at := range p {
		counts[at.group()]++
	}
	return counts
}

// after returns the pins that a render leaves. A template that is switched off keeps its own, since its data may outlast it.
func (p Pins) after(calls []call) Pins {
	made := pinsOf(calls)
	inUse := made.counts()
	for _, each := range calls {
		if each.WriteOnly {
			// The next render finds it in the cluster.
			delete(made, each.Slot)
		}
	}
	for at, value := range p {
		if inUse[at.group()] == 0 {
			made[at] = value
		}
	}
	return made
}

func pinsOf(calls []call) Pins {
	pins := Pins{}
	for _, each := range calls {
		pins[each.Slot] = each.Value
	}
	return pins
}

// drawnOnly returns the pins that may be passwords.
func (p Pins) drawnOnly() Pins {
	passwords := maps.Clone(p)
	maps.DeleteFunc(passwords, func(_ slot, value Generated) bool { return !value.isDrawn() })
	return passwords
}
