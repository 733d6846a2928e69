package record

import (
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
)

// Length is how long a sample is, as one of a few steps up to go test's own.
type Length string

// The lengths. A sample of Full length is also the audit of shorter ones.
const (
	// Check is for sides that are known to do the same work. It is the shortest, and has no audit.
	Check Length = "check"
	// Uncollected is as long as Short, with the collector off.
	Uncollected Length = "uncollected"
	Short       Length = ""
	Medium      Length = "medium"
	Long        Length = "long"
	Full        Length = "full"
)

// Lengths lists them, shortest first.
var Lengths = []Length{Check, Uncollected, Short, Medium, Long, Full}

// Brief reports whether it is Short, or less.
func (l Length) Brief() bool { return l == Check || l == Uncollected || l == Short }

// A Regime is the conditions of a sample. Only those of the regime that its group ends in are judged.
type Regime struct {
	Method Method
	// Alone is set when no other benchmark process was alive.
	Alone  bool
	Length Length
}

// Audit is the same regime at go test's own length.
func (r Regime) Audit() Regime {
	r.Length = Full
	return r
}

// Quick reports whether it is a check on a shared core.
func (r Regime) Quick() bool { return r == Regime{Method: Shared, Length: Check} }

// String is the regime as one word of a sample file, such as turns,alone,long.
func (r Regime) String() string {
	word := string(r.Method)
	if r.Alone {
		word += ",alone"
	}
	if r.Length != Short {
		word += "," + string(r.Length)
	}
	return word
}

// regimes has every regime by its word.
var regimes = func() map[string]Regime {
	all := map[string]Regime{}
	for _, method := range []Method{Shared, Turns, Counts, LiveHeap, Saved} {
		for _, length := range Lengths {
			for _, r := range []Regime{{method, false, length}, {method, true, length}} {
				all[r.String()] = r
			}
		}
	}
	return all
}()

// Regime returns the sample's.
func (s Sample) Regime() Regime { return Regime{s.Method, s.Alone, s.Length} }

// Regime returns the one that holds.
func (g *Group) Regime() Regime { return Regime{g.Method, g.Alone, g.Length} }

// RegimeFor returns the regime whose samples are judged in a unit.
func (g *Group) RegimeFor(unit metric.Unit) Regime {
	if slices.Contains(g.TurnUnits, unit) {
		return Regime{Method: Turns}
	}
	if unit == metric.Retained && g.Retention() {
		return Regime{Method: LiveHeap}
	}
	return g.Regime()
}

// shows reports whether a sample's figure in a unit stands for its side.
func (g *Group) shows(s Sample, unit metric.Unit) bool {
	return s.Regime() == g.Regime().Audit() || s.Regime() == g.RegimeFor(unit)
}

// Sampled counts the samples that stand for a side, in whatever units.
func (g *Group) Sampled(e *Entry) int {
	n, _ := e.Columns.Size()
	for _, s := range e.Samples {
		if g.shows(s, "") {
			n++
		}
	}
	return n
}

// ShownMethod is the method that the group's rows give.
func (g *Group) ShownMethod() Method {
	if g.Length == Check && g.Method != "" {
		return SameWork
	}
	return g.Method
}
