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
	// Method is the kind of sample that it needs, and Rounds how many it has.
	Method record.Method
	Rounds int
}

// Questions lists the table's undecided comparisons, neighbours in a ranking included.
func (t *Table) Questions() []Question {
	var open []Question
	ask := func(base *record.Entry, r *Row) {
		if r.open {
			open = append(open, Question{Base: base, Head: r.Entry, Unit: r.Unit, Method: r.Method, Rounds: r.Samples})
		}
	}
	for _, r := range t.Rows {
		if r.Base != "" {
			ask(t.Group.Entries[0], r)
		}
	}
	for i, s := range t.Standings {
		if s.Ahead != nil {
			ask(t.Standings[i-1].Entry, s.Ahead)
		}
	}
	if t.before != nil {
		open = append(open, t.before.Questions()...)
	}
	return open
}

// LeastMove is the size, as a log ratio, of the change in time that three quarters of a pair's rounds reach.
func LeastMove(base, head *record.Entry, m record.Method) float64 {
	ratios := column(pairsOf(base, head, m, metric.Time), logRatio)
	if len(ratios) == 0 {
		return 0
	}
	slices.Sort(ratios)
	quarter := len(ratios) / 4
	return max(0, ratios[quarter], -ratios[len(ratios)-1-quarter])
}
