package compare

import (
	"fmt"
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// judgeUnpaired decides a row from two sets of samples that were not taken
// together. Its medians and p-value are benchstat's.
func (j judge) judgeUnpaired(r *Row, base, head *record.Entry, alpha float64) {
	u := unpaired{base: j.group.Values(base, r.Unit), head: j.group.Values(head, r.Unit)}
	slices.Sort(u.base)
	slices.Sort(u.head)
	r.Samples = min(len(u.base), len(u.head))

	r.P = new(u.pValue())
	if slices.Contains(j.group.ExactUnits, r.Unit) {
		*r.P, u.exact = 0, true
	} else if r.Unit.Exact() && r.Samples >= FewestRounds {
		// Allocation is counted, not timed: a count that repeats needs no test.
		u.exact = steady(u.base, r.Threshold/3) && steady(u.head, r.Threshold/3)
	}
	const usualUnits = 4 // time, throughput, bytes and allocations
	r.judgeSets(u.thinned(), alpha, samplesNeeded(min(alpha, allowance(j.run, metric.Bytes, usualUnits))))

	switch {
	case j.group.Scope == record.OtherMachine:
		r.withdraw()
	case r.Verdict.Changed() && r.Unit == metric.Bytes && j.amortised(r, base, head):
		r.withdraw()
		r.Notes = append(r.Notes, "this may be a one-off allocation spread over different iteration counts; give both runs the same -benchtime=Nx")
	}
}

// steady reports whether sorted values lie within a fraction of each other.
func steady(values []float64, fraction float64) bool {
	return values[len(values)-1]-values[0] <= fraction*values[0]
}

// judgeSets gives the verdict. alpha is the row's part of the run's allowance,
// and enough the number of samples that would do for every row.
func (r *Row) judgeSets(u unpaired, alpha float64, enough int) {
	level, gap := *r.BaseValue, *r.HeadValue-*r.BaseValue
	floor := r.Unit.Floor()
	// Where the threshold is finer than the floor, the floor decides.
	stray := math.Abs(gap) < floor && r.Threshold*level < floor && r.Samples >= FewestRounds
	switch {
	case stray && (gap != 0 || level == 0 || !u.exact):
		r.Verdict = Same
	case u.base[0] > 0 && u.head[0] > 0 && level >= floor:
		ratio := *r.HeadValue / level
		spanAt := func(alpha float64) span {
			low, high := u.interval(byRatio, alpha)
			return span{min(low, ratio), max(high, ratio)}
		}
		r.decide(evidence{ratio: ratio, row: spanAt(rowAlpha), run: spanAt(alpha)})
	case level > 0 && level >= floor && *r.HeadValue >= 0:
		spanAt := func(alpha float64) span {
			low, high := u.interval(byDifference, alpha)
			return span{max(0, 1+min(low, gap)/level), 1 + max(high, gap)/level}
		}
		r.decide(evidence{ratio: *r.HeadValue / level, row: spanAt(rowAlpha), run: spanAt(alpha)})
	default:
		// Only the end that faces zero bears on whether the figure moved.
		low, high := u.interval(byDifference, alpha)
		margin := max(gap-low, high-gap)
		if gap > 0 && low > 0 {
			margin = max(0, gap-low)
		} else if gap < 0 && high < 0 {
			margin = max(0, high-gap)
		}
		r.judgeGap(gap, margin, level)
	}
	if r.open && !u.exact && u.depth(alpha) == 0 {
		r.Step = fmt.Sprintf("repeat both runs with -count=%d", enough)
		r.Notes = append(r.Notes, fmt.Sprintf("too few samples (%d and %d): %s", len(u.base), len(u.head), r.Step))
	}
}

// withdraw takes back a verdict that the samples support and their origin does not.
func (r *Row) withdraw() {
	r.Verdict, r.loss, r.Detectable = "", false, 0
	r.leaveOpen()
	if r.Interval != nil {
		r.Low, r.High = nil, nil
	}
}

// amortised reports whether neither side allocates on every operation, and
// both allocate about the same in a whole run.
func (j judge) amortised(r *Row, base, head *record.Entry) bool {
	// go test truncates B/op, so each total is known to one byte an operation.
	total := func(e *record.Entry, bytes float64) (low, high float64) {
		var counts []float64
		for s := range e.AllSamples() {
			counts = append(counts, float64(s.N))
		}
		n := moremath.Mean(counts)
		return bytes * n * (1 - r.Threshold), (bytes + 1) * n * (1 + r.Threshold)
	}
	for _, e := range []*record.Entry{base, head} {
		if allocs := j.group.Values(e, metric.Allocs); len(allocs) == 0 || median(allocs) > 0 {
			return false
		}
	}
	baseLow, baseHigh := total(base, *r.BaseValue)
	headLow, headHigh := total(head, *r.HeadValue)
	return baseLow < headHigh && headLow < baseHigh
}
