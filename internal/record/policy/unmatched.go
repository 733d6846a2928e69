package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Unmatched returns a message for each entry of p that selects nothing, which
// is usually a typing mistake or a renamed benchmark. The groups must include
// the excluded ones. A group without samples may have any unit.
func Unmatched(p record.Policy, groups []*record.Group) (messages []string) {
	units := make(map[*record.Group][]metric.Unit, len(groups))
	for _, g := range groups {
		units[g] = g.Units()
	}
	check := func(title string, s record.Selector) {
		selects := func(g *record.Group) bool {
			return s.MatchesGroup(g) && (s.Unit == "" || len(units[g]) == 0 || slices.Contains(units[g], s.Unit))
		}
		if !slices.ContainsFunc(groups, selects) {
			messages = append(messages, fmt.Sprintf("%s: %s with %s matches nothing in this run", FileName, title, describe(s)))
		}
	}
	for _, rule := range p.Rules {
		check("[[rule]]", rule.Selector)
	}
	for _, s := range p.Exclude {
		check("[[exclude]]", s)
	}
	for _, acceptance := range p.Accept {
		check("[[accept]]", acceptance.Selector)
	}
	for _, unit := range slices.Sorted(maps.Keys(p.Better)) {
		check("[better]", record.Selector{Unit: unit})
	}
	return messages
}

func describe(s record.Selector) string {
	var parts []string
	if s.Package != nil {
		parts = append(parts, fmt.Sprintf("package %#q", s.Package))
	}
	if s.Benchmark != nil {
		parts = append(parts, fmt.Sprintf("benchmark %#q", s.Benchmark))
	}
	if s.Unit != "" {
		parts = append(parts, fmt.Sprintf("unit %#q", s.Unit))
	}
	return strings.Join(parts, " and ")
}
