package compare

import (
	"github.com/benchrun/benchrun/internal/record"
)

// Question is a comparison that more samples could decide.
type Question struct {
	Base, Head *record.Entry
	Unit       string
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
	return open
}
