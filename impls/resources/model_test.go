package resources

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/family"
)

// A value is the reference model. It shares no arithmetic with the variants.
type value map[string]int64

func (v value) amounts() []Amount {
	if v == nil {
		return nil
	}
	amounts := []Amount{}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		amounts = append(amounts, Amount{name, v[name]})
	}
	return amounts
}

func (v value) String() string {
	if v == nil {
		return "nil"
	}
	return "{" + strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(map[string]int64(v)), "map["), "]") + "}"
}

func (v value) plus(sign int64, other value) value {
	sum := value{}
	maps.Copy(sum, v)
	for name, amount := range other {
		exact := big.NewInt(amount)
		exact.Mul(exact, big.NewInt(sign)).Add(exact, big.NewInt(v[name]))
		switch {
		case exact.IsInt64():
			sum[name] = exact.Int64()
		case exact.Sign() > 0:
			sum[name] = math.MaxInt64
		default:
			sum[name] = math.MinInt64
		}
	}
	return sum
}

func (v value) subExisting(other value) value {
	left, all := maps.Clone(v), v.plus(-1, other)
	for name := range left {
		left[name] = all[name]
	}
	return left
}

func (v value) min(other value) value {
	if v == nil {
		return maps.Clone(other)
	}
	least := maps.Clone(v)
	for name, amount := range other {
		if mine, ok := v[name]; !ok || amount < mine {
			least[name] = amount
		}
	}
	return least
}

func (v value) holds(ask value, undefinedIsUnlimited bool) bool {
	for name, want := range ask {
		if room, ok := v[name]; want > max(room, 0) && (ok || !undefinedIsUnlimited) {
			return false
		}
	}
	return true
}

func (v value) equal(other value) bool {
	for _, difference := range v.plus(-1, other) {
		if difference != 0 {
			return false
		}
	}
	return (v == nil) == (other == nil)
}

func (v value) compareShares(left, right value) int {
	sharesOf := func(of value) []float64 {
		var shares []float64
		for name, amount := range of {
			shares = append(shares, float64(amount)/float64(cmp.Or(v[name], 1)))
		}
		slices.Sort(shares)
		slices.Reverse(shares)
		return append(shares, make([]float64, len(left)+len(right)-len(shares))...)
	}
	return slices.Compare(sharesOf(left), sharesOf(right))
}

// A generator draws values over a set of types that may grow as it goes.
type generator struct {
	*rand.Rand
	names    []string
	twoTypes bool // every value defines exactly Memory and CPU
	wild     int  // one amount in this many is negative or extreme
}

func (g generator) amount() int64 {
	if g.IntN(g.wild) > 0 {
		return g.Int64N(4) << (10 * g.IntN(3))
	}
	return []int64{-1, -1024, math.MaxInt64, math.MinInt64, 1 << 62, 1<<62 - 1, -1 << 62, 1<<53 + 1, 1 << 31}[g.IntN(9)]
}

// value is often a near copy of like, so that comparisons are decided late.
func (g generator) value(like value) value {
	v := value{}
	switch kind := g.IntN(10); {
	case kind == 0 && !g.twoTypes:
		return nil
	case kind < 5 && like != nil:
		maps.Copy(v, like)
		v[g.names[g.IntN(len(g.names))]] = g.amount()
	default:
		for _, name := range g.names {
			if g.twoTypes || kind > 7 || g.IntN(3) == 0 {
				v[name] = g.amount()
			}
		}
	}
	return v
}

// quantities writes a value in assorted units, if it can be written at all.
func (g generator) quantities(v value) (quantities []Quantity, ok bool) {
	for _, a := range v.amounts() {
		text := fmt.Sprint(a.Value)
		switch {
		case a.Value < 0:
			return nil, false
		case a.Name == CPU:
			text += "m"
		case a.Value%(1<<20) == 0 && g.IntN(2) == 0:
			text = fmt.Sprint(a.Value>>20, "Mi")
		case a.Value%(1<<10) == 0:
			text = fmt.Sprint(a.Value>>10, "Ki")
		}
		quantities = append(quantities, Quantity{a.Name, text})
	}
	return quantities, v != nil
}

// compareWithModel runs random batches while the types grow to the given
// number, so that old values meet new ones in both orders.
func compareWithModel(c *family.Checker, t Table, g generator, types, steps int) {
	const size = 8
	g.names, g.wild = []string{Memory, CPU}, []int{3, 40, 1 << 30}[g.IntN(3)]
	model := make([]value, size)
	pick := func() Ref { return Ref(g.IntN(size)) }
	set := func(r Ref) {
		model[r] = g.value(model[pick()])
		c.Logf("value %d = %v", r, model[r])
		if quantities, ok := g.quantities(model[r]); ok && g.IntN(2) == 0 {
			c.Is("Parse", t.Parse(r, quantities), nil)
		} else {
			c.Is("Put", t.Put(r, model[r].amounts()), nil)
		}
	}
	for range size {
		set(t.New())
	}
	arithmetic := []struct {
		name  string
		table func([]Op)
		model func(left, right value) value
	}{
		{"Add", t.Add, func(l, r value) value { return l.plus(1, r) }},
		{"Sub", t.Sub, func(l, r value) value { return l.plus(-1, r) }},
		{"SubExisting", t.SubExisting, value.subExisting},
		{"Min", t.Min, value.min},
	}
	naming := g.Rand
	for step, rng := range c.Steps(steps) {
		g.Rand = rng
		for len(g.names) < min(types, 2+step*types*2/steps) {
			g.names = append(g.names, fmt.Sprint("type", naming.IntN(1000), "-", len(g.names)))
		}
		set(pick())
		set(pick())
		kind := arithmetic[g.IntN(len(arithmetic))]
		var ops []Op
		for range 3 {
			if op := (Op{pick(), pick(), pick()}); op.Dst != op.Right {
				ops = append(ops, op)
				model[op.Dst] = kind.model(model[op.Left], model[op.Right])
			}
		}
		c.Logf("%s %+v", kind.name, ops)
		kind.table(ops)
		for _, op := range ops {
			c.Equal(kind.name, t.Get(op.Dst), model[op.Dst].amounts())
		}
		ops = ops[:0]
		for range 1 + g.IntN(10) {
			ops = append(ops, Op{Left: pick(), Right: pick()})
		}
		compareReads(c, t, model, pick(), ops)
	}
}

func compareReads(c *family.Checker, t Table, model []value, room Ref, ops []Op) {
	var asks []Ref
	var want struct {
		fit, fitUndef, equal []bool
		order                []int
	}
	for _, op := range ops {
		left, right := model[op.Left], model[op.Right]
		asks = append(asks, op.Left)
		want.fit = append(want.fit, model[room].holds(left, false))
		want.fitUndef = append(want.fitUndef, model[room].holds(left, true))
		want.equal = append(want.equal, left.equal(right))
		want.order = append(want.order, model[room].compareShares(left, right))
	}
	holds, order := make([]bool, len(ops)), make([]int, len(ops))
	t.FitIn(room, asks, holds)
	c.Equal("FitIn", holds, want.fit)
	t.FitInMaxUndef(room, asks, holds)
	c.Equal("FitInMaxUndef", holds, want.fitUndef)
	t.Equal(ops, holds)
	c.Equal("Equal", holds, want.equal)
	t.CompareShares(room, ops, order)
	c.Equal("CompareShares", order, want.order)
	c.Equal("AppendText", string(t.AppendText([]byte("x "), room)), "x "+model[room].String())
}
