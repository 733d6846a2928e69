package report

import (
	"math"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

func (d *document) describeHistory() {
	var ends []*match
	for _, commits := range d.timelines() {
		if judged := filter(commits, isCompared); judged != nil {
			last := *judged[len(judged)-1]
			last.label = literal(last.name)
			ends = append(ends, &last)
		}
	}
	ends = sortedWorstFirst(ends)
	d.headline = sayf("Over %s: %s", count(max(0, len(d.res.Run.Revisions)-1), "commit"), tally(ends))
	if len(ends) > 0 {
		d.tone = toneOf(ends[0].lead)
	}
	for _, m := range ends[:min(len(ends), 2*mostNamed)] {
		drifts := mapped(m.telling(), func(r *compare.Row) phrase {
			return join(filter([]phrase{movement(r), interval(r)}, func(p phrase) bool { return p != "" }), " ") + ", " + verdict(r)
		})
		d.find("Total drift of %s from %s to %s: %s.", m.label, literal(m.lead.Base), literal(m.lead.Head), join(drifts, "; "))
	}
	d.addTimelines()
}

// timelines has each benchmark's commits, oldest first.
func (d *document) timelines() [][]*match {
	return partition(d.matches, func(m *match) *compare.Table { return m.table })
}

func (d *document) revisionsBySide() map[string]record.Revision {
	revisions := map[string]record.Revision{}
	for _, rev := range d.res.Run.Revisions {
		revisions[rev.Side] = rev
	}
	return revisions
}

// addTimelines adds a table of commits for each benchmark.
func (d *document) addTimelines() {
	revisions := d.revisionsBySide()
	for _, commits := range d.timelines() {
		s := &section{title: literal(commits[0].name) + " against " + literal(commits[0].table.Group.Entries[0].Side), columns: []column{
			{"commit", nameRole}, {"date", asideRole}, {"per op", asideFigureRole}, {"change", ratioRole},
			{"interval", asideRole}, {"verdict", wordRole}, {"method", asideRole}, {"subject", asideProseRole},
		}}
		for _, m := range commits {
			rev := revisions[m.entry.Side]
			it := m.item(literal(m.entry.Side), func(r *compare.Row) []cell {
				date, subject := cell{tone: faint}, cell{}
				if r == m.rows[0] {
					subject.text = prose(clip(rev.Subject, 60))
					if !rev.Time.IsZero() {
						date.text = phrase(rev.Time.Format(time.DateOnly))
					}
				}
				return slices.Concat([]cell{date}, resultCells(r), []cell{subject})
			})
			s.items = append(s.items, it)
		}
		d.sections = append(d.sections, s.tidy())
	}
	if failed := filter(d.matches, func(m *match) bool { return m.entry.State == record.Failed }); failed != nil {
		sides := distinct(mapped(failed, func(m *match) phrase { return literal(m.entry.Side) }))
		d.alerts = append(d.alerts, alert{label: "stepped over", tone: doubt, text: list(sides, 10) + " did not build or run", output: plainLines(failed[0].entry.Output)})
	}
	d.explain(d.matches)
}

// historyChart draws one benchmark's time against the fixed base, commit by commit.
func historyChart(commits []*match, revisions map[string]record.Revision) *chart {
	rows := filter(mapped(commits, func(m *match) *compare.Row { return m.timeRow() }), func(r *compare.Row) bool { return r != nil })
	if !slices.ContainsFunc(rows, hasRatio) {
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
	every := int(math.Ceil(72 / step))
	var trend []point
	for i, r := range rows {
		x := left + step*(float64(i)+0.5)
		if (len(rows)-1-i)%every == 0 {
			c.label(min(x, wideChart-32), bottom+22, "middle faint", clip(plain(r.Head), 10))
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
