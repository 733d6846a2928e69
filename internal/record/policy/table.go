package policy

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A place is a key of a table, or with no key the table's header.
type place struct {
	table string // "" at the top
	index int    // among the tables of that name
	key   string
}

type fault struct {
	place
	message string
}

// A document collects the faults of one file.
type document struct {
	name   string
	text   []byte
	faults []fault
}

func (d *document) err() error {
	const shown = 10
	if len(d.faults) == 0 {
		return nil
	}
	offsets := d.offsets()
	offset := func(f fault) int {
		// Inline tables are placed by the key that holds them.
		for _, p := range []place{f.place, {table: f.table, index: f.index}, {key: f.table}} {
			if at, ok := offsets[p]; ok {
				return at
			}
		}
		return 0
	}
	slices.SortStableFunc(d.faults, func(a, b fault) int { return offset(a) - offset(b) })
	var errs []error
	for _, f := range d.faults[:min(shown, len(d.faults))] {
		line := 1 + bytes.Count(d.text[:offset(f)], []byte("\n"))
		errs = append(errs, fmt.Errorf("%s:%d: %s", d.name, line, f.message))
	}
	return errors.Join(errs...)
}

// offsets finds where each key and header is, which decoded values do not say.
func (d *document) offsets() map[place]int {
	offsets := map[place]int{}
	count := map[string]int{}
	var current place
	var parser unstable.Parser
	for parser.Reset(d.text); parser.NextExpression(); {
		expr := parser.Expression()
		keys := expr.Key()
		keys.Next()
		name, at := string(keys.Node().Data), int(keys.Node().Raw.Offset)
		if expr.Kind == unstable.KeyValue {
			offsets[place{current.table, current.index, name}] = at
			continue
		}
		current = place{table: name, index: count[name]}
		offsets[current] = at
		if count[name]++; count[name] == 1 {
			offsets[place{key: name}] = at
		}
	}
	return offsets
}

// A table is decoded TOML that knows where it came from.
type table struct {
	doc    *document
	place  place
	title  string
	values map[string]any
}

func (t table) fault(key, format string, args ...any) {
	t.doc.faults = append(t.doc.faults, fault{place{t.place.table, t.place.index, key}, fmt.Sprintf(format, args...)})
}

func (t table) has(key string) bool { return t.values[key] != nil }

func (t table) require(key, advice string) {
	if !t.has(key) {
		t.fault("", "%s needs a %s, %s", t.title, key, advice)
	}
}

// allow reports whether the table has no keys but these.
func (t table) allow(keys ...string) bool {
	clean := true
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		if !slices.Contains(keys, key) {
			t.fault(key, "unknown key %q; %s takes %s", key, t.title, strings.Join(keys, ", "))
			clean = false
		}
	}
	return clean
}

// get returns a key's value if it is present and of the wanted type.
func (t table) get[T any](key, want string) (T, bool) {
	value, ok := t.values[key].(T)
	if !ok && t.has(key) {
		t.fault(key, "%s must be %s", key, want)
	}
	return value, ok
}

// list returns the tables headed [[key]].
func (t table) list(key string) (tables []table) {
	title := "[[" + key + "]]"
	want := "a table headed " + title + ", with two pairs of brackets"
	items, _ := t.get[[]any](key, want)
	for i, item := range items {
		values, ok := item.(map[string]any)
		if !ok {
			t.fault(key, "%s must be %s", key, want)
			break
		}
		tables = append(tables, table{doc: t.doc, place: place{table: key, index: i}, title: title, values: values})
	}
	return tables
}
