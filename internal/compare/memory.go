package compare

import (
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"
)

// fromZero reports whether base allocates nothing but strays.
func (r *Row) fromZero(pairs []pair) bool {
	return r.Unit.Exact() && median(column(pairs, baseOf)) < r.Unit.Floor()
}

// judgeSmallAllocation calls a difference below the floor the same, and reports whether it did.
func (r *Row) judgeSmallAllocation(pairs []pair) bool {
	if len(pairs) < FewestRounds {
		return false
	}
	gap := math.Abs(median(column(pairs, gapOf)))
	level := median(column(pairs, baseOf))
	if gap*r.amortisation(pairs) >= r.Unit.Floor() && !r.onlyStrays(pairs) {
		return false
	}
	r.Verdict = Same
	if level >= r.Unit.Floor() && gap <= r.Threshold*level {
		ratios := column(pairs, func(p pair) float64 { return 1 + gapOf(p)/level })
		low, high := moremath.Bounds(ratios)
		r.Interval = &Interval{Ratio: median(ratios), Low: new(max(low, lowerEdge(r.Threshold))), High: new(min(high, 1+r.Threshold))}
	}
	return true
}

// onlyStrays reports whether the sides agree at their best and never differ by
// more than the runtime allocates for itself, which in a sample of few
// operations can pass the floor. Strays only ever add, and not to every process.
func (r *Row) onlyStrays(pairs []pair) bool {
	best := slices.Min(column(pairs, headOf)) - slices.Min(column(pairs, baseOf))
	return math.Abs(best) < r.Unit.Floor() && median(column(pairs, func(p pair) float64 { return math.Abs(gapOf(p)) * float64(p.n) })) <= r.Unit.Strays()
}

// dropStrays reads head's figures below the floor as 0, so that a fall to nothing has the ratio 0.
func (r *Row) dropStrays(pairs []pair) {
	for i, p := range pairs {
		if p.head < r.Unit.Floor() && p.head < p.base {
			pairs[i].head = 0
		}
	}
}

// amortisation is how far a difference would shrink in go test's one-second
// run. A buffer allocated once costs the same whatever N is, and short samples
// would overstate it; N varies between rounds, which tells the two kinds apart.
func (r *Row) amortisation(pairs []pair) float64 {
	spread := func(xs []float64) float64 { return moremath.StdDev(xs) / math.Abs(moremath.Mean(xs)) }
	counts := column(pairs, func(p pair) float64 { return float64(p.n) })
	totals := column(pairs, func(p pair) float64 { return gapOf(p) * float64(p.n) })
	if r.nanos > 0 && spread(totals) < spread(counts)/4 {
		return min(1, median(counts)*r.nanos/1e9)
	}
	return 1
}
