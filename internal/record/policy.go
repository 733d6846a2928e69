package record

import (
	"regexp"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
)

// DefaultThreshold is the smallest change that matters unless the user sets another.
const DefaultThreshold = 0.03

// Policy is what a run is judged by: the policy file and the flags, saved with
// the run. Thresholds are fractions, so 3% is 0.03.
type Policy struct {
	// Threshold is 0 for DefaultThreshold.
	Threshold float64 `json:"threshold,omitempty"`
	// Strict fails the gate on anything that it could not judge.
	Strict bool `json:"strict,omitempty"`
	// Rules override Threshold. The last one that matches wins.
	Rules []Rule `json:"rules,omitempty"`
	// Better gives units a direction, from the policy file or from unit metadata.
	Better  map[metric.Unit]metric.Direction `json:"better,omitempty"`
	Exclude []Selector                       `json:"exclude,omitempty"`
	Accept  []Acceptance                     `json:"accept,omitempty"`
	// Commands are not saved: they have no part in a verdict, and may hold secrets.
	Commands []Command `json:"-"`
}

// A Command is a benchmark that is a whole program. Build, which may be empty, and Run are argument lists.
type Command struct {
	Name       string
	Build, Run []string
}

// Selector picks rows. A nil or empty field matches anything.
type Selector struct {
	Package *regexp.Regexp `json:"package,omitempty"`
	// Benchmark is tried on the whole name, with and without the Benchmark prefix.
	Benchmark *regexp.Regexp `json:"benchmark,omitempty"`
	Unit      metric.Unit    `json:"unit,omitempty"`
}

// Rule sets the threshold of the rows that it selects, or the most that head may show in them, or both.
type Rule struct {
	Selector
	Threshold float64  `json:"threshold,omitempty"`
	Max       *float64 `json:"max,omitempty"`
}

// Acceptance lets the regressions that it selects through the gate.
type Acceptance struct {
	Selector
	Reason string `json:"reason"`
	// UpTo is the largest loss that it covers, or 0 for any.
	UpTo float64 `json:"up_to,omitempty"`
}

// MatchesGroup reports whether the selector picks any row of g.
func (s Selector) MatchesGroup(g *Group) bool {
	return (s.Package == nil || s.Package.MatchString(g.Package)) &&
		(s.Benchmark == nil || s.Benchmark.MatchString(g.Name) || s.Benchmark.MatchString("Benchmark"+g.Name))
}

// Matches reports whether the selector picks g's row in unit, or in the unit that it derives from.
func (s Selector) Matches(g *Group, unit metric.Unit) bool {
	return (s.Unit == "" || s.Unit.Covers(unit)) && s.MatchesGroup(g)
}

// ThresholdFor returns the threshold of one row.
func (p *Policy) ThresholdFor(g *Group, unit metric.Unit) float64 {
	for _, rule := range slices.Backward(p.Rules) {
		if rule.Threshold > 0 && rule.Matches(g, unit) {
			return rule.Threshold
		}
	}
	return p.BaseThreshold()
}

// MaxFor returns the limit of one row, or nil. A limit does not cover derived units.
func (p *Policy) MaxFor(g *Group, unit metric.Unit) *float64 {
	for _, rule := range slices.Backward(p.Rules) {
		if rule.Max != nil && rule.Unit == unit && rule.MatchesGroup(g) {
			return rule.Max
		}
	}
	return nil
}

// Limits reports whether any of g's rows has a limit.
func (p *Policy) Limits(g *Group) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Max != nil && rule.MatchesGroup(g) })
}

// LimitsIn reports whether any benchmark of a package could have a limit.
func (p *Policy) LimitsIn(pkg string) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool {
		return rule.Max != nil && (rule.Package == nil || rule.Package.MatchString(pkg))
	})
}

// BaseThreshold returns the threshold of rows that no rule selects.
func (p *Policy) BaseThreshold() float64 {
	if p.Threshold > 0 {
		return p.Threshold
	}
	return DefaultThreshold
}

// DirectionOf returns the direction of unit.
func (p *Policy) DirectionOf(unit metric.Unit) metric.Direction {
	if d, ok := p.Better[unit]; ok {
		return d
	}
	return unit.Direction()
}

// Excludes reports whether the policy leaves out g's row in unit, or with an
// empty unit the whole of g.
func (p *Policy) Excludes(g *Group, unit metric.Unit) bool {
	for _, s := range p.Exclude {
		if s.Matches(g, unit) {
			return true
		}
	}
	return false
}
