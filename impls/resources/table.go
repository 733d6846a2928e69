// Package resources is the family of resource arithmetic: maps from type
// names to int64 amounts, with CPU in millicores and memory in bytes.
//
// A type is undefined, or defined with any amount, and a whole value may be
// nil. Arithmetic saturates at the limits of int64.
package resources

import "github.com/benchrun/benchrun/family"

// The two types that every cluster has.
const (
	Memory = "memory"
	CPU    = "vcore"
)

// A Ref names one value of a Table.
type Ref int32

// An Op names the operands of one operation. Dst may be Left but not Right.
// Comparisons ignore Dst.
type Op struct{ Dst, Left, Right Ref }

// An Amount is one defined type of a value, in its base unit.
type Amount struct {
	Name  string
	Value int64
}

// A Quantity is one defined type of a value as people write it: "3Gi", "500m".
type Quantity struct{ Name, Text string }

// A Table stores values in one representation and computes with them.
// It belongs to one goroutine, but tables may share a Registry.
type Table interface {
	// New adds a nil value.
	New() Ref
	// Put replaces dst; nil amounts make it nil. An error leaves dst as it was.
	Put(dst Ref, amounts []Amount) error
	// Parse is Put from quantities with units. The result is never nil.
	Parse(dst Ref, quantities []Quantity) error
	// Get returns the defined types in order of name, or nil for a nil value.
	Get(r Ref) []Amount
	// AppendText appends "nil" or "{memory:5 vcore:3}", in order of name.
	AppendText(buf []byte, r Ref) []byte

	Arithmetic
}

// Arithmetic is a Table's operations. They come in batches, run in order, so
// that one dynamic call does not drown work that takes a nanosecond. A result
// slice is at least as long as its batch.
type Arithmetic interface {
	// FitIn reports for each ask whether every amount is at most the room's.
	// Negative and undefined room count as 0.
	FitIn(room Ref, asks []Ref, fits []bool)
	// FitInMaxUndef is FitIn with undefined room counted as unlimited.
	FitInMaxUndef(room Ref, asks []Ref, fits []bool)
	// Equal counts undefined as 0, but nil equals only nil.
	Equal(ops []Op, equal []bool)
	// CompareShares orders Left against Right (-1, 0 or 1) by their largest
	// shares of total, then the next largest, whatever the types.
	CompareShares(total Ref, ops []Op, order []int)

	// Add sets Dst to Left + Right over the types of both. Dst is never nil.
	Add(ops []Op)
	// Sub sets Dst to Left - Right over the types of both. Dst is never nil.
	Sub(ops []Op)
	// SubExisting is Sub over the types of Left alone. A nil Left gives nil.
	SubExisting(ops []Op)
	// Min sets Dst to the smaller amount of each type. A type that one side
	// lacks keeps the other's amount, and two nils give nil.
	Min(ops []Op)
}

// A Constructor makes an empty table whose type names live in the registry.
type Constructor func(*Registry) Table

// Variants are the tables that hold any value.
var Variants = family.List[Constructor]{
	{Name: "map", New: newMap},
	{Name: "map-units", New: newMapUnits},
	{Name: "array-units", New: newArrayUnits},
	{Name: "array-shared-count", New: newArraySharedCount},
	{Name: "array", New: newArray},
	{Name: "flat", New: newFlat},
}

// TwoTypeVariants adds the floor, "fixed", whose values always define Memory
// and CPU and nothing else.
var TwoTypeVariants = append(Variants[:len(Variants):len(Variants)],
	family.Variant[Constructor]{Name: "fixed", New: newFixed})
