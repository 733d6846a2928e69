package report

import (
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
)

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

// alarming news is named above the tables.
var alarming = []news{broken, stillBroken, removed, newlySkipped, edited}

// raiseAlerts names what failed, went away or was not measured.
func (d *document) raiseAlerts() {
	// An ordeal is the same for all the benchmarks that one broken build or parent takes with it.
	type ordeal struct {
		label, output string
		tone          tone
		detail        phrase
		only          *match
	}
	ordealOf := func(m *match) ordeal {
		rows := m.rowsWith(alarming...)
		lead := slices.MinFunc(rows, worstFirst)
		o := ordeal{label: newsStyle[newsOf(lead)].label, tone: toneOf(lead), output: lead.Output}
		switch {
		case lead.Verdict == compare.Edited:
			o.detail = ", with " + editSummary(m)
		case len(rows) < len(m.rows):
			o.detail = " no longer reports " + list(mapped(rows, func(r *compare.Row) phrase { return literal(string(r.Unit)) }), 5)
		}
		if notes := m.notes(); len(notes) > 0 {
			o.detail += " (" + phrase(strings.TrimPrefix(string(join(notes, "; ")), o.label+": ")) + ")"
		}
		if lead.Verdict != compare.Failed {
			o.only = m
		}
		return o
	}
	stricken := filter(sortedWorstFirst(d.matches), func(m *match) bool { return m.rowsWith(alarming...) != nil })
	for _, alike := range partition(stricken, ordealOf) {
		o := ordealOf(alike[0])
		d.alerts = append(d.alerts, alert{label: o.label, tone: o.tone, text: list(labels(alike), 10) + o.detail, output: plainLines(o.output)})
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
		if !r.Unit.Exact() || r.Interval != nil || optionalAmount(r.BaseValue, r.Unit) != optionalAmount(r.HeadValue, r.Unit) {
			figures = append(figures, movement(r))
		}
	}
	text := "each side's own figures: " + list(figures, 5)
	if m.lead.Blocks != "" {
		text += "; this fails the gate"
	}
	return text
}

// raiseWaived names each loss that passes only because the change loosens the policy.
func (d *document) raiseWaived() {
	for _, r := range d.res.Waived {
		d.errors = append(d.errors, alert{label: "waived", tone: bad, text: waiver(d.names, r)})
	}
}

func waiver(names namer, r *compare.Row) phrase {
	return sayf("%s is worse: %s. Base's policy would block this, and the change's own does not.", literal(names.of(r.Package, r.Benchmark)), movement(r))
}
