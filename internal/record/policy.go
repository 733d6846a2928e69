package record

import (
	"regexp"
	"strings"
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
	Better  map[string]Direction `json:"better,omitempty"`
	Exclude []Selector           `json:"exclude,omitempty"`
	Accept  []Acceptance         `json:"accept,omitempty"`
}

// Direction says which way a unit improves.
type Direction string

// The directions. Neither is shown but not gated.
const (
	Lower   Direction = "lower"
	Higher  Direction = "higher"
	Neither Direction = "neither"
)

// Selector picks rows. A nil or empty field matches anything.
type Selector struct {
	Package *regexp.Regexp `json:"package,omitempty"`
	// Benchmark is tried on the whole name, with and without the Benchmark prefix.
	Benchmark *regexp.Regexp `json:"benchmark,omitempty"`
	Unit      string         `json:"unit,omitempty"`
}

// Rule sets the threshold of the rows that it selects.
type Rule struct {
	Selector
	Threshold float64 `json:"threshold"`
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

// Matches reports whether the selector picks g's row in unit.
func (s Selector) Matches(g *Group, unit string) bool {
	return (s.Unit == "" || s.Unit == unit) && s.MatchesGroup(g)
}

// ThresholdFor returns the threshold of one row.
func (p *Policy) ThresholdFor(g *Group, unit string) float64 {
	for i := len(p.Rules) - 1; i >= 0; i-- {
		if p.Rules[i].Matches(g, unit) {
			return p.Rules[i].Threshold
		}
	}
	return p.BaseThreshold()
}

// BaseThreshold returns the threshold of rows that no rule selects.
func (p *Policy) BaseThreshold() float64 {
	if p.Threshold > 0 {
		return p.Threshold
	}
	return DefaultThreshold
}

// DirectionOf returns the direction of unit.
func (p *Policy) DirectionOf(unit string) Direction {
	if d, ok := p.Better[unit]; ok {
		return d
	}
	switch {
	case strings.HasSuffix(unit, "/op"):
		return Lower
	case strings.HasSuffix(unit, "/s"):
		return Higher
	}
	return Neither
}

// Excludes reports whether the policy leaves out g's row in unit, or with an
// empty unit the whole of g.
func (p *Policy) Excludes(g *Group, unit string) bool {
	for _, s := range p.Exclude {
		if s.Matches(g, unit) {
			return true
		}
	}
	return false
}
