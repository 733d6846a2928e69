package report

import (
	_ "embed"
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
)

// axis maps values from low to high onto positions, by their logarithm.
type axis struct{ low, high, from, to float64 }

// logAxis covers the values, which are above zero, with a margin.
func logAxis(values []float64, from, to float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	margin := math.Exp(max(0.005, (math.Log(high)-math.Log(low))*0.05))
	return axis{low / margin, min(high*margin, math.MaxFloat64), from, to}
}

// at keeps values beyond the axis at its ends.
func (a axis) at(value float64) float64 {
	part := (math.Log(min(max(value, a.low), a.high)) - math.Log(a.low)) / (math.Log(a.high) - math.Log(a.low))
	return a.from + part*(a.to-a.from)
}

// ticks returns about n round values: even steps over a short range, and powers of ten over a long one.
func (a axis) ticks(n float64) []float64 {
	var ticks []float64
	decades := math.Log10(a.high) - math.Log10(a.low)
	if decades < 0.7 {
		rough := (a.high - a.low) / n
		power := math.Pow10(int(math.Floor(math.Log10(rough))))
		step := power * []float64{1, 2, 5, 5, 5, 10, 10, 10, 10, 10, 10}[min(10, int(rough/power))]
		for i := math.Ceil(a.low / step); i*step <= a.high; i++ {
			ticks = append(ticks, i*step)
		}
		return ticks
	}
	multiples, stride := []float64{1}, int(math.Ceil(decades/n))
	if 3*decades <= n+1 {
		multiples = []float64{1, 2, 5}
	} else if decades < 2 {
		multiples = []float64{1, 3}
	}
	for power := int(math.Floor(math.Log10(a.low))); power <= int(math.Log10(a.high)); power++ {
		for _, m := range multiples {
			if tick := m * math.Pow10(power); power%stride == 0 && tick >= a.low && tick <= a.high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// hasRatio reports whether the row has a ratio to draw.
func hasRatio(r *compare.Row) bool {
	return r != nil && !r.Suspect && finite(ratioOf(r)) != nil && r.Ratio > 0
}

// ratioAxis covers 1 and the rows' ratios. A very wide interval runs off its ends rather than squeezing the rest.
func ratioAxis(rows []*compare.Row, from, to float64) axis {
	values := []float64{0.96, 1.04}
	for _, r := range filter(rows, hasRatio) {
		values = append(values, r.Ratio)
		if hasBounds(r) {
			values = append(values, max(*r.Low, r.Ratio/1.25), min(*r.High, r.Ratio*1.25))
		}
	}
	return logAxis(values, from, to)
}

// ratioTicks always include 1.
func (a axis) ratioTicks(n float64) []float64 {
	return append(filter(a.ticks(n), func(tick float64) bool { return math.Abs(tick-1) > 1e-9 }), 1)
}

func ratioTick(ratio float64) string { return short(ratio, 3) + "×" }
