package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// match is one side of one benchmark against the baseline, in all units.
type match struct {
	table *compare.Table
	entry *record.Entry
	rows  []*compare.Row
	// lead is the row with the worst news.
	lead *compare.Row
	// name tells the benchmark from all others in the run, and label the match.
	name  string
	label phrase
}

func (m *match) news() news { return newsOf(m.lead) }

func (m *match) timeRow() *compare.Row {
	for _, r := range m.rows {
		if r.Unit == metric.Time {
			return r
		}
	}
	return nil
}

// rowsWith returns the rows with the given news. Throughput is left out where it only repeats time.
func (m *match) rowsWith(kinds ...news) []*compare.Row {
	return filter(m.rows, func(r *compare.Row) bool { return slices.Contains(kinds, newsOf(r)) && !m.repeatsTime(r) })
}

func (m *match) repeatsTime(r *compare.Row) bool {
	timed := m.timeRow()
	return r.Unit.Derived() && timed != nil && timed.Verdict == r.Verdict && timed.Blocks == r.Blocks
}

// notes gathers the remarks of all rows, and the reasons for accepting a loss.
func (m *match) notes() []phrase {
	var notes []phrase
	for _, r := range m.rows {
		if r.Accepted != "" {
			notes = append(notes, "accepted: "+prose(r.Accepted))
		}
		notes = append(notes, mapped(r.Notes, prose)...)
	}
	return distinct(notes)
}

func labels(matches []*match) []phrase {
	return mapped(matches, func(m *match) phrase { return m.label })
}

func having(matches []*match, kinds ...news) []*match {
	return filter(matches, func(m *match) bool { return slices.Contains(kinds, m.news()) })
}

// matchesOf splits the result by benchmark and side, in the run's order.
func matchesOf(res *compare.Result) []*match {
	names := newNamer(res)
	var matches []*match
	for _, t := range res.Tables {
		for _, rows := range partition(t.Rows, func(r *compare.Row) *record.Entry { return r.Entry }) {
			m := &match{table: t, entry: rows[0].Entry, rows: rows, name: names.of(t.Group.Package, t.Group.Name)}
			m.lead = slices.MinFunc(rows, worstFirst)
			// A proven gain in time is not hidden behind a doubt about another unit.
			if timed := m.timeRow(); timed != nil && timed.Verdict == compare.Better && m.news() == unclear && m.lead.Blocks == "" {
				m.lead = timed
			}
			m.label = literal(m.name)
			if m.entry.Side != "" && (res.Run.Kind.Ranks() || len(t.Group.Entries) > 2) {
				m.label += " (" + literal(m.entry.Side) + ")"
			}
			matches = append(matches, m)
		}
	}
	return matches
}

func sortedWorstFirst(matches []*match) []*match {
	return slices.SortedStableFunc(slices.Values(matches), func(a, b *match) int { return worstFirst(a.lead, b.lead) })
}
