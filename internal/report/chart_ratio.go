package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// mostRatios is how many benchmarks the overview draws.
const mostRatios = 40

// ratioCharts are the overview of report.md, whose tables cannot draw: one for
// a comparison, and one for each family of a ranking.
func (d *document) ratioCharts() []*chart {
	matches := filter(d.matches, func(m *match) bool {
		return hasRatio(m.timeRow()) && m.timeRow().Verdict != compare.Edited
	})
	switch kind := d.res.Run.Kind; {
	case matches == nil || kind == record.History || kind == record.Bisect:
		return nil
	case !kind.Ranks():
		return []*chart{ratioChart("Time", sortedWorstFirst(matches), compare.Ranked(d.res.Run), mapped(d.res.Run.Revisions, func(rev record.Revision) string { return rev.Side }))}
	}
	palettes := d.palettes()
	familyOf := func(m *match) family { return familyIn(m.table.Group.Package, m.table.Group.Name) }
	families := partition(matches, familyOf)
	return mapped(families[:min(len(families), mostFamilies)], func(matches []*match) *chart {
		return ratioChart(d.familyOf(matches[0].table)+": time", matches, true, palettes[familyOf(matches[0])])
	})
}

// ratioChart draws each benchmark's time ratios with their intervals. Ranked
// sides are told apart by colour; a single head has the colour of its verdict.
func ratioChart(title string, matches []*match, ranked bool, colours palette) *chart {
	benchmarks := partition(matches, func(m *match) *compare.Table { return m.table })
	subtitle := phrase("with intervals; left of 1× is faster")
	if len(benchmarks) > mostRatios {
		subtitle += sayf("; the first %d of %d benchmarks", mostRatios, len(benchmarks))
		benchmarks = benchmarks[:mostRatios]
	}
	rows := mapped(slices.Concat(benchmarks...), func(m *match) *compare.Row { return m.timeRow() })
	var rivals []string
	bases := distinct(mapped(rows, func(r *compare.Row) phrase { return prose(r.Base) }))
	if ranked {
		rivals = distinct(mapped(rows, func(r *compare.Row) string { return r.Head }))
	}

	const left, right, top, step, perLine = 320, wideChart - 24, 50, 22, 5
	bottom := float64(top + step*len(benchmarks))
	c := newChart("ratios", title+" against "+list(bases, 2).text(), subtitle.text(), wideChart, int(bottom)+28+18*((len(rivals)+perLine-1)/perLine))
	x := ratioAxis(rows, left, right)
	for _, tick := range x.ratioTicks(7) {
		c.gridLine(x.at(tick), top, x.at(tick), bottom, tick == 1)
		c.label(x.at(tick), bottom+16, "middle faint", ratioTick(tick))
	}
	for i, sides := range benchmarks {
		middle := top + step*(float64(i)+0.5)
		c.label(left-10, middle+4, "end", clip(plain(sides[0].name), 46))
		c.gridLine(left, middle+step/2, right, middle+step/2, false)
		for k, m := range sides {
			r := m.timeRow()
			class := string(toneOf(r))
			if rivals != nil {
				class = colours.class(r.Head)
			}
			y := middle + 14*((float64(k)+0.5)/float64(len(sides))-0.5)
			if hasBounds(r) {
				c.polyline("whisker "+class, point{x.at(*r.Low), y}, point{x.at(*r.High), y})
			}
			c.dot(x.at(r.Ratio), y, class, literal(r.Head)+" "+times(r.Ratio))
		}
	}
	for i, side := range rivals {
		at := point{float64(20 + i%perLine*wideChart/perLine), bottom + float64(36+i/perLine*18)}
		c.dot(at.x, at.y-4, colours.class(side), literal(side))
		c.label(at.x+9, at.y, "", clip(plain(side), 22))
	}
	return c
}
