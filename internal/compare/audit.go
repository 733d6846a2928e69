package compare

import (
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// A Finding is what the samples of go test's own length say of the shorter ones.
type Finding int

// The findings. Only under the first does a verdict stand.
const (
	Agrees Finding = iota
	Unaudited
	// Doubtful audits point elsewhere, but they or the samples are too few or too scattered to tell.
	Doubtful
	Disagrees
)

// mostAudits is how many must point elsewhere before short samples are given up.
const mostAudits = 3

// judgeAudited decides a row from its short samples, and lets the verdict stand only if the audit agrees.
func (j judge) judgeAudited(r *Row, base, head *record.Entry, alpha float64) {
	pairs, audits := pairsOf(base, head, r.regime, r.Unit), pairsOf(base, head, r.regime.Audit(), r.Unit)
	r.judgePairs(matched(pairs), j.group, alpha)
	if r.Interval != nil && r.Low != nil && j.run.Precision > 0 && r.Direction != metric.Neither {
		r.open = r.open || (*r.High-*r.Low)/2 > j.run.Precision*r.Ratio
	}
	if r.belowFloor(pairs, rowAlpha) {
		r.Verdict, r.open, r.loss, r.Interval, r.Detectable = Same, false, false, nil, 0
	}
	if r.regime.Length != record.Full && r.Direction != metric.Neither {
		r.withhold(r.audit(pairs, audits))
	}
}

// withhold takes back a verdict that the audit does not bear out.
func (r *Row) withhold(f Finding) {
	if r.finding = f; f != Agrees {
		r.Verdict, r.loss, r.Detectable = Unclear, false, 0
	}
}

// audit holds short pairs against those of go test's length.
func (r *Row) audit(pairs, audits []pair) Finding {
	switch {
	case len(audits) == 0:
		return Unaudited
	case len(pairs) == 0:
		return Doubtful
	case r.Unit == metric.Time && len(pairs) >= FewestRounds && !sameLevel(pairs, audits):
		return Disagrees
	}
	contrast := logRatio
	if all := slices.Concat(pairs, audits); slices.ContainsFunc(all, pair.touchesZero) {
		scale := slices.Max(column(all, func(p pair) float64 { return max(math.Abs(p.base), math.Abs(p.head), math.SmallestNonzeroFloat64) }))
		contrast = func(p pair) float64 { return gapOf(p) / scale }
	}
	expected := estimateOf(matched(pairs), contrast).centre
	band := max(r.Threshold, record.DefaultThreshold)
	if r.Method == record.Turns {
		band += wallNoise
	}
	// A layout's luck is the same at any length, so an audit may lie anywhere from the mean to its own layout's figure.
	misses := column(audits, func(a pair) float64 {
		own := expected
		if alike := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.layout != a.layout }); len(alike) > 0 {
			own = median(column(alike, contrast))
		}
		return contrast(a) - min(max(contrast(a), min(own, expected)), max(own, expected))
	})
	miss, tolerance := median(misses), band+0.1*math.Abs(expected)
	// However near they are, the audits must not point to another verdict.
	switch {
	case r.Verdict.Changed() && miss*expected < 0:
		tolerance = min(tolerance, math.Abs(expected)/2)
	case r.Verdict == Same && miss*expected > 0:
		tolerance = band - math.Abs(expected)
	}
	switch low, high := moremath.Bounds(misses); {
	case math.Abs(miss) <= tolerance:
		return Agrees
	case len(audits) < mostAudits || len(pairs) < NextLook(0) || low < 0 && high > 0:
		return Doubtful
	case audits[len(audits)-1].round < pairs[0].round:
		// These were singled out for ending the regime before, which their own luck may have done.
		return Doubtful
	}
	return Disagrees
}

// wallNoise is how far the machine alone moves the ratio of two runs in turn, on the wall clock.
const wallNoise = 0.05

// sameLevel reports whether short samples take about as long as audits. If not, they measure
// something else, such as a cold start, in which a change could hide though the ratios agree.
func sameLevel(pairs, audits []pair) bool {
	const moods = 1.4
	for _, side := range []func(pair) float64{baseOf, headOf} {
		short, full := column(pairs, side), column(audits, side)
		if slices.Min(full) > moods*slices.Max(short) || slices.Max(full) < slices.Min(short)/moods {
			return false
		}
	}
	return true
}

// judgeCount decides a row of an exact unit. The audit's counts are go test's own, and short
// samples add to them only where they are alike: a short one overstates what is allocated once.
func (j judge) judgeCount(r *Row, base, head *record.Entry, alpha float64) {
	audits := pairsOf(base, head, r.regime.Audit(), r.Unit)
	if len(audits) == 0 {
		r.judgePairs(pairsOf(base, head, r.regime, r.Unit), j.group, alpha)
		r.open = false
		r.withhold(Unaudited)
		return
	}
	near := func(a, b, part float64) bool { return math.Abs(a-b) < max(r.Unit.Floor(), part*min(a, b)) }
	pairs := audits
	if r.regime.Length != record.Full {
		reach := func(side func(pair) float64, p pair) bool {
			return near(side(p), median(column(audits, side)), r.Threshold)
		}
		short := pairsOf(base, head, r.regime, r.Unit)
		// What both sides allocate once in a call is no difference between them.
		level := median(column(audits, baseOf))
		if once := median(column(short, baseOf)) - level; once > r.Threshold*level && level >= r.Unit.Floor() {
			for i := range short {
				short[i].base, short[i].head = short[i].base-once, short[i].head-once
			}
		}
		if alike := slices.DeleteFunc(slices.Clone(short), func(p pair) bool { return !reach(baseOf, p) || !reach(headOf, p) }); 2*len(alike) >= len(short) {
			pairs = slices.Concat(audits, short)
		}
	}
	for i := range pairs {
		pairs[i].layout, pairs[i].halves = 0, "" // which have no bearing on a count
	}
	r.nanos = 0 // nothing is left to amortise
	r.judgePairs(pairs, j.group, alpha)
	steady := !slices.ContainsFunc(audits, func(p pair) bool { return !near(p.base, p.head, r.Threshold/2) })
	switch {
	case r.open && steady:
		r.Verdict, r.open, r.Interval, r.Detectable = Same, false, nil, 0
	case r.open && len(pairs) == len(audits) && r.regime.Length != record.Full:
		r.open, r.finding = false, Doubtful
	}
}

// Unconfirmed reports whether the row's verdict was withheld because no audit bears it out.
func (r *Row) Unconfirmed() bool { return r.finding != Agrees }
