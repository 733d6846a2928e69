// Package policy reads the policy file, which says what the gate lets through.
package policy

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// FileName is the name of the policy file.
const FileName = ".benchrun.toml"

// maxSize leaves room for over a thousand entries.
const maxSize = 256 << 10

// Parse reads a policy file. An error lists its faults as name:line: message.
func Parse(name string, data []byte) (record.Policy, error) {
	if len(data) > maxSize {
		return record.Policy{}, fmt.Errorf("%s is larger than %d KiB: let one pattern cover several benchmarks", name, maxSize>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return record.Policy{}, fmt.Errorf("%s: %w", name, err)
	}
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) // as pasted from a web page
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return record.Policy{}, syntaxError(name, err)
	}
	doc := &document{name: name, text: text}
	p := readPolicy(table{doc: doc, title: "the top of the file", values: values})
	if err := doc.err(); err != nil {
		return record.Policy{}, err
	}
	return p, nil
}

func syntaxError(name string, err error) error {
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		name = fmt.Sprintf("%s:%d", name, line)
	}
	return fmt.Errorf(`%s: %w (write text in straight quotes, as in "5%%", and patterns in single ones, as in '^Parse\b')`, name, err)
}

func readPolicy(top table) record.Policy {
	top.allow("threshold", "strict", "better", "rule", "exclude", "accept", "command")
	p := record.Policy{Threshold: percent(top, "threshold"), Better: directions(top)}
	p.Strict, _ = top.get[bool]("strict", "true or false, without quotes")
	for _, t := range top.list("rule") {
		if !t.has("max") {
			t.require("threshold", `such as "10%", or a max`)
		}
		p.Rules = append(p.Rules, record.Rule{Selector: selector(t, "threshold", "max"), Threshold: percent(t, "threshold"), Max: limit(t)})
	}
	for _, t := range top.list("exclude") {
		text(t, "reason") // only for the file's readers
		p.Exclude = append(p.Exclude, selector(t, "reason"))
	}
	for _, t := range top.list("accept") {
		t.require("reason", "which the report shows beside the regression")
		p.Accept = append(p.Accept, record.Acceptance{
			Selector: selector(t, "reason", "up_to"), Reason: text(t, "reason"), UpTo: percent(t, "up_to"),
		})
	}
	p.Commands = commands(top)
	return p
}

func limit(t table) *float64 {
	if !t.has("max") {
		return nil
	}
	t.require("unit", `such as "allocs/op", for its max to be in`)
	value, isFloat := t.values["max"].(float64)
	whole, isWhole := t.values["max"].(int64)
	if !isFloat && !isWhole || math.IsNaN(value) || math.IsInf(value, 0) {
		t.fault("max", "max must be a number in the rule's unit, without quotes, and not %#v", t.values["max"])
	}
	return new(value + float64(whole))
}

func commands(top table) (all []record.Command) {
	for _, t := range top.list("command") {
		t.allow("name", "build", "run")
		t.require("name", "which its rows will have")
		t.require("run", `such as ["./server", "-once"]`)
		c := record.Command{Name: strings.Join(strings.Fields(text(t, "name")), " "), Build: arguments(t, "build"), Run: arguments(t, "run")}
		if slices.ContainsFunc(all, func(earlier record.Command) bool { return earlier.Name == c.Name }) {
			t.fault("name", "an earlier [[command]] is named %q too; give each its own name", c.Name)
		}
		all = append(all, c)
	}
	return all
}

func arguments(t table, key string) (words []string) {
	const want = `a list of a program and its arguments, each in quotes, such as ["make", "all"]; for a shell, use ["sh", "-c", "..."]`
	items, ok := t.get[[]any](key, want)
	for _, item := range items {
		if word, isText := item.(string); isText {
			words = append(words, word)
		}
	}
	if ok && (len(words) == 0 || len(words) < len(items) || words[0] == "") {
		t.fault(key, "%s must be %s", key, want)
	}
	return words
}

// Find returns the path of the nearest policy file from dir up to root, or "".
func Find(root, dir string) string {
	for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, FileName)
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	return ""
}

// selector reads the keys that pick rows, from a table that may also have the others.
func selector(t table, others ...string) record.Selector {
	keys := []string{"benchmark", "package", "unit"}
	if t.allow(slices.Concat(keys, others)...) && !slices.ContainsFunc(keys, t.has) {
		t.fault("", "%s would cover every row: give it a benchmark, package or unit", t.title)
	}
	return record.Selector{Benchmark: pattern(t, "benchmark"), Package: pattern(t, "package"), Unit: metric.Unit(text(t, "unit"))}
}

func directions(top table) map[metric.Unit]metric.Direction {
	values, ok := top.get[map[string]any]("better", "a table headed [better]")
	if !ok {
		return nil
	}
	t := table{doc: top.doc, place: place{table: "better"}, values: values}
	better := map[metric.Unit]metric.Direction{}
	for _, unit := range slices.Sorted(maps.Keys(values)) {
		word, _ := values[unit].(string)
		direction := metric.Direction(strings.ToLower(strings.TrimSpace(word)))
		if !slices.Contains([]metric.Direction{metric.Lower, metric.Higher, metric.Neither}, direction) {
			t.fault(unit, `%q under [better] must be "lower", "higher" or "neither"`, unit)
		}
		better[metric.Unit(unit)] = direction
	}
	return better
}

// text reads a string that must not be blank, or "" if the key is absent.
func text(t table, key string) string {
	s, ok := t.get[string](key, "text in quotes")
	if s = strings.TrimSpace(s); ok && s == "" {
		t.fault(key, "%s is empty", key)
	}
	return s
}

func pattern(t table, key string) *regexp.Regexp {
	expr := text(t, key)
	if expr == "" {
		return nil
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		t.fault(key, "%s must be a regular expression, with .* for any text: %v", key, err)
	}
	return re
}

var percentage = regexp.MustCompile(`^\+?(\d*\.?\d+) *%$`)

// ParsePercent reads "5%" as 0.05. It refuses zero, and a bare number: 0.5 could be 0.5% or 50%.
func ParsePercent(text string) (fraction float64, ok bool) {
	m := percentage.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return 0, false
	}
	value, err := strconv.ParseFloat(m[1], 64)
	return value / 100, err == nil && value/100 > 0
}

func percent(t table, key string) float64 {
	if !t.has(key) {
		return 0
	}
	s, _ := t.values[key].(string)
	if fraction, ok := ParsePercent(s); ok {
		return fraction
	}
	t.fault(key, `%s must be a percentage above zero, in quotes, such as "5%%" or "2.5%%", and not %#v`, key, t.values[key])
	return 0
}
