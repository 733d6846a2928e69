package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/record"
)

// Agreement is how a pair's turns compare with its shared-core rounds.
type Agreement int

// The degrees of agreement.
const (
	Agrees Agreement = iota
	// Doubtful turns point elsewhere, but are too few to tell.
	Doubtful
	Disagrees
)

// CrossCheck holds a pair's shared-core time ratio against its turns. Turns are
// noisy, so this sees only a gross error; a ratio far from 1 may be off by more
// before it matters.
func CrossCheck(base, head *record.Entry) Agreement {
	shared, solo := pairsOf(base, head, record.Shared, record.Time), pairsOf(base, head, record.Turns, record.Time)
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
