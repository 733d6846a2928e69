package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// layoutLuck is how far equal work commonly differs in one layout.
const layoutLuck = 0.05

// judgeCheck decides a row whose sides are known to do the same work. It is the same once its
// estimate agrees with that, and its interval rules out a large change. Until then it is open.
func (j judge) judgeCheck(r *Row, base, head *record.Entry, alpha float64) {
	pairs := matched(pairsOf(base, head, r.regime, r.Unit))
	for i := range pairs {
		pairs[i].layout = 0 // it is about this one
	}
	r.nanos = 0 // equal work at an equal N leaves nothing to amortise
	if r.Unit.Exact() || len(pairs) == 0 || slices.ContainsFunc(pairs, pair.touchesZero) {
		r.judgePairs(pairs, j.group, alpha)
	} else {
		// Rounds this short either meet a disturbance or do not, so the middle half says most.
		est := trimmed(column(pairs, logRatio), (len(pairs)-1)/4)
		margin := est.margin(rowAlpha * overlap * lookPart(len(pairs)))
		reach := span{math.Exp(est.centre - margin), math.Exp(est.centre + margin)}
		r.decide(evidence{ratio: math.Exp(est.centre), row: reach, run: reach})
		r.Samples = len(pairs)
	}
	if r.Direction == metric.Neither {
		return
	}
	band, doubt := max(r.Threshold, layoutLuck), max(r.Threshold, tolerableDoubt)
	if r.Unit.Exact() {
		band = r.Threshold
	}
	bounded := r.Interval != nil && r.Low != nil
	agrees := r.Verdict == Same || bounded && math.Abs(r.Ratio-1) <= band && *r.Low >= lowerEdge(doubt) && *r.High <= 1+doubt
	if r.open = !agrees; agrees {
		r.Verdict, r.loss = Same, false
	} else {
		r.withhold(Unaudited)
	}
}
