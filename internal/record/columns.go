package record

import (
	"iter"
	"slices"
)

// Columns holds Saved samples by unit, in a fifth of the memory that they take
// as Samples. Saved output can hold millions, and has no rounds to pair.
type Columns struct {
	iterations []int
	units      []column
}

type column struct {
	unit    string
	amounts []float64
}

// Add appends a sample of n iterations.
func (c *Columns) Add(n int, values []Value) {
	c.iterations = append(c.iterations, n)
	if c.units == nil {
		c.units = make([]column, 0, len(values))
	}
	for _, v := range values {
		i := c.index(v.Unit)
		if i < 0 {
			i, c.units = len(c.units), append(c.units, column{unit: v.Unit})
		}
		// A unit that a line repeats is still one observation.
		if len(c.units[i].amounts) < len(c.iterations) {
			c.units[i].amounts = append(c.units[i].amounts, v.Amount)
		}
	}
}

// Size returns the numbers of samples and of units.
func (c *Columns) Size() (samples, units int) { return len(c.iterations), len(c.units) }

func (c *Columns) index(unit string) int {
	return slices.IndexFunc(c.units, func(col column) bool { return col.unit == unit })
}

// AllSamples yields the entry's Samples and then its Columns. Where a unit was
// missing from some lines, its figures go to the first samples. Values is
// valid only until the next sample.
func (e *Entry) AllSamples() iter.Seq[Sample] {
	return func(yield func(Sample) bool) {
		for _, s := range e.Samples {
			if !yield(s) {
				return
			}
		}
		s := Sample{Method: Saved}
		for s.Round, s.N = range e.Columns.iterations {
			s.Values = s.Values[:0]
			for _, col := range e.Columns.units {
				if s.Round < len(col.amounts) {
					s.Values = append(s.Values, Value{Unit: col.unit, Amount: col.amounts[s.Round]})
				}
			}
			if !yield(s) {
				return
			}
		}
	}
}
