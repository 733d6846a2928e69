package compare

import (
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Question is a comparison that more samples could decide.
type Question struct {
	Base, Head *record.Entry
	Unit       metric.Unit
	// Rounds is how many it has.
	Rounds int
	// Finding is what the audit says of them.
	Finding Finding
	// Vital is set if a gate cannot pass without the answer.
	Vital bool
}

// Questions lists the table's comparisons that want more rounds, neighbours in a ranking included.
func (t *Table) Questions() []Question { return t.questions(func(r *Row) bool { return r.open }) }

// Audits lists the comparisons that no audit bears out yet.
func (t *Table) Audits() []Question {
	return t.questions(func(r *Row) bool { return r.finding != Agrees })
}

func (t *Table) questions(wanted func(*Row) bool) (open []Question) {
	ask := func(base *record.Entry, r *Row) {
		if r != nil && r.Base != "" && wanted(r) {
			open = append(open, Question{Base: base, Head: r.Entry, Unit: r.Unit, Rounds: r.Samples, Finding: r.finding, Vital: r.Missing != ""})
		}
	}
	for _, r := range t.Rows {
		ask(t.Group.Entries[0], r)
	}
	for i := 1; i < len(t.Standings); i++ {
		ask(t.Standings[i-1].Entry, t.Standings[i].Ahead)
	}
	if t.before != nil {
		open = append(open, t.before.questions(wanted)...)
	}
	return open
}

// LeastMove is the size, as a log ratio, of the change in time that three quarters of a pair's rounds reach.
func LeastMove(base, head *record.Entry, regime record.Regime) float64 {
	ratios := column(pairsOf(base, head, regime, metric.Time), logRatio)
	if len(ratios) == 0 {
		return 0
	}
	slices.Sort(ratios)
	quarter := len(ratios) / 4
	return max(0, ratios[quarter], -ratios[len(ratios)-1-quarter])
}
