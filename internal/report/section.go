package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// section is one table.
type section struct {
	title   phrase
	columns []column
	items   []item
	notes   []phrase
}

type column struct {
	title phrase
	role  role
}

// role says how a column is laid out, and is its CSS class.
type role string

const (
	nameRole   role = "name"
	rankRole   role = "rank"
	wordRole   role = "word"
	figureRole role = "figure"
	// ratioRole is the figure that HTML also draws.
	ratioRole role = "figure ratio"
	// asideRole is for what supports a row's main figure.
	asideRole       role = "aside"
	asideProseRole  role = "aside name"
	asideFigureRole role = "figure aside"
)

func (r role) alignsRight() bool { return r == figureRole || r == ratioRole || r == asideFigureRole }

// item is one benchmark or side in a table: a line, and more for other units that matter.
type item struct {
	lines []line
	notes []phrase
	// group and sides have the samples behind the item.
	group *record.Group
	sides []*record.Entry
	// news is what the tally counts it as, if it does.
	news string
	// routine marks an item that may be folded away.
	routine bool
}

type line struct {
	cells []cell
	// row is the comparison that the line shows, if any.
	row *compare.Row
}

type cell struct {
	text phrase
	tone tone
	// order is what the column sorts by, where that is not the text.
	order *float64
}

func amountCell(x *float64, unit metric.Unit) cell {
	return cell{text: optionalAmount(x, unit), order: x}
}

func ratioOf(r *compare.Row) *float64 {
	if r.Interval == nil {
		return nil
	}
	return &r.Ratio
}

func changeCell(r *compare.Row) cell {
	return cell{text: change(r), tone: toneOf(r), order: ratioOf(r)}
}

func intervalCell(r *compare.Row) cell {
	return cell{text: interval(r), tone: faint, order: ratioOf(r)}
}

func methodCell(r *compare.Row) cell { return cell{text: method(r), tone: faint} }

func verdictCell(r *compare.Row) cell {
	return cell{text: verdict(r), tone: toneOf(r), order: new(float64(newsOf(r)))}
}

// listing is a table of sides that have nothing to be compared with.
func listing(title phrase, matches []*match) *section {
	s := &section{title: title, columns: []column{
		{"benchmark", nameRole}, {"time/op", figureRole}, {"interval", asideRole}, {"bytes/op", figureRole}, {"allocs/op", figureRole}, {"other", wordRole}, {"method", asideRole},
	}}
	for _, m := range matches {
		cells := []cell{{text: m.label}, {}, {}, {}, {}, {}, methodCell(m.rows[0])}
		var others []phrase
		for _, r := range m.rows {
			switch i := slices.Index(metric.Always, r.Unit); {
			case r.Unit == metric.Time:
				cells[1], cells[2] = amountCell(r.HeadValue, r.Unit), cell{text: valueInterval(r), tone: faint}
			case i >= 0:
				cells[i+2] = amountCell(r.HeadValue, r.Unit)
			case r.Unit.Quantity() == metric.Size || r.Unit.Quantity() == metric.Duration:
				others = append(others, measure(r.Unit)+" "+optionalAmount(r.HeadValue, r.Unit))
			default:
				others = append(others, optionalAmount(r.HeadValue, r.Unit))
			}
		}
		cells[5].text = join(others, ", ")
		s.items = append(s.items, item{lines: []line{{cells: cells}}, notes: m.notes(), group: m.table.Group, sides: []*record.Entry{m.entry}})
	}
	return s.tidy()
}

// tidy drops empty columns, and says once the notes that hold for every item.
func (s *section) tidy() *section {
	if len(s.items) > 1 {
		shared := filter(s.items[0].notes, func(note phrase) bool {
			return !slices.ContainsFunc(s.items, func(it item) bool { return !slices.Contains(it.notes, note) })
		})
		s.notes = append(s.notes, shared...)
		for i, it := range s.items {
			s.items[i].notes = filter(it.notes, func(note phrase) bool { return !slices.Contains(shared, note) })
		}
	}
	for i := range slices.Backward(s.columns) {
		filled := func(l line) bool { return l.cells[i].text != "" }
		if slices.ContainsFunc(s.items, func(it item) bool { return slices.ContainsFunc(it.lines, filled) }) {
			continue
		}
		s.columns = slices.Delete(s.columns, i, i+1)
		for _, it := range s.items {
			for k := range it.lines {
				it.lines[k].cells = slices.Delete(it.lines[k].cells, i, i+1)
			}
		}
	}
	return s
}

// item has a line for each telling row: the name or else the unit, then the row's cells.
func (m *match) item(name phrase, cells func(*compare.Row) []cell) item {
	g := m.table.Group
	it := item{notes: m.notes(), group: g, sides: distinct([]*record.Entry{g.Entries[0], m.entry})}
	for i, r := range m.telling() {
		first := cell{text: name}
		if i > 0 {
			first = cell{text: "↳ " + measure(r.Unit), tone: faint}
		}
		l := line{row: r, cells: append([]cell{first}, cells(r)...)}
		// The benchmark's own line has the verdict that the tally counts.
		if k := slices.IndexFunc(l.cells[1:], func(c cell) bool { return c.text == verdict(r) }); i == 0 && k >= 0 && r.Verdict != "" && newsOf(r) != m.news() {
			l.cells[k+1] = verdictCell(m.lead)
			l.cells[k+1].text = sayf("%s in %s; %s %s", newsStyle[m.news()].label, measure(m.lead.Unit), measure(r.Unit), verdict(r))
		}
		it.lines = append(it.lines, l)
	}
	return it
}

// telling returns the first row, and the others that are not unchanged memory or time over again.
func (m *match) telling() []*compare.Row {
	return filter(m.rows, func(r *compare.Row) bool {
		// Too few samples leave memory unclear even where it is plainly alike.
		alike := r.Verdict == compare.Same && r.Max == nil || r.Verdict == compare.Unclear && r.Blocks == "" && optionalAmount(r.BaseValue, r.Unit) == optionalAmount(r.HeadValue, r.Unit)
		return r == m.rows[0] || !m.repeatsTime(r) && (!r.Unit.Exact() || !alike)
	})
}

func resultCells(r *compare.Row) []cell {
	return []cell{amountCell(r.HeadValue, r.Unit), changeCell(r), intervalCell(r), verdictCell(r), methodCell(r)}
}

// routineTally is "7 same and 2 unaffected".
func routineTally(routine []item) phrase {
	return list(mapped(partition(routine, func(it item) string { return it.news }), func(alike []item) phrase {
		return sayf("%d %s", len(alike), alike[0].news)
	}), 2)
}
