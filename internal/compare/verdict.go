package compare

import (
	"math"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// rowAlpha is how often one row's interval may miss the truth.
	rowAlpha = 0.05
	// overlap is what a row's looks save by sharing their samples: an interval
	// that misses at one look often misses at the next, and that is one error.
	overlap = 1.35
	// RunAlpha is how often a whole run on equal code may show any change.
	RunAlpha = 0.01
	// A comparison's allowance goes to the test of its time, to a run of lucky
	// layouts, and to all its other units together.
	timePart, luckPart, otherPart = 0.6, 0.2, 0.2
)

// span is an interval of head/base. An open end is 0 or +Inf.
type span struct{ low, high float64 }

// evidence is what the samples say about head/base.
type evidence struct {
	ratio float64
	// row holds at the rate of one row, and run at that of the whole run.
	row, run span
}

// decide sets the row's interval and verdict. The row's own interval settles
// sameness and the size of a change. That there is a change at all must also
// hold at the whole run's rate; where it does not, that wider interval is the
// one shown, so the verdict can always be read off the figures.
func (r *Row) decide(e evidence) {
	t := r.Threshold
	rose := e.ratio > 1+t && e.row.low > 1+t/3
	fell := e.ratio < lowerEdge(t) && e.row.high < lowerEdge(t/3)
	shown := e.row
	switch {
	case rose && e.run.low > 1:
		r.moved(metric.Higher)
	case fell && e.run.high < 1:
		r.moved(metric.Lower)
	case e.row.low >= lowerEdge(t) && e.row.high <= 1+t:
		r.Verdict = Same
	default:
		r.leaveOpen()
		if rose || fell {
			shown = e.run
		}
	}
	r.Interval = &Interval{Ratio: e.ratio}
	if !math.IsInf(shown.high, 0) {
		r.Low, r.High = &shown.low, &shown.high
	}
	if reach := e.run.high/e.ratio - 1; !math.IsInf(reach, 0) && !math.IsNaN(reach) && !r.Verdict.Changed() {
		r.Detectable = max(t, reach)
	}
}

// lowerEdge is the ratio at which a fall passes threshold t. No fall reaches
// 100%, so from a half on, the edge approaches 0 as the rise's edge grows.
func lowerEdge(t float64) float64 {
	if t <= 0.5 {
		return 1 - t
	}
	return 0.75 / (1 + t)
}

// moved gives the verdict for a proven move in the given direction.
func (r *Row) moved(toward metric.Direction) {
	switch r.Direction {
	case metric.Neither:
	case toward:
		r.Verdict = Better
	default:
		r.Verdict, r.loss = Worse, true
	}
}

func (r *Row) leaveOpen() {
	if r.Direction != metric.Neither {
		r.Verdict, r.open = Unclear, true
	}
}

// allowance is the chance of a false alarm that one row may take.
func allowance(run *record.Run, unit metric.Unit, units int) float64 {
	alpha := RunAlpha / float64(max(1, run.Comparisons))
	// A derived unit raises the same alarm, not a second one.
	if metric.Time.Covers(unit) {
		return alpha * timePart
	}
	return alpha * otherPart / float64(max(1, units-1))
}
