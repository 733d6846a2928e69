// Package metric says what a unit means. Every stage asks it, so that a new
// unit is one line in its table.
package metric

import (
	"cmp"
	"strings"
)

// A Unit is spelt as go test prints it. Benchmarks may report any of their own.
type Unit string

// The units that package testing reports by itself.
const (
	Time       Unit = "ns/op"
	Throughput Unit = "MB/s"
	Bytes      Unit = "B/op"
	Allocs     Unit = "allocs/op"
)

// The units that benchrun measures beyond those.
const (
	// Retained is growth of the live heap that goes on for as long as the benchmark runs.
	Retained Unit = "retained-B/op"
	// CPUTime and Peak are a whole command's, with its children.
	CPUTime Unit = "cpu-ns/op"
	Peak    Unit = "peak-B"
)

// Always lists the units that every benchmark has.
var Always = []Unit{Time, Bytes, Allocs}

// Direction says which way a unit improves.
type Direction string

// The directions. Neither is shown but not gated.
const (
	Lower   Direction = "lower"
	Higher  Direction = "higher"
	Neither Direction = "neither"
)

// A Quantity is what a unit's figures are amounts of, where they can be scaled for reading.
type Quantity int

// Durations are in nanoseconds, and sizes in bytes.
const (
	Duration Quantity = iota + 1
	Size
)

type meaning struct {
	unit Unit
	noun string
	// place is where go test prints it. A benchmark's own units are at 0.
	place         int
	floor, strays float64
	exact         bool
	source        Unit
	quantity      Quantity
}

var meanings = []meaning{
	{unit: Time, noun: "time", place: -3, quantity: Duration},
	{unit: CPUTime, noun: "CPU time", place: -2, quantity: Duration},
	{unit: Throughput, noun: "throughput", place: -1, source: Time},
	{unit: Bytes, noun: "bytes", place: 1, exact: true, floor: 1, strays: 2048, quantity: Size},
	{unit: Allocs, noun: "allocations", place: 2, exact: true, floor: 0.01, strays: 8},
	{unit: Retained, noun: "retained memory", place: 3, exact: true, floor: 1, strays: 64 << 10, quantity: Size},
	{unit: Peak, noun: "peak memory", place: 4, floor: 1 << 20, quantity: Size},
}

var custom meaning

func (u Unit) meaning() *meaning {
	for i := range meanings {
		if meanings[i].unit == u {
			return &meanings[i]
		}
	}
	return &custom
}

// Named returns the unit with that spelling, which does not keep the text that name was cut from alive.
func Named(name string) Unit {
	if known := Unit(name).meaning().unit; known != "" {
		return known
	}
	return Unit(strings.Clone(name))
}

// Custom reports whether the unit is a benchmark's own.
func (u Unit) Custom() bool { return u.meaning() == &custom }

// Noun names what the unit measures.
func (u Unit) Noun() string { return cmp.Or(u.meaning().noun, string(u)) }

// Direction is the way that the unit improves, unless a policy or the benchmark says otherwise.
func (u Unit) Direction() Direction {
	switch {
	case strings.HasSuffix(string(u), "/op") || u == Peak:
		return Lower
	case strings.HasSuffix(string(u), "/s"):
		return Higher
	}
	return Neither
}

// Quantity is 0 for a count, or a benchmark's own unit.
func (u Unit) Quantity() Quantity { return u.meaning().quantity }

// Exact reports whether the unit is counted and not timed, so that the machine adds no noise to it.
func (u Unit) Exact() bool { return u.meaning().exact }

// Floor is the smallest difference that counts. Below it lie the runtime's own allocations.
func (u Unit) Floor() float64 { return u.meaning().floor }

// Strays is the most that the runtime adds to a whole sample by itself.
func (u Unit) Strays() float64 { return u.meaning().strays }

// Source is the unit that this one is worked out from, or else itself.
func (u Unit) Source() Unit { return cmp.Or(u.meaning().source, u) }

// Derived reports whether the unit only restates its Source.
func (u Unit) Derived() bool { return u.Source() != u }

// Covers reports whether what is said of u also holds for other.
func (u Unit) Covers(other Unit) bool { return u == other || u == other.Source() }

// Compare orders units as go test prints them. A benchmark's own are all equal.
func Compare(a, b Unit) int { return a.meaning().place - b.meaning().place }
