package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// This file judges what only run folders of format 1 hold, so that they keep their rows.

// coverTurns widens the interval of a very large ratio on a shared core to hold
// the ratio in turns. The verdict is safe,
// but sides that crowd each other out of the caches can put the size far off.
func (r *Row) coverTurns(base, head *record.Entry) {
	const large, agreed = 3, 0.1
	solo := column(pairsOf(base, head, record.Regime{Method: record.Turns}, r.Unit), logRatio)
	if r.Method != record.Shared || len(solo) == 0 || r.Interval == nil || r.Low == nil || r.Size() < math.Log(large) {
		return
	}
	alone := median(solo)
	// The turns of a busy machine may say anything, and must not reach back to no change.
	if offset := math.Abs(alone - math.Log(r.Ratio)); offset > agreed && offset < r.Size()/2 {
		*r.Low, *r.High = min(*r.Low, math.Exp(alone)), max(*r.High, math.Exp(alone))
	}
}

// judgeUnaudited pairs memory only at equal N, for which there may be samples of its own.
func (j judge) judgeUnaudited(r *Row, base, head *record.Entry, alpha float64) {
	pairsIn := func(regime record.Regime) []pair {
		return slices.DeleteFunc(pairsOf(base, head, regime, r.Unit), func(p pair) bool { return r.Unit.Exact() && p.unequal })
	}
	pairs := pairsIn(r.regime)
	if r.Unit.Exact() && 2*len(pairs) <= len(pairsOf(base, head, r.regime, metric.Time)) {
		if max(*r.BaseValue, *r.HeadValue) < r.Unit.Floor() {
			r.Verdict = Same
			return
		}
		r.Method, pairs = record.Counts, pairsIn(record.Regime{Method: record.Counts})
	}
	if r.judgePairs(pairs, j.group, alpha); r.Interval != nil && !r.Unit.Exact() {
		r.coverTurns(base, head)
	}
}
