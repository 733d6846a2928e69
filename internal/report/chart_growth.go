package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

// growthChart draws time against size on log axes, with each side's exponent and the crossovers.
func growthChart(name string, s compare.Sweep, colours palette) *chart {
	const left, right, top, bottom, legendTop, legendStep = 58, narrowChart - 16, 50, 220, 262, 17
	key := clip(plain(s.Key), 12)
	perLine := 2
	if slices.ContainsFunc(s.Curves, func(curve compare.Curve) bool { return len(curve.Side)+len(key) > 19 }) {
		perLine = 1
	}
	c := newChart("growth", name, "time per operation against "+s.Key+", log axes", narrowChart, legendTop+legendStep*((len(s.Curves)+perLine-1)/perLine))
	var sizes, nanos []float64
	for _, curve := range s.Curves {
		for _, p := range curve.Points {
			sizes, nanos = append(sizes, p.Size), append(nanos, p.Time)
		}
	}
	// A flat curve should look flat, so the time axis spans at least a doubling.
	x, y := logAxis(sizes, left, right), logAxis(append(nanos, slices.Min(nanos)/1.4, slices.Min(nanos)*1.4), bottom, top)
	for _, tick := range y.ticks(5) {
		c.gridLine(left, y.at(tick), right, y.at(tick), false)
		size, unit := scaledTime(tick)
		c.label(left-6, y.at(tick)+4, "end faint", short(size, 3)+" "+unit)
	}
	slices.Sort(sizes)
	labelled := math.Inf(-1)
	for _, size := range slices.Compact(sizes) {
		if at := x.at(size); at-labelled >= 40 {
			labelled = at
			c.gridLine(at, top, at, bottom, false)
			c.label(at, bottom+16, "middle faint", short(size, 6))
		}
	}
	for _, cross := range s.Crossovers {
		at := x.at(cross.At.Size)
		c.polyline("cross", point{at, top}, point{at, bottom})
		class, offset := "", 4.0
		if at > (left+right)/2 {
			class, offset = "end", -4
		}
		c.label(at+offset, top+10+12*float64(slices.Index(s.Crossovers, cross)), class, key+"≈"+short(rounded(cross.At.Size), 6))
	}
	for i, curve := range s.Curves {
		colour := colours.class(curve.Side)
		c.polyline("curve "+colour, mapped(curve.Points, func(p compare.Point) point { return point{x.at(p.Size), y.at(p.Time)} })...)
		for _, p := range curve.Points {
			c.dot(x.at(p.Size), y.at(p.Time), colour, sayf("%s %s", clip(curve.Side, 60), amount(p.Time, metric.Time)))
		}
		legend := point{float64(14 + i%perLine*narrowChart/2), float64(legendTop + i/perLine*legendStep)}
		c.polyline("curve "+colour, point{legend.x, legend.y - 4}, point{legend.x + 12, legend.y - 4})
		exponent := strings.Replace(fmt.Sprintf("%.1f", curve.Exponent), "-0.0", "0.0", 1)
		c.label(legend.x+17, legend.y, "", fmt.Sprintf("%s ∝ %s^%s", clip(plain(curve.Side), 36), key, exponent))
	}
	return c
}
