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
	if len(rows) < 2 || !slices.ContainsFunc(rows, hasRatio) {
		return nil
	}
	c := newChart("history", commits[0].name, "time against "+commits[0].table.Group.Entries[0].Side, wideChart, 280)
	const left, top, bottom = 56, 52, 236
	y := ratioAxis(rows, bottom, top)
	for _, tick := range y.ratioTicks(5) {
		c.gridLine(left, y.at(tick), wideChart-16, y.at(tick), tick == 1)
		c.label(left-6, y.at(tick)+4, "end faint", ratioTick(tick))
	}
	step := float64(wideChart-16-left) / float64(len(rows))
	every := int(math.Ceil(88 / step))
	var trend []point
	steps := stepsOf(commits)
	for i, r := range rows {
		x := left + step*(float64(i)+0.5)
		if (len(rows)-1-i)%every == 0 {
			c.label(min(x, wideChart-32), bottom+22, "middle faint", clip(plain(r.Head), 10))
		}
		if jumps := steps[r.Entry]; jumps != nil && jumps[0].Unit == metric.Time {
			colour := map[compare.Verdict]tone{compare.Worse: bad, compare.Better: good}[jumps[0].Verdict]
			from := slices.IndexFunc(rows, func(r *compare.Row) bool { return r.Head == jumps[0].From })
			between := x - step*float64(i-from)/2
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
