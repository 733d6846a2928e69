package record

import (
	"math"
	"strconv"
	"strings"
)

// The units that package testing reports by itself, spelt as it prints them.
const (
	Time       = "ns/op"
	Throughput = "MB/s"
	Bytes      = "B/op"
	Allocs     = "allocs/op"
)

// IsMemory reports whether unit counts allocation.
func IsMemory(unit string) bool { return unit == Bytes || unit == Allocs }

func unitOrder(unit string) int {
	switch unit {
	case Time:
		return 0
	case Throughput:
		return 1
	case Bytes:
		return 3
	case Allocs:
		return 4
	}
	return 2
}

// Sample is the result of one process.
type Sample struct {
	Method Method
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
	Unit   string
	Amount float64
}

// Value returns the sample's figure in unit.
func (s Sample) Value(unit string) (float64, bool) {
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
			values = append(values, Value{Unit: canonicalUnit(fields[i+1]), Amount: amount})
		}
	}
	return n, values, true
}

// canonicalUnit keeps a sample from pinning the whole line that it was cut from.
func canonicalUnit(unit string) string {
	for _, known := range [...]string{Time, Bytes, Allocs, Throughput} {
		if unit == known {
			return known
		}
	}
	return strings.Clone(unit)
}
