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
