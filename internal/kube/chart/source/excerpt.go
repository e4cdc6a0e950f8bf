package source

import (
	"bytes"
)

// excerptOf cuts an index down to one chart, and its versions to the fields of a release. It also returns the names of the charts.
// It goes by indentation alone, so it finds nothing unless "entries" is a block:
//
//	entries:
//	  shop:             the column of names
//	  - digest: ...     the columns of dashes and of fields
//	    urls:
//	    - shop-1.0.0.tgz
func excerptOf(index []byte, chart string) (excerpt []byte, charts []string) {
	var versions *versionFilter
	inEntries, inChart := false, false
	nameColumn := 0
	for text := range bytes.Lines(index) {
		l := lineOf(text, 0)
		switch {
		case len(l.text) == 0 || l.text[0] == '#':
		// Some writers put the quote that ends a text at the margin, so only a key there counts.
		case l.column == 0 && bytes.ContainsRune(l.text, ':'):
			inEntries = string(l.text) == "entries:"
		case !inEntries:
		case nameColumn == 0 || (l.column == nameColumn && !l.isItem()):
			name, ok := l.key()
			if !ok || len(charts) == maxVersions {
				return nil, nil
			}
			nameColumn = l.column
			charts = append(charts, string(name))
			inChart = string(name) == chart
			if inChart {
				versions = &versionFilter{kept: []byte("entries:\n")}
				versions.keep(l)
			}
		case inChart:
			versions.add(l)
		}
	}
	if versions == nil {
		return nil, charts
	}
	return versions.kept, charts
}

// versionFilter collects the lines of one chart, less the fields that a release does not have.
type versionFilter struct {
	kept                    []byte
	dashColumn, fieldColumn int
	skipping                bool
}

func (f *versionFilter) add(l line) {
	if f.dashColumn == 0 {
		f.dashColumn = l.column
	}
	if l.column == f.dashColumn && l.isItem() {
		// The dash gets a line of its own, since the field beside it may be dropped.
		f.keep(line{column: l.column, text: l.text[:1]})
		f.fieldColumn = 0
		l = lineOf(l.text[1:], l.column+1)
		if len(l.text) == 0 {
			return
		}
	}
	if f.fieldColumn == 0 {
		f.fieldColumn = l.column
	}
	if l.column == f.fieldColumn && !l.isItem() {
		field, ok := l.key()
		f.skipping = ok && string(field) != "version" && string(field) != "digest" && string(field) != "urls"
	}
	if !f.skipping {
		f.keep(l)
	}
}

func (f *versionFilter) keep(l line) {
	// What is past the limit will be refused anyway.
	if len(f.kept) > maxParsedIndex {
		return
	}
	f.kept = append(f.kept, bytes.Repeat([]byte(" "), l.column)...)
	f.kept = append(f.kept, l.text...)
	f.kept = append(f.kept, '\n')
}

// line is a line of YAML without the blanks around it.
type line struct {
	column int
	text   []byte
}

func lineOf(text []byte, column int) line {
	trimmed := bytes.TrimLeft(text, " ")
	return line{column: column + len(text) - len(trimmed), text: bytes.TrimRight(trimmed, " \t\r\n")}
}

func (l line) isItem() bool {
	return string(l.text) == "-" || bytes.HasPrefix(l.text, []byte("- "))
}

// key returns the key that starts the line, unless that is anything but a name.
func (l line) key() ([]byte, bool) {
	key, _, found := bytes.Cut(l.text, []byte(":"))
	key = bytes.Trim(key, `"' `)
	return key, found && len(key) > 0 && !bytes.ContainsAny(key, `{[&*!<?\`)
}
