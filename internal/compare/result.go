package compare

import (
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Verdict is what a row says about head.
type Verdict string

// The verdicts. A row has none when there is nothing to compare it with, or
// when it moved in a unit that has no direction.
const (
	Worse   Verdict = "worse"
	Better  Verdict = "better"
	Same    Verdict = "same"
	Unclear Verdict = "unclear"
	Added   Verdict = "added"
	Removed Verdict = "removed"
	Skipped Verdict = "skipped"
	Edited  Verdict = "edited"
	Failed  Verdict = "failed"
)

// Changed reports whether the verdict is an alarm, either way.
func (v Verdict) Changed() bool { return v == Worse || v == Better }

// Outcome is what the whole run says.
type Outcome string

// The outcomes.
const (
	Pass       Outcome = "pass"
	Regression Outcome = "regression"
	Error      Outcome = "error"
)

// Row is one side against the baseline, in one unit. Its tags are the JSON output.
type Row struct {
	Package   string      `json:"package"`
	Benchmark string      `json:"benchmark"`
	Unit      metric.Unit `json:"unit"`
	Base      string      `json:"base,omitempty"`
	Head      string      `json:"head,omitempty"`
	BaseValue *float64    `json:"base_value,omitempty"`
	HeadValue *float64    `json:"head_value,omitempty"`
	// ValueLow and ValueHigh are the interval of HeadValue, where there is nothing to compare it with.
	ValueLow  *float64 `json:"value_low,omitempty"`
	ValueHigh *float64 `json:"value_high,omitempty"`
	// Interval is nil when there is no ratio, as for a rise from zero.
	*Interval
	Samples int     `json:"samples"`
	Verdict Verdict `json:"verdict,omitempty"`
	// Rank and BaseRank place the two sides by time, where sides are ranked.
	Rank     int `json:"rank,omitempty"`
	BaseRank int `json:"base_rank,omitempty"`
	// Unordered marks a rank that is shared for want of evidence, and is no tie.
	Unordered bool          `json:"unordered,omitempty"`
	Method    record.Method `json:"method,omitempty"`
	// Reason says why the sides took turns.
	Reason string `json:"reason,omitempty"`
	// Stopped says why an unclear row got no more samples, and Step what would settle it.
	Stopped string `json:"stopped,omitempty"`
	Step    string `json:"step,omitempty"`
	// Detectable is the smallest change, as a fraction, that the samples could have shown.
	Detectable float64 `json:"detectable,omitempty"`
	// P is the U test's p-value, for unpaired samples only.
	P *float64 `json:"p,omitempty"`
	// Outliers counts the pairs that lie far from the rest. They are kept.
	Outliers int `json:"outliers,omitempty"`
	// Suspect marks a gain so large that the work was probably optimised away.
	Suspect bool `json:"suspect,omitempty"`
	// NewlySkipped marks a benchmark that runs at base and skips at head.
	NewlySkipped bool `json:"newly_skipped,omitempty"`
	// Max is the policy's limit, where head is above it.
	Max *float64 `json:"max,omitempty"`
	// Accepted is the policy's reason for letting a loss through.
	Accepted string `json:"accepted,omitempty"`
	// Blocks is the outcome that this row forces on the run, if any.
	Blocks Outcome `json:"blocks,omitempty"`
	// Missing is the evidence that a gate lacks for this row, and Remedy the step that would settle it.
	Missing string `json:"missing,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	// Notes has the row's own remarks, then its group's.
	Notes []string `json:"notes,omitempty"`
	// Output is what a failed or skipped side printed.
	Output string         `json:"output,omitempty"`
	Causes []record.Cause `json:"causes,omitempty"`
	// Hotspots are head's dearest lines, where it was profiled.
	Hotspots     []record.Hotspot `json:"hotspots,omitempty"`
	BaseHotspots []record.Hotspot `json:"base_hotspots,omitempty"`

	Threshold float64          `json:"-"`
	Direction metric.Direction `json:"-"`
	// Entry is the head side.
	Entry *record.Entry `json:"-"`

	// nanos is head's time per operation, whatever the row's unit.
	nanos   float64
	regime  record.Regime
	finding Finding
	// open marks a row that more samples could decide.
	open bool
	// loss marks a row that is worse, or would be but for an edit.
	loss bool
	// whole marks the one row of a pair with no figures, which stands for all its units.
	whole bool
	// stale marks figures of code that may not be either side's own.
	stale bool
}

// Interval is head/base with its confidence interval. Too few samples leave
// Low and High nil.
type Interval struct {
	Ratio float64  `json:"ratio"`
	Low   *float64 `json:"low,omitempty"`
	High  *float64 `json:"high,omitempty"`
}

// Standing is one side's place in a ranking by time.
type Standing struct {
	Entry *record.Entry
	// Rank is from 1 and equal for ties.
	Rank int
	// Time is the side's ns/op.
	Time float64
	// Ahead is the direct comparison with the side listed before it, or nil for the first.
	Ahead *Row
	// Undecided is set if it shares the rank before it for want of evidence, and not for sameness.
	Undecided bool
}

// Table is one group, judged.
type Table struct {
	Group *record.Group
	// Rows has each side but the baseline in turn, with all its units.
	Rows []*Row
	// Standings lists the measured sides, baseline included, fastest first.
	// It is nil unless variants, or several heads, are ranked.
	Standings []Standing

	// before is the group as base's policy judges it, if the change edits the policy.
	before *Table
	judge  judge
}

// Result is a judged run.
type Result struct {
	Run     *record.Run
	Tables  []*Table
	Outcome Outcome
	// Errors say what ended or damaged the run, and Missing what evidence it lacks and how to get it.
	Errors, Missing []string
	// Waived are the losses that base's policy would have blocked, as it judges them.
	Waived []*Row
}

// Reasons returns all that speaks against a pass, other than rows that block.
func (r *Result) Reasons() []string { return slices.Concat(r.Errors, r.Missing) }

// Rows returns the rows of all tables.
func (r *Result) Rows() []*Row {
	rows := []*Row{}
	for _, t := range r.Tables {
		rows = append(rows, t.Rows...)
	}
	return rows
}
