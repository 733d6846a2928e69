package record

import (
	"math"
	"strconv"

	"github.com/benchrun/benchrun/internal/metric"
)

// Sample is one side's result in one round.
type Sample struct {
	// Method, Alone and Length are its Regime.
	Method Method
	Alone  bool
	Length Length
	// Round is shared by the samples of a group that were taken together. It
	// rises along an entry's samples.
	Round int
	// Layout is the seed of the link order, or 0 where the linker cannot shuffle.
	Layout int
	N      int
	Values []Value
}

// Value is one figure of a sample. It is always finite.
type Value struct {
	Unit   metric.Unit
	Amount float64
}

// Value returns the sample's figure in unit.
func (s Sample) Value(unit metric.Unit) (float64, bool) {
	for _, v := range s.Values {
		if v.Unit == unit {
			return v.Amount, true
		}
	}
	return 0, false
}

// ParseFigures reads what follows the name on a result line: the iteration
// count, then amounts and units. Amounts that are not finite are left out.
func ParseFigures(fields []string) (n int, values []Value, ok bool) {
	if len(fields)%2 == 0 {
		return 0, nil, false
	}
	n, err := strconv.Atoi(fields[0])
	if err != nil || n < 0 {
		return 0, nil, false
	}
	for i := 1; i < len(fields); i += 2 {
		amount, err := strconv.ParseFloat(fields[i], 64)
		if err != nil {
			return 0, nil, false
		}
		if !math.IsNaN(amount) && !math.IsInf(amount, 0) {
			values = append(values, Value{Unit: metric.Named(fields[i+1]), Amount: amount})
		}
	}
	return n, values, true
}
