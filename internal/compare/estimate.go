package compare

import (
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"
	"github.com/montanaflynn/stats"
)

// looks are the numbers of rounds at which sampling may stop, each with its
// part of the error allowance. The parts add up to 1, so a verdict holds
// however many looks it took.
var looks = []struct {
	rounds int
	part   float64
}{
	{6, .13}, {9, .10}, {13, .10}, {19, .11}, {28, .11}, {39, .10}, {51, .09},
	{64, .08}, {79, .06}, {96, .05}, {144, .03}, {216, .02}, {324, .02},
	// Only a long budget gets here. What the looks save by overlap covers these.
	{486, .005}, {729, .003}, {1094, .002}, {1640, .001},
}

// NextLook returns the first look after the given number of rounds, or 0 when there is none.
func NextLook(rounds int) int {
	for _, l := range looks {
		if l.rounds > rounds {
			return l.rounds
		}
	}
	return 0
}

// lookPart is the allowance of the look at or after rounds. A budget that ends
// between two looks brings the later one forward.
func lookPart(rounds int) float64 {
	for _, l := range looks {
		if l.rounds >= rounds {
			return l.part
		}
	}
	return looks[len(looks)-1].part
}

// estimate is the centre of some paired differences, and how sure it is.
type estimate struct {
	centre, stdErr float64
	freedom        int
	// units is the number of independent observations: layouts, or else rounds.
	units    int
	outliers int
}

// FewestRounds is the fewest observations that give an interval.
const FewestRounds = 3

// estimateOf takes one difference a pair. Pairs that share a link layout share
// its luck, so they count as one observation.
func estimateOf(pairs []pair, difference func(pair) float64) estimate {
	all := column(pairs, difference)
	var xs []float64
	strata := map[string][]float64{}
	for _, within := range byLayout(pairs) {
		x, halves := trimmed(column(within, difference), (len(within)+1)/4).centre, within[0].halves
		xs, strata[halves] = append(xs, x), append(strata[halves], x)
	}
	e, ok := stratified(strata)
	if !ok {
		e = robust(xs)
	}
	if far, err := stats.QuartileOutliers(all); err == nil && e.stdErr > 1e-9 && len(all) >= 8 {
		e.outliers = len(far.Extreme)
	}
	return e
}

// robust trims late: among few layouts, a run of equal luck with its one
// exception trimmed away would look like certainty.
func robust(xs []float64) estimate { return trimmed(xs, max(0, len(xs)-3)/7) }

// trimmed is Yuen's estimate: the mean without the cut largest and smallest,
// and its error from the winsorised variance. It sorts and overwrites xs.
func trimmed(xs []float64, cut int) estimate {
	slices.Sort(xs)
	n := len(xs)
	kept := n - 2*cut
	e := estimate{centre: moremath.Mean(xs[cut : n-cut]), freedom: kept - 1, units: n}
	if kept > 1 {
		for i := range cut {
			xs[i], xs[n-1-i] = xs[cut], xs[n-1-cut]
		}
		e.stdErr = math.Sqrt(moremath.Variance(xs) * float64(n-1) / float64(kept*(kept-1)))
	}
	return e
}

// margin is half the width of the two-sided interval that misses with probability alpha.
func (e estimate) margin(alpha float64) float64 {
	if e.units < FewestRounds {
		return math.Inf(1)
	}
	if e.stdErr == 0 {
		return 0
	}
	return e.stdErr * tQuantile(e.freedom, alpha)
}

func median(xs []float64) float64 {
	m, err := stats.Median(xs)
	if err != nil {
		return 0
	}
	return m
}
