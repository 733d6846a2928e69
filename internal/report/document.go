package report

import (
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// document is what a report says, before it has a format.
type document struct {
	res     *compare.Result
	names   namer
	matches []*match
	sweeps  []compare.Sweep
	// dir is the run folder as seen from the report.
	dir string

	headline phrase
	tone     tone
	// tally counts the verdicts, where there are several kinds.
	tally phrase
	// errors say why the run as a whole fell short, and come before the conclusion.
	errors []alert
	// findings are the conclusion, a sentence or two each.
	findings []phrase
	alerts   []alert
	sections []*section
	reasons  []explanation
}

// alert is news that no table of figures can hold.
type alert struct {
	label  string
	tone   tone
	text   phrase
	output []string
}

// remark is an alert for a message whose later lines, if any, are a tool's output.
func remark(label string, tone tone, message string) alert {
	first, rest, _ := strings.Cut(message, "\n")
	return alert{label: label, tone: tone, text: prose(clip(first, 1000)), output: plainLines(rest)}
}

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
	// asideRole is the first to go on a narrow screen.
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

func amountCell(x *float64, unit string) cell { return cell{text: optionalAmount(x, unit), order: x} }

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

func newDocument(res *compare.Result, dir string) *document {
	d := &document{res: res, dir: dir, names: newNamer(res), matches: matchesOf(res)}
	for _, reason := range res.Reasons {
		d.errors = append(d.errors, remark("error", bad, reason))
	}
	for _, notice := range res.Run.Notices {
		d.alerts = append(d.alerts, remark("note", "", notice))
	}
	switch res.Run.Kind {
	case record.Ranking:
		d.describeRanking()
	case record.History:
		d.describeHistory()
	case record.Bisect:
		d.describeBisect()
	case record.Selftest:
		d.describeSelftest()
	default:
		d.describeComparison()
	}
	if res.Outcome == compare.Error {
		d.headline, d.tone = "Error: "+d.headline, bad
	}
	d.sections = slices.DeleteFunc(d.sections, func(s *section) bool { return len(s.items) == 0 })
	return d
}

func (d *document) find(format string, args ...any) {
	d.findings = append(d.findings, sayf(format, args...))
}

// raiseAlerts names what failed, went away or was not measured.
func (d *document) raiseAlerts() {
	for _, m := range sortedWorstFirst(d.matches) {
		rows := m.rowsWith(broken, stillBroken, removed, newlySkipped, edited)
		if rows == nil {
			continue
		}
		lead := slices.MinFunc(rows, worstFirst)
		a := alert{label: newsStyle[newsOf(lead)].label, tone: toneOf(lead), text: m.label, output: plainLines(lead.Output)}
		switch {
		case lead.Verdict == compare.Edited:
			a.text += ", with " + editSummary(m)
		case len(rows) < len(m.rows):
			a.text += " no longer reports " + list(mapped(rows, func(r *compare.Row) phrase { return literal(r.Unit) }), 5)
		}
		if notes := m.notes(); len(notes) > 0 {
			a.text += " (" + phrase(strings.TrimPrefix(string(join(notes, "; ")), a.label+": ")) + ")"
		}
		d.alerts = append(d.alerts, a)
	}
	for _, kind := range []news{unsampled, skipped} {
		if matches := having(d.matches, kind); matches != nil {
			d.alerts = append(d.alerts, alert{label: newsStyle[kind].label, tone: newsStyle[kind].tone, text: list(labels(matches), 10)})
		}
	}
}

// editSummary gives each side's own figures, and a change only for a loss.
func editSummary(m *match) phrase {
	var figures []phrase
	for _, r := range m.rowsWith(edited) {
		if !record.IsMemory(r.Unit) || r.Interval != nil || optionalAmount(r.BaseValue, r.Unit) != optionalAmount(r.HeadValue, r.Unit) {
			figures = append(figures, movement(r))
		}
	}
	text := "each side's own figures: " + list(figures, 5)
	if m.lead.Blocks != "" {
		text += "; this fails the gate"
	}
	return text
}

// listing is a table of sides that have nothing to be compared with.
func listing(title phrase, matches []*match) *section {
	s := &section{title: title, columns: []column{
		{"benchmark", nameRole}, {"time/op", figureRole}, {"bytes/op", figureRole}, {"allocs/op", figureRole}, {"other", wordRole}, {"method", asideRole},
	}}
	for _, m := range matches {
		cells := []cell{{text: m.label}, {}, {}, {}, {}, methodCell(m.rows[0])}
		var others []phrase
		for _, r := range m.rows {
			if i := slices.Index([]string{record.Time, record.Bytes, record.Allocs}, r.Unit); i >= 0 {
				cells[i+1] = amountCell(r.HeadValue, r.Unit)
			} else {
				others = append(others, optionalAmount(r.HeadValue, r.Unit))
			}
		}
		cells[4].text = join(others, ", ")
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
	for i := len(s.columns) - 1; i >= 0; i-- {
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
