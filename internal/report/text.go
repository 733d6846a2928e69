package report

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/benchrun/benchrun/internal/compare"
)

// strong is the tone of headings in a terminal.
const strong tone = "strong"

var ansi = map[tone]string{bad: "31", good: "32", doubt: "33", faint: "2", strong: "1"}

// terminal writes text within a width, in colour if allowed.
type terminal struct {
	*bytes.Buffer
	Options
}

func writeText(out *bytes.Buffer, res *compare.Result, opt Options) error {
	d, t := newDocument(res, opt.Dir), terminal{out, opt}
	t.println(t.paint(strong, t.paint(d.tone, d.headline.text())))
	if d.tally != "" {
		t.wrap("", 0, faint, d.tally)
	}
	t.alerts(d.errors)
	for _, finding := range d.findings {
		t.wrap("• ", 2, "", finding)
	}
	t.alerts(slices.Concat(d.alerts, mapped(d.next, func(step phrase) alert { return alert{label: "next", tone: strong, text: step} })))
	folded := map[*section][]item{}
	for _, s := range d.sections {
		if routine := filter(s.items, func(it item) bool { return it.routine }); len(routine) > 1 {
			folded[s], s.items = routine, filter(s.items, func(it item) bool { return !it.routine })
		}
	}
	widths := t.sharedWidths(d.sections)
	for _, s := range d.sections {
		t.println("")
		if s.title != "" {
			t.println(t.paint(strong, s.title.text()))
		}
		t.table(s, widths[s], folded[s])
	}
	for _, e := range d.reasons {
		t.println("")
		t.println(t.paint(strong, "Profile of "+e.title.text()))
		for _, c := range e.causes {
			t.println("  " + c.text.text())
			for _, reason := range c.reasons {
				t.wrap("    ", 4, "", reason)
			}
		}
		for _, command := range e.commands {
			t.println("  " + t.paint(faint, command))
		}
	}
	// A terminal shows the end of a long report.
	const screenful = 40
	if t.Width > 0 && bytes.Count(t.Bytes(), []byte("\n")) > screenful {
		t.println("\n" + t.paint(strong, t.paint(d.tone, d.headline.text())))
	}
	return nil
}

func (t terminal) alerts(alerts []alert) {
	for _, a := range alerts {
		t.wrap(t.paint(a.tone, a.label+":")+" ", len(a.label)+2, "", a.text)
		for _, line := range a.output {
			// The bar also keeps a CI service from obeying a line that starts with "::".
			t.println(t.paint(faint, "  │ ") + line)
		}
	}
}

func (t terminal) println(s string) {
	t.WriteString(s)
	t.WriteByte('\n')
}

func (t terminal) paint(tone tone, s string) string {
	if !t.Color || tone == "" || s == "" {
		return s
	}
	return "\x1b[" + ansi[tone] + "m" + s + "\x1b[0m"
}

// wrap writes text after a prefix that is indent columns wide, breaking lines between words.
func (t terminal) wrap(prefix string, indent int, tone tone, text phrase) {
	var words []string
	used := indent
	for word := range strings.SplitSeq(text.text(), " ") {
		width := uniseg.StringWidth(word)
		if t.Width > 0 && words != nil && used+width > t.Width {
			t.println(prefix + t.paint(tone, strings.Join(words, " ")))
			prefix, words, used = strings.Repeat(" ", indent), nil, indent
		}
		words, used = append(words, word), used+width+1
	}
	t.println(prefix + t.paint(tone, strings.Join(words, " ")))
}

// gap is the space between columns.
const gap = 2

func (s *section) header() []cell {
	return mapped(s.columns, func(c column) cell { return cell{text: c.title, tone: faint} })
}

// sharedWidths lines up the tables that have the same columns, where they
// still fit. A table that is too wide gets no width for its methods.
func (t terminal) sharedWidths(sections []*section) map[*section][]int {
	fitted := func(sections ...*section) (widths []int, excess int) {
		lines := [][]cell{sections[0].header()}
		for _, s := range sections {
			for _, it := range s.items {
				lines = append(lines, mapped(it.lines, func(l line) []cell { return l.cells })...)
			}
		}
		widths, excess = columnWidths(lines), -gap-cmp.Or(t.Width, math.MaxInt32)
		for _, w := range widths {
			excess += w + gap
		}
		return widths, excess
	}
	all := map[*section][]int{}
	for _, alike := range partition(sections, func(s *section) string { return fmt.Sprint(s.columns) }) {
		shared, excess := fitted(alike...)
		for _, s := range alike {
			if all[s] = shared; excess <= 0 {
				continue
			}
			own, excess := fitted(s)
			// Names that would push the figures off the screen get a line of their own.
			if excess > 0 && s.columns[0].role == nameRole {
				width := min(own[0], max(own[0]-excess, 16))
				own[0], excess = width, excess-(own[0]-width)
			}
			if last := len(own) - 1; excess > 0 && s.columns[last].title == "method" {
				own = own[:last]
			}
			all[s] = own
		}
	}
	return all
}

func (t terminal) table(s *section, widths []int, folded []item) {
	if s.items != nil {
		t.line(s.header(), s.columns, widths)
	}
	for _, it := range s.items {
		for _, l := range it.lines {
			t.line(l.cells, s.columns, widths)
		}
		for _, note := range it.notes {
			t.wrap("  ", 2, faint, note)
		}
	}
	if folded != nil {
		t.wrap("", 0, faint, routineTally(folded)+": "+list(mapped(folded, func(it item) phrase { return it.lines[0].cells[0].text }), 3))
	}
	if len(widths) < len(s.columns) && s.items != nil {
		t.wrap("method: ", 8, faint, list(s.methods(), 4))
	}
	for _, note := range s.notes {
		t.wrap("note: ", 6, faint, note)
	}
}

// methods stands in for the last column where there is no room for it.
func (s *section) methods() []phrase {
	return distinct(mapped(s.items, func(it item) phrase { return prose(string(it.group.ShownMethod())) }))
}

func columnWidths(lines [][]cell) []int {
	widths := make([]int, len(lines[0]))
	for _, cells := range lines {
		for i, c := range cells {
			widths[i] = max(widths[i], uniseg.StringWidth(c.text.text()))
		}
	}
	return widths
}

func (t terminal) line(cells []cell, columns []column, widths []int) {
	owed := 0
	for i, c := range cells[:len(widths)] {
		text := c.text.text()
		room := widths[i] - uniseg.StringWidth(text)
		if columns[i].role.alignsRight() {
			owed, room = owed+room, 0
		}
		if text != "" {
			t.WriteString(strings.Repeat(" ", owed) + t.paint(c.tone, text))
			owed = 0
		}
		if room < 0 {
			t.WriteByte('\n')
			room = widths[i]
		}
		owed += room + gap
	}
	t.WriteByte('\n')
}
