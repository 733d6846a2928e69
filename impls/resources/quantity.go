package resources

import (
	"fmt"
	"math"
	"strings"
	"unicode"
)

// A unit indexes units. The zero unit is a type's base unit.
type unit uint8

// wholeCores is added to a unit of CPU other than "m".
const wholeCores unit = 16

type conversion struct{ scale, largest int64 }

// units has room for any index, so that a conversion needs no bounds check.
var units = func() (table [math.MaxUint8 + 1]conversion) {
	scales := []int64{1, 1e3, 1e6, 1e9, 1e12, 1e15, 1e18, 1 << 10, 1 << 20, 1 << 30, 1 << 40, 1 << 50, 1 << 60}
	for u, scale := range scales {
		table[u] = conversion{scale, math.MaxInt64 / scale}
		// Where this scale overflows, the largest value is 0.
		table[int(wholeCores)+u] = conversion{scale * 1000, math.MaxInt64 / scale / 1000}
	}
	return table
}()

// A record is an amount in the unit that it was written in.
type record struct {
	value int64
	unit  unit
}

func (r record) base() int64 { return r.value * units[r.unit].scale }

// common returns two amounts in one unit. Converting both to the base unit,
// rather than one to the other's, never truncates.
func common(a, b record) (int64, int64) {
	if a.unit == b.unit {
		return a.value, b.value
	}
	return a.base(), b.base()
}

func smallerRecord(a, b record) record {
	if x, y := common(a, b); y < x {
		return b
	}
	return a
}

func addRecords(a, b record) record { return record{value: addSaturating(a.base(), b.base())} }
func subRecords(a, b record) record { return record{value: subSaturating(a.base(), b.base())} }

// parse reads decimal digits, optional white space and an optional suffix.
func (q Quantity) parse() (record, error) {
	text := strings.TrimSpace(q.Text)
	var value int64
	digits := 0
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		next := value*10 + int64(text[digits]-'0')
		if value > math.MaxInt64/10 || next < 0 {
			return record{}, q.tooLarge()
		}
		value = next
	}
	suffix := text[digits:]
	if suffix != "" && suffix[0]|0x20-'a' > 'z'-'a' {
		suffix = strings.TrimLeftFunc(suffix, unicode.IsSpace)
	}
	u, ok := unitOf(suffix, q.Name == CPU)
	if digits == 0 || !ok {
		return record{}, fmt.Errorf("%s: %q is not a quantity: write a whole number and at most one of k M G T P E Ki Mi Gi Ti Pi Ei, or m for %s", q.Name, q.Text, CPU)
	}
	if value > units[u].largest {
		return record{}, q.tooLarge()
	}
	return record{value, u}, nil
}

func (q Quantity) tooLarge() error {
	return fmt.Errorf("%s: %q is too large: the base amount must fit in 63 bits", q.Name, q.Text)
}

var (
	decimalUnits = [256]unit{'k': 1, 'M': 2, 'G': 3, 'T': 4, 'P': 5, 'E': 6}
	binaryUnits  = [256]unit{'K': 7, 'M': 8, 'G': 9, 'T': 10, 'P': 11, 'E': 12}
)

func unitOf(suffix string, cpu bool) (u unit, ok bool) {
	switch {
	case suffix == "m":
		return 0, cpu
	case len(suffix) == 1:
		u = decimalUnits[suffix[0]]
	case len(suffix) == 2 && suffix[1] == 'i':
		u = binaryUnits[suffix[0]]
	}
	ok = u != 0 || suffix == ""
	if cpu {
		u += wholeCores
	}
	return u, ok
}
