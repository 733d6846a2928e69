package compare

import (
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
)

// A heap grows in steps, as slices and maps do. So equal growth can read this far apart
// at equal N, and at unequal N, where one side's run may just have met a doubling.
const (
	stepsAtEqualN   = 0.25
	stepsAtUnequalN = 2
)

// judgeRetained decides a row of retained memory. A leak is plain in any one round, so
// the first settles it if the sides agree there. A difference must show in most of three.
func (r *Row) judgeRetained(pairs []pair) {
	r.Samples = len(pairs)
	above := func(a, b float64, unequal bool) bool {
		steps := stepsAtEqualN
		if unequal {
			steps = stepsAtUnequalN
		}
		return a-b >= r.Unit.Floor() && a > b*(1+max(steps, r.Threshold))
	}
	rises, falls := 0, 0
	for _, p := range pairs {
		if above(p.head, p.base, p.unequal) {
			rises++
		} else if above(p.base, p.head, p.unequal) {
			falls++
		}
	}
	switch {
	case len(pairs) == 0 || rises+falls > 0 && len(pairs) < FewestRounds:
		r.leaveOpen()
		return
	case 2*rises > len(pairs):
		r.moved(metric.Higher)
	case 2*falls > len(pairs):
		r.moved(metric.Lower)
	default:
		r.Verdict = Same
		return
	}
	if !slices.ContainsFunc(pairs, func(p pair) bool { return p.base == 0 }) {
		ratio := *r.HeadValue / *r.BaseValue
		low, high := moremath.Bounds(column(pairs, func(p pair) float64 { return p.head / p.base }))
		r.Interval = &Interval{Ratio: ratio, Low: new(min(low, ratio)), High: new(max(high, ratio))}
	}
}

// belowFloor reports whether a noisy unit's change is too small to count, such as a few pages of peak memory.
func (r *Row) belowFloor(pairs []pair, alpha float64) bool {
	if r.Unit.Floor() == 0 || r.Verdict == Same || len(pairs) < FewestRounds {
		return false
	}
	gap := estimateOf(pairs, gapOf)
	return math.Abs(gap.centre)+gap.margin(alpha) < r.Unit.Floor() || r.Verdict.Changed() && math.Abs(gap.centre) < r.Unit.Floor()
}
