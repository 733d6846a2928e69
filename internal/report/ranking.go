package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// mostFamilies is how many top-level benchmarks a conclusion describes.
const mostFamilies = 8

func (d *document) describeRanking() {
	d.sweeps = compare.Sweeps(d.res)
	d.raiseAlerts()
	d.findSuspects()

	ranked := filter(d.res.Tables, func(t *compare.Table) bool { return t.Standings != nil })
	families := partition(ranked, d.familyOf)
	for _, tables := range families[:min(len(families), mostFamilies)] {
		prefix := phrase("")
		if len(families) > 1 {
			prefix = literal(d.familyOf(tables[0])) + ": "
		}
		d.findWinners(tables, prefix)
		d.findMeans(tables, prefix)
	}
	if rest := len(families) - mostFamilies; rest > 0 {
		d.find("The tables rank %s more.", count(rest, "top-level benchmark"))
	}
	d.findCrossovers()
	if slices.ContainsFunc(ranked, func(t *compare.Table) bool { return t.Unordered(1) }) {
		d.advise("To order the leaders, raise -budget, or narrow -bench to those benchmarks.")
	}

	alone := filter(d.matches, func(m *match) bool { return m.table.Standings == nil && m.rows[0].HeadValue != nil })
	d.sections = append(d.rankTables(), listing("Nothing to compare with", alone))
	d.explain(d.matches)

	switch wins, failed := winsOf(ranked), having(d.matches, broken); {
	case failed != nil:
		d.headline = list(labels(failed), 2) + " failed"
	case len(families) > 1:
		d.headline = sayf("%s ranked in %s", count(len(ranked), "benchmark"), list(mapped(families, func(ts []*compare.Table) phrase { return literal(d.familyOf(ts[0])) }), 4))
	case len(wins) > 0 && len(ranked) == 1:
		d.headline = sayf("%s is fastest%s", literal(wins[0][0].side), d.where(ranked, ranked))
	case len(wins) > 0:
		d.headline = sayf("%s is fastest in %d of %d %s benchmarks", literal(wins[0][0].side), len(wins[0]), len(ranked), literal(d.familyOf(ranked[0])))
		if len(wins) > 1 {
			d.headline += sayf(", and %s in %d", literal(wins[1][0].side), len(wins[1]))
		}
	case len(ranked) > 0:
		d.headline = sayf("No clear winner in %s", literal(d.familyOf(ranked[0])))
	default:
		d.headline = count(len(alone), "benchmark") + " measured"
	}
}

func (d *document) nameOf(t *compare.Table) string { return d.names.of(t.Group.Package, t.Group.Name) }

// familyOf names a table's top-level benchmark.
func (d *document) familyOf(t *compare.Table) string {
	return d.names.of(t.Group.Package, familyIn(t.Group.Package, t.Group.Name).name)
}

// rankTables has a table for each ranked benchmark, fastest side first.
func (d *document) rankTables() []*section {
	var sections []*section
	for _, matches := range partition(d.matches, func(m *match) *compare.Table { return m.table }) {
		if matches[0].table.Standings != nil {
			sections = append(sections, rankTable(matches))
		}
	}
	return sections
}

func rankTable(matches []*match) *section {
	t := matches[0].table
	s := &section{title: literal(matches[0].name), columns: []column{
		{"rank", rankRole}, {"variant", nameRole}, {"time/op", figureRole}, {"ratio", ratioRole}, {"interval", asideRole}, {"verdict", wordRole},
	}}
	units := distinct(mapped(filter(t.Rows, func(r *compare.Row) bool { return r.Unit != metric.Time }), func(r *compare.Row) metric.Unit { return r.Unit }))
	for _, unit := range units {
		s.columns = append(s.columns, column{measure(unit), asideFigureRole})
	}
	s.columns = append(s.columns, column{"method", asideRole})

	for _, standing := range t.Standings {
		l := line{cells: make([]cell, len(s.columns))}
		l.cells[0] = rankCell(t, standing)
		l.cells[1] = cell{text: literal(standing.Entry.Side)}
		l.cells[2] = amountCell(&standing.Time, metric.Time)
		if standing.Entry == t.Group.Entries[0] {
			l.cells[3], l.cells[5] = cell{text: times(1), tone: faint, order: new(1.0)}, cell{text: "baseline", tone: faint}
		}
		for _, r := range t.Rows {
			column := 6 + slices.Index(units, r.Unit)
			switch {
			case r.Unit != metric.Time && r.Entry == standing.Entry:
				l.cells[column] = amountCell(r.HeadValue, r.Unit)
				l.cells[column].tone = toneOf(r)
			case r.Unit != metric.Time && standing.Entry == t.Group.Entries[0] && r.BaseValue != nil:
				l.cells[column] = amountCell(r.BaseValue, r.Unit)
			case r.Entry == standing.Entry:
				l.row = r
				if r.Interval != nil {
					l.cells[3] = cell{text: times(r.Ratio), tone: toneOf(r), order: &r.Ratio}
					l.cells[4] = cell{text: bounds(r, multiple), tone: faint, order: &r.Ratio}
				}
				l.cells[5], l.cells[len(l.cells)-1] = verdictCell(r), methodCell(r)
				if r.Suspect {
					l.cells[0].text = "?"
				}
			}
		}
		s.items = append(s.items, item{lines: []line{l}, group: t.Group, sides: distinct([]*record.Entry{t.Group.Entries[0], standing.Entry})})
	}
	for _, m := range matches {
		if m.rows[0].HeadValue != nil {
			s.notes = append(s.notes, m.notes()...)
		}
	}
	s.notes = distinct(s.notes)
	return s.tidy()
}

// rankCell is "2", "2 tie", or "2 not yet ordered".
func rankCell(t *compare.Table, standing compare.Standing) cell {
	c := cell{text: sayf("%d", standing.Rank), order: new(float64(standing.Rank))}
	switch {
	case t.Unordered(standing.Rank):
		c.text, c.tone = c.text+" not yet ordered", doubt
	case len(filter(t.Standings, func(s compare.Standing) bool { return s.Rank == standing.Rank })) > 1:
		c.text += " tie"
	}
	return c
}
