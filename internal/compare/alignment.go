package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/record"
)

// halvesOf says in which half of a cache line each side's hottest function starts.
func halvesOf(base, head *record.Entry, layout int) string {
	if layout < 1 || layout > min(len(base.Alignment), len(head.Alignment)) {
		return ""
	}
	return base.Alignment[layout-1:layout] + head.Alignment[layout-1:layout]
}

// stratified estimates the mean over all layouts with the luck of alignment taken out.
//
// A tight loop can be a quarter slower in one half of a cache line than in the
// other, and either half is equally likely. Two opposite strata, weighted
// equally, hold each side once in each half, however unevenly they were drawn.
func stratified(strata map[string][]float64) (estimate, bool) {
	if len(strata[""]) > 0 {
		return estimate{}, false
	}
	const fewest = 2
	var adjusted []float64
	weight, sum, fitted := 0.0, 0.0, 0
	for _, opposite := range [][2]string{{"00", "11"}, {"01", "10"}} {
		a, b := strata[opposite[0]], strata[opposite[1]]
		if len(a)+len(b) == 0 {
			continue
		} else if min(len(a), len(b)) < fewest {
			return estimate{}, false
		}
		centres := [2]float64{robust(slices.Clone(a)).centre, robust(slices.Clone(b)).centre}
		middle := (centres[0] + centres[1]) / 2
		for i, stratum := range [][]float64{a, b} {
			for _, x := range stratum {
				adjusted = append(adjusted, x-centres[i]+middle)
			}
		}
		// The number of balanced observations that would be as precise.
		worth := 4 / (1/float64(len(a)) + 1/float64(len(b)))
		weight, sum, fitted = weight+worth, sum+worth*middle, fitted+1
	}
	if fitted == 0 {
		return estimate{}, false
	}
	e := robust(adjusted)
	freedom := e.freedom - fitted
	e.stdErr *= math.Sqrt(float64(e.units) / weight * float64(e.freedom) / float64(freedom))
	e.centre, e.freedom = sum/weight, freedom
	return e, true
}

// Spread is the standard deviation of the log ratio of two sides' time.
func Spread(base, head *record.Entry, regime record.Regime) float64 {
	ratios := Rounds(base, head, regime)
	if len(ratios) < FewestRounds {
		return 0
	}
	return robust(ratios).stdErr * math.Sqrt(float64(len(ratios)))
}
