package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// judgePairs decides a row from its pairs. alpha is the row's part of the run's allowance.
func (r *Row) judgePairs(pairs []pair, g *record.Group, alpha float64) {
	if r.Samples = len(pairs); r.Samples == 0 {
		r.leaveOpen()
		return
	}
	part := lookPart(len(pairs))
	if r.Unit.Exact() {
		if r.judgeSmallAllocation(pairs) {
			return
		}
		r.dropStrays(pairs)
	}
	if slices.ContainsFunc(pairs, pair.touchesZero) || r.fromZero(pairs) {
		r.judgeDifferences(pairs, alpha*part, rowAlpha*overlap*part)
		return
	}
	est := estimateOf(pairs, logRatio)
	r.Outliers = est.outliers
	timed := !r.Unit.Exact() && est.stdErr > 0
	// On one core the collector's time dilutes a change in the rest, which
	// other cores would not: stretch the outer end to cover that.
	stretch := 1.0
	if timed && r.Method == record.Shared {
		stretch = 1 / (1 - g.CollectorShare)
	}
	spanAt := func(alpha float64) span {
		undiluted := est.centre + math.Copysign(min(math.Abs(est.centre)*(stretch-1), math.Log(stretch)), est.centre)
		return span{math.Exp(min(est.centre, undiluted) - est.margin(alpha)), math.Exp(max(est.centre, undiluted) + est.margin(alpha))}
	}
	e := evidence{ratio: math.Exp(est.centre), row: spanAt(rowAlpha * overlap * part), run: spanAt(alpha * part)}
	if timed && pairs[0].layout != 0 && est.units < layoutsNeeded(alpha*luckPart/timePart) && e.run.low < beyondLayout && e.run.high > 1/beyondLayout {
		e.run = span{min(e.run.low, 1), max(e.run.high, 1)}
	}
	r.decide(e)
}

// beyondLayout is a ratio that code placement alone is not known to produce.
const beyondLayout = 2.2

// layoutsNeeded is the fewest layouts that can prove a change. A hot loop often
// has just two speeds, by alignment, so one layout in four favours a given
// side, and a short run of those has no spread to warn the t statistic.
func layoutsNeeded(alpha float64) int {
	return int(math.Ceil(math.Log(2/alpha) / math.Log(4)))
}

// judgeDifferences handles figures that touch or cross zero, and so have no logarithm.
func (r *Row) judgeDifferences(pairs []pair, runAlpha, rowAlpha float64) {
	est := estimateOf(pairs, gapOf)
	level := median(column(pairs, baseOf))
	if level > 0 && !r.fromZero(pairs) && !slices.ContainsFunc(pairs, func(p pair) bool { return p.head < 0 }) {
		if median(column(pairs, headOf)) == 0 {
			est.centre = -level
		}
		est.centre = max(est.centre, -level)
		spanAt := func(alpha float64) span {
			return span{max(0, 1+(est.centre-est.margin(alpha))/level), 1 + (est.centre+est.margin(alpha))/level}
		}
		r.decide(evidence{ratio: 1 + est.centre/level, row: spanAt(rowAlpha), run: spanAt(runAlpha)})
		return
	}
	r.judgeGap(est.centre, est.margin(runAlpha), level)
}

// judgeGap decides a row that has no ratio, from head less base.
func (r *Row) judgeGap(gap, margin, level float64) {
	band := r.Threshold * math.Abs(level)
	switch {
	case gap > band && gap > margin:
		r.moved(metric.Higher)
	case -gap > band && -gap > margin:
		r.moved(metric.Lower)
	case math.Abs(gap)+margin <= band:
		r.Verdict = Same
	default:
		r.leaveOpen()
	}
}
