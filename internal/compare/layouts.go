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
	if rest := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.layout == 1 }); len(rest) >= FewestRounds {
		return rest
	}
	return pairs
}

// byLayout groups the pairs that share a layout's luck. One of no known layout stands alone.
func byLayout(pairs []pair) (groups [][]pair) {
	place := map[int]int{}
	for _, p := range pairs {
		i, met := place[p.layout]
		if !met || p.layout == 0 {
			i, groups = len(groups), append(groups, nil)
		}
		place[p.layout], groups[i] = i, append(groups[i], p)
	}
	return groups
}

// Rounds lists the log ratios of two sides' time that are judged.
func Rounds(base, head *record.Entry, regime record.Regime) []float64 {
	return column(matched(pairsOf(base, head, regime, metric.Time)), logRatio)
}

// ShareWithinLayouts is the part of the variance between a pair's layouts that more rounds in the same ones would take away.
// It is 1 until some layout has had several.
func ShareWithinLayouts(base, head *record.Entry, regime record.Regime, unit metric.Unit) float64 {
	var means, shares []float64
	var squares, freedom float64
	for _, pairs := range byLayout(matched(pairsOf(base, head, regime, unit))) {
		xs := column(pairs, logRatio)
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
