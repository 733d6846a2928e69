package record

import (
	"slices"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/metric"
)

// Method is how a sample was taken.
type Method string

// The methods.
const (
	// Shared runs all sides at once on one core and charges each its CPU time.
	Shared Method = "shared-core"
	// Turns runs one side at a time, on all cores and the wall clock.
	Turns Method = "turns"
	// Counts is a short run with equal N on all sides, for memory units only. Only format 1 has it.
	Counts Method = "counts"
	// SameWork is what rows show for sides that are known to do the same work, however their Check is sampled.
	SameWork Method = "same-work"
	// LiveHeap follows the heap through untimed calls, for retained memory only.
	LiveHeap Method = "live-heap"
	// Saved samples were read from go test output, and are not paired.
	Saved Method = "saved"
)

// Scope says what a group's sides have in common, where that limits the verdict.
type Scope string

// The scopes. The zero value is an ordinary comparison.
const (
	// Unaffected sides run the same code on the same files. They are not sampled.
	Unaffected Scope = "unaffected"
	// Incomparable sides each ran their own version of an edited benchmark,
	// because no one version runs on both.
	Incomparable Scope = "incomparable"
	// BenchmarkOnly sides differ in the benchmark and in nothing else.
	BenchmarkOnly Scope = "benchmark-only"
	// OtherMachine sides are saved outputs from different machines.
	OtherMachine Scope = "other-machine"
)

// Group is one benchmark and the sides that were measured together for it.
type Group struct {
	// ID ties samples to their group. It is unique in a run, across shards too.
	ID      int    `json:"id"`
	Package string `json:"package"`
	// Name has no Benchmark prefix, GOMAXPROCS suffix or ranked element.
	// With a -cpu list it ends in a cpu= element.
	Name  string `json:"name"`
	Procs int    `json:"procs,omitempty"`
	Scope Scope  `json:"scope,omitempty"`

	Method Method `json:"method,omitempty"`
	// Alone and Length are the rest of the Regime that holds.
	Alone  bool   `json:"alone,omitempty"`
	Length Length `json:"length,omitempty"`
	// Audited is set if no verdict stands until a sample of Full length agrees. Format 1 has none.
	Audited bool `json:"audited,omitempty"`
	// Stopped says why sampling ended, if it had more to ask.
	Stopped string `json:"stopped,omitempty"`
	// Exhausted is set if more time would not have helped.
	Exhausted bool `json:"exhausted,omitempty"`
	// Reason says why the sides took turns.
	Reason string `json:"reason,omitempty"`
	// TurnUnits are custom metrics that depend on the wall clock, and so come
	// from turns even when Method is Shared. Only format 1 has them.
	TurnUnits []metric.Unit `json:"turn_units,omitempty"`
	// ExactUnits are those that saved output declares free of noise.
	ExactUnits []metric.Unit `json:"exact_units,omitempty"`
	// CollectorShare is the part of the CPU time spent collecting garbage.
	// A shared core charges it in full where other cores would hide it. Only format 1 has it.
	CollectorShare float64 `json:"collector_share,omitempty"`

	// Stale names git-ignored code that all sides were built with, though the change may regenerate it.
	Stale string `json:"stale,omitempty"`

	Notes []string `json:"notes,omitempty"`
	// Entries has the baseline first. A lone entry has nothing to be compared with.
	Entries []*Entry `json:"sides"`
}

// Units lists the units that any side reported, in the order that go test prints them.
func (g *Group) Units() []metric.Unit {
	var units []metric.Unit
	for _, e := range g.Entries {
		for _, c := range e.Columns.units {
			if !slices.Contains(units, c.unit) {
				units = append(units, c.unit)
			}
		}
		for _, s := range e.Samples {
			for _, v := range s.Values {
				if !slices.Contains(units, v.Unit) {
					units = append(units, v.Unit)
				}
			}
		}
	}
	if g.Retention() && !slices.Contains(units, metric.Retained) {
		units = append(units, metric.Retained)
	}
	slices.SortStableFunc(units, metric.Compare)
	return units
}

// Retention reports whether any side's retained memory is to be measured.
func (g *Group) Retention() bool {
	return slices.ContainsFunc(g.Entries, func(e *Entry) bool { return e.Retention })
}

// Values returns the figures that stand for one side in one unit, in the order taken.
func (g *Group) Values(e *Entry, unit metric.Unit) []float64 {
	if i := e.Columns.index(unit); i >= 0 {
		return e.Columns.units[i].amounts()
	}
	return e.values(unit, func(s Sample) bool { return g.shows(s, unit) })
}

// Note adds a remark unless the group already has it.
func (g *Group) Note(text string) { g.Notes = appendNew(g.Notes, text) }

// PrintedName is the name as go test would print it, prefix and suffix included.
func (g *Group) PrintedName() string {
	name := "Benchmark" + strings.ReplaceAll(g.Name, " ", "_")
	if g.Procs > 1 {
		return name + "-" + strconv.Itoa(g.Procs)
	}
	return name
}

// State says why a side has no figures. The zero value is a side that runs.
type State string

// The states.
const (
	Absent  State = "absent"
	Skipped State = "skipped"
	Failed  State = "failed"
	// Unchanged is the state of a commit, in a history or a bisection, that runs
	// the same code on the same files as the fixed base. It is not sampled.
	Unchanged State = "unchanged"
)

// Entry is one side of a group: a variant, or a revision.
type Entry struct {
	// Side is the variant's name or the Revision's label. It is empty for a
	// benchmark that a ranking only measures.
	Side  string `json:"side"`
	State State  `json:"state,omitempty"`
	// Output is the end of what a failed or skipped benchmark printed.
	Output string `json:"output,omitempty"`
	// Confirmed says that State is the code's own, and hides nothing that could have been measured.
	// For an absent head, base's benchmark does not build there. For one that fails or
	// skips as base does, a plain go test in the checkout gives no result either.
	Confirmed bool `json:"confirmed,omitempty"`
	// Retention is set if its retained memory is to be measured, as it is wherever a side allocates.
	Retention bool `json:"retention,omitempty"`
	// IgnoresN marks a benchmark whose time does not grow with b.N.
	IgnoresN bool `json:"ignores_n,omitempty"`
	// Alignment has a digit for each layout from 1: the half of a cache line in
	// which the side's hottest function starts. It is empty unless it was needed.
	Alignment string    `json:"alignment,omitempty"`
	Profiles  []Profile `json:"profiles,omitempty"`
	// Causes explain the difference from the baseline; within a unit, largest first.
	Causes []Cause `json:"causes,omitempty"`
	// Hotspots are its dearest lines; within a unit, largest first.
	Hotspots []Hotspot `json:"hotspots,omitempty"`
	Samples  []Sample  `json:"-"`
	// Columns stands in for Samples in a run just read from saved output.
	Columns Columns `json:"-"`
}

// Values returns the entry's figures in one unit from one regime, in the order taken.
func (e *Entry) Values(r Regime, unit metric.Unit) []float64 {
	return e.values(unit, func(s Sample) bool { return s.Regime() == r })
}

func (e *Entry) values(unit metric.Unit, counts func(Sample) bool) (values []float64) {
	for _, s := range e.Samples {
		if v, ok := s.Value(unit); ok && counts(s) {
			values = append(values, v)
		}
	}
	return values
}
