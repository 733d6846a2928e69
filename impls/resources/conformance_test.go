package resources

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/benchrun/benchrun/family"
)

type checker = family.Checker

func put(c *checker, t Table, v value) Ref {
	r := t.New()
	c.Is("Put", t.Put(r, v.amounts()), nil)
	return r
}

// twoTypeSuite is the part of the suite that fixed can pass too.
var twoTypeSuite = family.Family[Constructor]{Variants: TwoTypeVariants, Rules: []family.Rule[Constructor]{
	{Name: "quantities are read or refused", Check: checkParsing},
	{Name: "equal shares tie, however they round", Check: checkTiedShares},
	{Name: "agrees with the model", Seeds: 6, Check: func(c *checker, design Constructor) {
		compareWithModel(c, design(NewRegistry()), generator{Rand: c.Rand(), twoTypes: true}, 2, 200)
	}},
}}

var anyTypeSuite = family.Family[Constructor]{Variants: Variants, Rules: []family.Rule[Constructor]{
	{Name: "undefined room is none or unlimited", Check: checkFit},
	{Name: "arithmetic keeps types and saturates", Check: checkArithmetic},
	{Name: "undefined equals zero and nil only nil", Check: checkEqual},
	{Name: "shares compare from the largest down", Check: checkShares},
	{Name: "too many types are refused whole", Check: checkTooManyTypes},
	{Name: "tables register types at the same time", Check: checkConcurrentRegistration},
	{Name: "agrees with the model", Seeds: 18, Check: func(c *checker, design Constructor) {
		types := []int{2, 3, 4, 7, 9, 20, MaxTypes}[c.Rand().IntN(7)]
		compareWithModel(c, design(NewRegistry()), generator{Rand: c.Rand()}, types, 150)
	}},
}}

func checkFit(c *checker, design Constructor) {
	calc := Calc{Table: design(NewRegistry())}
	for _, tc := range []struct {
		ask, room     value
		fit, fitUndef bool
	}{
		{value{"a": 1}, value{}, false, true},
		{value{"a": 1}, nil, false, true},
		{nil, value{"a": -1}, true, true},
		{value{"a": 1}, value{"a": 0}, false, false},
		{value{"a": 1}, value{"a": 1}, true, true},
		{value{"a": 0, "b": -10}, value{"a": -10}, true, true},
		{value{"a": 0, "b": 10}, value{"a": -5}, false, true},
	} {
		room, ask := put(c, calc.Table, tc.room), put(c, calc.Table, tc.ask)
		c.Equal(fmt.Sprint(tc.ask, " in ", tc.room),
			[]bool{calc.FitIn(room, ask), calc.FitInMaxUndef(room, ask)}, []bool{tc.fit, tc.fitUndef})
	}
}

func checkArithmetic(c *checker, design Constructor) {
	const most, least = math.MaxInt64, math.MinInt64
	t := design(NewRegistry())
	for i, tc := range []struct {
		apply             func([]Op)
		left, right, want value
	}{
		{t.Min, value{"a": 5}, value{"b": 3}, value{"a": 5, "b": 3}},
		{t.Min, nil, value{"b": 3}, value{"b": 3}},
		{t.Min, nil, nil, nil},
		{t.Add, nil, nil, value{}},
		{t.Sub, value{"a": 1}, value{"a": 1, "b": 2}, value{"a": 0, "b": -2}},
		{t.SubExisting, value{"a": 1}, value{"a": 3, "b": 2}, value{"a": -2}},
		{t.SubExisting, nil, value{"a": 3}, nil},
		{t.SubExisting, value{"a": 0}, nil, value{"a": 0}},
		{t.Add, value{"a": most, "b": least}, value{"a": 1, "b": -1}, value{"a": most, "b": least}},
		{t.Sub, value{"a": most, "b": least}, value{"a": -1, "b": 1}, value{"a": most, "b": least}},
		{t.Sub, value{"a": 0}, value{"a": least}, value{"a": most}},
	} {
		op := Op{put(c, t, value{"stale": 9}), put(c, t, tc.left), put(c, t, tc.right)}
		tc.apply([]Op{op})
		c.Equal(fmt.Sprint("case ", i), t.Get(op.Dst), tc.want.amounts())
	}
}

func checkEqual(c *checker, design Constructor) {
	t := design(NewRegistry())
	zero, empty, none := put(c, t, value{"a": 0}), put(c, t, value{}), t.New()
	equal := make([]bool, 4)
	t.Equal([]Op{{0, zero, empty}, {0, empty, zero}, {0, none, empty}, {0, none, none}}, equal)
	c.Equal("Equal", equal, []bool{true, true, false, true})
}

func checkShares(c *checker, design Constructor) {
	calc := Calc{Table: design(NewRegistry())}
	total, right := calc.Table.New(), put(c, calc.Table, value{"c": 10})
	for second, want := range map[int64]int{0: 0, 1: 1, -10: -1} {
		left := put(c, calc.Table, value{"a": second, "b": 10})
		c.Equal(fmt.Sprint("second share ", second), calc.CompareShares(total, left, right), want)
	}
}

// checkTiedShares meets totals such as 49, whose inverse times 49 is not 1.
func checkTiedShares(c *checker, design Constructor) {
	calc := Calc{Table: design(NewRegistry())}
	for n := int64(1); n < 200; n++ {
		total := put(c, calc.Table, value{Memory: n, CPU: 1})
		left, right := put(c, calc.Table, value{Memory: n, CPU: 0}), put(c, calc.Table, value{Memory: 0, CPU: 1})
		c.Equal(fmt.Sprint("all of ", n, " against all of 1"), calc.CompareShares(total, left, right), 0)
	}
}

func checkParsing(c *checker, design Constructor) {
	t := design(NewRegistry())
	r := t.New()
	for _, tc := range []struct {
		memory, cpu string
		want        value
	}{
		{" 25  k ", "1", value{Memory: 25000, CPU: 1000}},
		{"3Mi", "500m", value{Memory: 3145728, CPU: 500}},
		{"7E", "2Ki", value{Memory: 7e18, CPU: 2048000}},
		{"9223372036854775807", "0Ei", value{Memory: math.MaxInt64, CPU: 0}},
		{"0", "9223372036854775", value{Memory: 0, CPU: 9223372036854775000}},
	} {
		c.Is("Parse", t.Parse(r, []Quantity{{Memory, tc.memory}, {CPU, tc.cpu}}), nil)
		c.Equal("Parse "+tc.memory+", "+tc.cpu, t.Get(r), tc.want.amounts())
	}
	before := t.Get(r)
	for _, bad := range []string{"-1", "5X", "1000E", "500m", "", "1.5", "1K", "1ki", "1e3", "9223372036854775808"} {
		c.Equal("refuses memory "+bad, t.Parse(r, []Quantity{{Memory, bad}, {CPU, "1"}}) != nil, true)
	}
	for _, bad := range []string{"7E", "9223372036854776"} {
		c.Equal("refuses CPU "+bad, t.Parse(r, []Quantity{{Memory, "1"}, {CPU, bad}}) != nil, true)
	}
	c.Equal("value after refusals", t.Get(r), before)
}

func checkConcurrentRegistration(c *checker, design Constructor) {
	registry := NewRegistry()
	var each [4]checker
	var tables sync.WaitGroup
	for i := range each {
		tables.Go(func() {
			compareWithModel(&each[i], design(registry), generator{Rand: rand.New(rand.NewPCG(uint64(i), 0))}, 12, 60)
		})
	}
	tables.Wait()
	for i := range each {
		c.Is(fmt.Sprint("table ", i), each[i].Err(), nil)
	}
}

func TestVariantsConform(t *testing.T) {
	t.Run("two types", twoTypeSuite.Test)
	t.Run("any types", anyTypeSuite.Test)
}

type undefinedIsZero struct{ Table }

func (t undefinedIsZero) FitInMaxUndef(room Ref, asks []Ref, fits []bool) { t.FitIn(room, asks, fits) }

type subtractsEveryType struct{ Table }

func (t subtractsEveryType) SubExisting(ops []Op) { t.Sub(ops) }

func TestSuiteCatchesBrokenVariants(t *testing.T) {
	faults := family.List[Constructor]{
		{Name: "undefined is zero", New: func(r *Registry) Table { return undefinedIsZero{newArray(r)} }},
		{Name: "subtracts every type", New: func(r *Registry) Table { return subtractsEveryType{newMap(r)} }},
	}
	for _, broken := range faults {
		if anyTypeSuite.Check(broken.New) == nil {
			t.Errorf("the suite passed %q", broken.Name)
		}
	}
}

// checkTooManyTypes lets a table that needs no registry accept them.
func checkTooManyTypes(c *checker, design Constructor) {
	t, many, before := design(NewRegistry()), value{}, value{CPU: 3}
	var quantities []Quantity
	for i := range MaxTypes {
		many[fmt.Sprint("type", i)] = 1
		quantities = append(quantities, Quantity{fmt.Sprint("type", i), "1"})
	}
	for _, set := range []func(Ref) error{
		func(r Ref) error { return t.Put(r, many.amounts()) },
		func(r Ref) error { return t.Parse(r, quantities) },
	} {
		r, want := put(c, t, before), many
		if set(r) != nil {
			want = before
		}
		c.Equal("value", t.Get(r), want.amounts())
		equal := make([]bool, 1)
		next := put(c, t, before)
		t.Equal([]Op{{Left: next, Right: put(c, t, before)}}, equal)
		c.Equal("nothing leaks into the next value", equal[0], true)
	}
}

func FuzzQuantity(f *testing.F) {
	for _, text := range []string{" 25  k ", "3Mi", "500m", "7E", "8Ei", "1\u00a0Gi", "1e3"} {
		f.Add(text, len(text)%2 == 0)
	}
	grammar := regexp.MustCompile(`^([0-9]+)[\s\v\x{85}\p{Z}]*(m|[kMGTPE]|[KMGTPE]i|)$`)
	f.Fuzz(func(t *testing.T, text string, cpu bool) {
		want, valid := new(big.Int), false
		if parts := grammar.FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
			want.SetString(parts[1], 10)
			suffix := parts[2]
			if suffix != "" && suffix != "m" {
				power := strings.Index("KMGTPE", strings.ToUpper(suffix[:1])) + 1
				want.Mul(want, new(big.Int).Exp(big.NewInt(976+24*int64(len(suffix))), big.NewInt(int64(power)), nil))
			}
			if cpu && suffix != "m" {
				want.Mul(want, big.NewInt(1000))
			}
			valid = want.IsInt64() && (cpu || suffix != "m")
		}
		got, err := Quantity{map[bool]string{false: Memory, true: CPU}[cpu], text}.parse()
		if (err == nil) != valid || valid && got.base() != want.Int64() {
			t.Errorf("parse(%q) = %d, %v; want %d, valid %t", text, got.base(), err, want, valid)
		}
	})
}
