package record

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
)

// Columns holds Saved samples by unit, in a tenth of the memory that they take
// as Samples. Saved output can hold millions, and has no rounds to pair.
type Columns struct {
	iterations column
	units      []column
}

// column is a list of figures. Each is a varint of the bits in which it differs
// from the one before, bytes reversed: 1 byte for a repeat, and few for an integer.
type column struct {
	unit   metric.Unit
	packed []byte
	count  int
	last   uint64
}

func (c *column) add(amount float64) {
	b := math.Float64bits(amount)
	c.packed = binary.AppendUvarint(c.packed, bits.ReverseBytes64(b^c.last))
	c.count, c.last = c.count+1, b
}

func (c *column) amounts() []float64 {
	amounts := make([]float64, c.count)
	rest, b := c.packed, uint64(0)
	for i := range amounts {
		change, size := binary.Uvarint(rest)
		rest, b = rest[size:], b^bits.ReverseBytes64(change)
		amounts[i] = math.Float64frombits(b)
	}
	return amounts
}

// Add appends a sample of n iterations.
func (c *Columns) Add(n int, values []Value) {
	c.iterations.add(float64(n))
	if c.units == nil {
		c.units = make([]column, 0, len(values))
	}
	for _, v := range values {
		i := c.index(v.Unit)
		if i < 0 {
			i, c.units = len(c.units), append(c.units, column{unit: v.Unit})
		}
		// A unit that a line repeats is still one observation.
		if c.units[i].count < c.iterations.count {
			c.units[i].add(v.Amount)
		}
	}
}

// Size returns the numbers of samples and of units.
func (c *Columns) Size() (samples, units int) { return c.iterations.count, len(c.units) }

func (c *Columns) index(unit metric.Unit) int {
	return slices.IndexFunc(c.units, func(col column) bool { return col.unit == unit })
}

// AllSamples yields the entry's Samples and then its Columns. Where a unit was
// missing from some lines, its figures go to the first samples.
func (e *Entry) AllSamples() iter.Seq[Sample] {
	return func(yield func(Sample) bool) {
		for _, s := range e.Samples {
			if !yield(s) {
				return
			}
		}
		amounts := make([][]float64, len(e.Columns.units))
		for i := range amounts {
			amounts[i] = e.Columns.units[i].amounts()
		}
		for round, n := range e.Columns.iterations.amounts() {
			s := Sample{Method: Saved, Round: round, N: int(n), Values: make([]Value, 0, len(amounts))}
			for i, col := range e.Columns.units {
				if round < col.count {
					s.Values = append(s.Values, Value{Unit: col.unit, Amount: amounts[i][round]})
				}
			}
			if !yield(s) {
				return
			}
		}
	}
}
