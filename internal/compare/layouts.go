package compare

import (
	"slices"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// matched leaves out go test's own layout, once there are enough rounds in
// others. It alone places the sides' code differently, and would stand out from the rest.
func matched(pairs []pair) []pair {
	if rest := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.layout == 1 }); len(rest) >= minUnits {
		return rest
	}
	return pairs
}

// ShareWithinLayouts is the part of the variance between a pair's layouts that more rounds in the same ones would take away.
// It is 1 until some layout has had several.
func ShareWithinLayouts(base, head *record.Entry, regime record.Regime, unit metric.Unit) float64 {
	byLayout := map[int][]float64{}
	for _, p := range matched(pairsOf(base, head, regime, unit)) {
		byLayout[p.layout] = append(byLayout[p.layout], logRatio(p))
	}
	var means, shares []float64
	var squares, freedom float64
	for _, xs := range byLayout {
		means, shares = append(means, moremath.Mean(xs)), append(shares, 1/float64(len(xs)))
		if len(xs) > 1 {
			squares, freedom = squares+moremath.Variance(xs)*float64(len(xs)-1), freedom+float64(len(xs)-1)
		}
	}
	if freedom == 0 {
		return 1
	}
	return squares / freedom * moremath.Mean(shares) / moremath.Variance(means)
}
