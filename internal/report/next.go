package report

import (
	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

func (d *document) advise(format string, args ...any) { d.next = append(d.next, sayf(format, args...)) }

// adviseOnChange gives each step once. A row that lacks evidence has its step in the alert that names it.
func (d *document) adviseOnChange(matches []*match) {
	if d.res.Run.Kind == record.Gate && having(matches, worse, overLimit) != nil {
		d.advise("Mend the loss, or let it through with an %s entry in %s.", literal("[[accept]]"), literal(".benchrun.toml"))
	}
	openRow := func(m *match) *compare.Row {
		for _, r := range m.rowsWith(unclear) {
			if r.Missing == "" && r.Step != "" {
				return r
			}
		}
		return nil
	}
	open := filter(matches, func(m *match) bool { return openRow(m) != nil })
	for _, alike := range partition(open, func(m *match) string { return openRow(m).Step }) {
		d.advise("To settle %s, %s.", list(labels(alike), 3), openRow(alike[0]).Step)
	}
	if d.res.Run.Unmeasured() != nil {
		d.advise("Add a benchmark for what was not measured, if its speed matters.")
	}
}

// doubtOf says what an unclear row leaves open, and why it got no more samples.
func doubtOf(r *compare.Row) phrase {
	text := sayf("%s has too few samples for an interval", measure(r.Unit))
	if hasBounds(r) {
		style := styleFor(r.Ratio)
		text = sayf("%s may have changed by anything from %s to %s", measure(r.Unit), style(*r.Low), style(*r.High))
	}
	if r.Unconfirmed() {
		text += ", and no run of go test's own length confirms it"
	}
	if r.Stopped != "" {
		text += ". Sampling stopped because " + prose(r.Stopped)
	}
	return text
}
