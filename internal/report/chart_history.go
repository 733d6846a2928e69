package report

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// historyChart draws one benchmark's time against the fixed base, commit by commit.
func historyChart(commits []*match, revisions map[string]record.Revision) *chart {
	rows := filter(mapped(commits, func(m *match) *compare.Row { return m.timeRow() }), func(r *compare.Row) bool { return r != nil })
	if !slices.ContainsFunc(rows, hasRatio) {
		return nil
	}
	base := commits[0].table.Group.Entries[0].Side
	c := newChart("history", commits[0].name, "time against "+base+", commit by commit", timelineChart, 280)
	const left, top, bottom = 56, 60, 236
	y := ratioAxis(rows, bottom, top)
	for _, tick := range y.ratioTicks(5) {
		c.gridLine(left, y.at(tick), timelineChart-16, y.at(tick), tick == 1)
		c.label(left-6, y.at(tick)+4, "end faint", ratioTick(tick))
	}
	// Commits that were not measured take up room too.
	places, last := map[string]int{}, 0
	for _, r := range rows {
		last = max(last+1, revisions[r.Head].Place-revisions[base].Place)
		places[r.Head] = last
	}
	xOf := func(side string) float64 {
		return left + 32 + float64((timelineChart-left-80)*places[side])/float64(last)
	}
	labelled := math.Inf(-1)
	name := func(side string) {
		if x := xOf(side); x-labelled >= 80 {
			labelled = x
			c.label(x, bottom+22, "middle faint", clip(plain(side), 10))
		}
	}
	name(base)
	trend := []point{{xOf(base), y.at(1)}}
	c.dot(xOf(base), y.at(1), string(faint), sayf("%s: base", base))
	steps := stepsOf(commits)
	for _, r := range rows {
		x := xOf(r.Head)
		name(r.Head)
		if jumps := steps[r.Entry]; jumps != nil && jumps[0].Unit == metric.Time {
			colour := map[compare.Verdict]tone{compare.Worse: bad, compare.Better: good}[jumps[0].Verdict]
			between := (x + xOf(jumps[0].From)) / 2
			c.polyline("cross "+string(colour), point{between, top}, point{between, bottom})
			c.label(between, top-4, "middle "+string(colour), roughChange(jumps[0].Ratio).text())
		}
		if r.Entry.State == record.Unchanged {
			trend = append(trend, point{x, y.at(1)})
			c.dot(x, y.at(1), string(faint), sayf("%s: the same code as base", r.Head))
			continue
		}
		if !hasRatio(r) {
			c.label(x, bottom+8, "middle doubt", "×")
			continue
		}
		trend = append(trend, point{x, y.at(r.Ratio)})
		if hasBounds(r) {
			c.polyline("whisker "+string(toneOf(r)), point{x, y.at(*r.Low)}, point{x, y.at(*r.High)})
		}
		c.dot(x, y.at(r.Ratio), string(toneOf(r)), sayf("%s %s: %s %s", r.Head, clip(revisions[r.Head].Subject, 80), change(r), interval(r)))
	}
	c.polyline("trend faint", trend...)
	return c
}
