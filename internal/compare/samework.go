package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// mostCheckRounds in one layout are cheaper than what would follow them.
	mostCheckRounds = 28
	// dataLuck is how far equal work has been seen to differ in every layout, which all have the same data addresses.
	dataLuck = 0.05
)

// judgeCheck decides a row whose sides are known to do the same work. It is the same once its
// estimate agrees with that, and its interval rules out a large change. It is never anything else:
// a check that points elsewhere moves to a matched layout, and then gives way to the usual samples.
func (j judge) judgeCheck(r *Row, base, head *record.Entry, alpha float64) {
	all := pairsOf(base, head, r.regime, r.Unit)
	pairs := slices.Clone(matched(all))
	ownLayout := slices.ContainsFunc(pairs, func(p pair) bool { return p.layout == 1 })
	for i := range pairs {
		pairs[i].layout = 0 // it is about this one
	}
	r.nanos = 0 // equal work at an equal N leaves nothing to amortise
	r.judgePairs(pairs, j.group, alpha)
	if r.Interval != nil && !r.Unit.Exact() {
		r.HeadValue = new(*r.BaseValue * r.Ratio)
	}
	if r.Direction == metric.Neither {
		return
	}
	band, doubt := max(r.Threshold, dataLuck), max(r.Threshold, tolerableDoubt)
	if r.Unit.Exact() {
		band = r.Threshold
	}
	bounded := r.Interval != nil && r.Low != nil
	agrees := r.Verdict == Same || bounded && math.Abs(r.Ratio-1) <= band && *r.Low >= lowerEdge(doubt) && *r.High <= 1+doubt
	elsewhere := r.Verdict.Changed() || bounded && (*r.Low > 1+band || *r.High < lowerEdge(band)) || len(pairs) >= mostCheckRounds
	r.open = true
	switch {
	case len(pairs) >= NextLook(0) && agrees:
		r.Verdict, r.loss, r.open = Same, false, false
	case len(all) > 2*mostCheckRounds || len(pairs) >= NextLook(0) && elsewhere && (!ownLayout || r.Unit.Exact()):
		r.withhold(Disagrees)
	case len(pairs) >= NextLook(0) && elsewhere:
		r.withhold(Doubtful)
	default:
		r.withhold(Unaudited)
	}
}
