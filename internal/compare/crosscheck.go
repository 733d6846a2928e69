package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Agreement is how the rounds that check a pair compare with those that judge it.
type Agreement int

// The degrees of agreement.
const (
	Agrees Agreement = iota
	// Doubtful rounds point elsewhere, but are too few to tell.
	Doubtful
	Disagrees
)

// CrossCheck holds a pair's shared-core time ratio against its turns. Turns are
// noisy, so this sees only a gross error; a ratio far from 1 may be off by more
// before it matters.
func CrossCheck(base, head *record.Entry) Agreement {
	shared, solo := pairsOf(base, head, record.Shared, metric.Time), pairsOf(base, head, record.Turns, metric.Time)
	if len(shared) == 0 || len(solo) == 0 {
		return Agrees
	}
	expected := median(column(shared, logRatio))
	tolerance := 0.1 + 0.1*math.Abs(expected)
	// A layout's luck is the same under both methods, so hold like against like where there is a like.
	offsets := column(solo, func(p pair) float64 {
		if i := slices.IndexFunc(shared, func(q pair) bool { return q.layout == p.layout }); i >= 0 && p.layout != 0 {
			return logRatio(p) - logRatio(shared[i])
		}
		return logRatio(p) - expected
	})
	if math.Abs(median(offsets)) < tolerance {
		return Agrees
	}
	e, sharedNoise := trimmed(offsets, len(offsets)/6), trimmed(column(shared, logRatio), len(shared)/6)
	if math.Abs(e.centre)-math.Hypot(e.margin(0.02), sharedNoise.margin(0.02)) > tolerance/2 {
		return Disagrees
	}
	return Doubtful
}

// CheckLength holds a pair's time ratio against the log ratios of some much
// longer rounds. They disagree if three in a row fall outside its noise on one side.
func CheckLength(base, head *record.Entry, m record.Method, long []float64, threshold float64) Agreement {
	const noise, enough = 2.5, 3
	short := column(pairsOf(base, head, m, metric.Time), logRatio)
	switch {
	case len(short) < minUnits:
		return Agrees
	case len(long) == 0:
		return Doubtful
	}
	expected := median(short)
	tolerance := max(threshold, noise*Spread(base, head, m)) + 0.1*math.Abs(expected)
	switch {
	case slices.Min(long) < expected+tolerance && slices.Max(long) > expected-tolerance:
		return Agrees
	case len(long) < enough:
		return Doubtful
	}
	return Disagrees
}

// coverTurns widens the interval of a very large ratio on a shared core to hold
// the ratio in turns. CrossCheck lets those differ, since the verdict is safe,
// but sides that crowd each other out of the caches can put the size far off.
func (r *Row) coverTurns(base, head *record.Entry) {
	const large, agreed = 3, 0.1
	solo := column(pairsOf(base, head, record.Turns, r.Unit), logRatio)
	if r.Method != record.Shared || len(solo) == 0 || r.Interval == nil || r.Low == nil || r.Size() < math.Log(large) {
		return
	}
	alone := median(solo)
	// The turns of a busy machine may say anything, and must not reach back to no change.
	if offset := math.Abs(alone - math.Log(r.Ratio)); offset > agreed && offset < r.Size()/2 {
		*r.Low, *r.High = min(*r.Low, math.Exp(alone)), max(*r.High, math.Exp(alone))
	}
}

// Within reports whether two sides' times, if they have been paired, lie within a factor of each other.
func Within(base, head *record.Entry, m record.Method, factor float64) bool {
	ratios := column(pairsOf(base, head, m, metric.Time), logRatio)
	return len(ratios) > 0 && math.Abs(median(ratios)) < math.Log(factor)
}
