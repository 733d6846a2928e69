package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/resources"
)

func BenchmarkResources(b *testing.B) { resourceFamily(testing.Short()).Benchmark(b) }

const (
	// batch operations make one timed operation, so 1 µs/op is 1 ns for each.
	batch = 1000
	// batches take turns, so that the branch predictor cannot learn the answers.
	batches = 32
	// poolSize values are the operands.
	poolSize = 128
)

func resourceFamily(short bool) family.Family[resources.Constructor] {
	f := family.Family[resources.Constructor]{Variants: resources.Variants}
	add := func(op string, w func(*resourceBench) func(turn int) int, sizes []int, representative ...int) {
		for _, types := range sizes {
			if short && !slices.Contains(representative, types) {
				continue
			}
			row := family.Repeat(fmt.Sprintf("op=%s/types=%d/batch=%d", op, types, batch), checked, resourceWorkload(types, w))
			if types == 2 {
				row.Also = resources.TwoTypeVariants[len(resources.Variants):]
			}
			f.Workloads = append(f.Workloads, row)
		}
	}
	usual, finer := []int{2, 8, 32}, []int{2, 4, 8, 32}
	add("fit", fitting(resources.Table.FitIn, false, asksPerRoom), finer, 2, 8)
	add("fit-undef", fitting(resources.Table.FitInMaxUndef, false, asksPerRoom), usual, 8)
	add("fit-sparse", fitting(resources.Table.FitIn, true, asksPerRoom), []int{32})
	add("add", arithmetic(resources.Table.Add, false, batch), finer, 2, 32)
	add("add-sparse", arithmetic(resources.Table.Add, true, batch), []int{32})
	add("sub", arithmetic(resources.Table.Sub, false, batch), usual)
	add("min", arithmetic(resources.Table.Min, false, batch), usual)
	add("equal", equality, usual)
	add("shares", shares(batch), usual, 8)
	add("string", stringForm, usual)
	add("parse", parsing, usual, 2)
	add("put", putting, []int{2})
	// One operation to a call, as YuniKorn and YARN make them.
	add("fit-single", fitting(resources.Table.FitIn, false, 1), usual, 2)
	add("add-single", arithmetic(resources.Table.Add, false, 1), usual)
	add("shares-single", shares(1), usual)
	// Hostile to flat.
	add("fit-first-lacks", firstTypeLacks, []int{32})
	add("min-sparse", arithmetic(resources.Table.Min, true, batch), []int{8})
	add("shares-tied", tiedShares, []int{8})
	return f
}

// A resourceBench makes values over a number of types, all known to its table.
type resourceBench struct {
	*rand.Rand
	tb    testing.TB
	table resources.Table
	names []string
}

func resourceWorkload(types int, w func(*resourceBench) func(turn int) int) func(testing.TB, resources.Constructor, *rand.Rand) func() int {
	return func(tb testing.TB, design resources.Constructor, rng *rand.Rand) func() int {
		b := &resourceBench{rng, tb, design(resources.NewRegistry()), []string{resources.Memory, resources.CPU}}
		for len(b.names) < types {
			b.names = append(b.names, fmt.Sprint("example.com/device-", len(b.names)))
		}
		b.store(b.counts(1, 2, false))
		operation, turn := w(b), 0
		return func() int {
			turn = (turn + 1) % batches
			return operation(turn)
		}
	}
}

// counts draws a count in [least, most) for each type, or, if sparse, for
// memory, CPU and one other. A count of 0 leaves its type undefined.
func (b *resourceBench) counts(least, most int, sparse bool) []int {
	counts, other := make([]int, len(b.names)), b.IntN(len(b.names))
	for i := range counts {
		if !sparse || i < 2 || i == other {
			counts[i] = least + b.IntN(most-least)
		}
	}
	return counts
}

// quantities writes counts of GiB, cores and devices. Memory and CPU come in
// either of two units, as they do in real manifests.
func (b *resourceBench) quantities(counts []int) (quantities []resources.Quantity) {
	for i, n := range counts {
		forms := []string{fmt.Sprint(n)}
		switch b.names[i] {
		case resources.Memory:
			forms = []string{fmt.Sprint(n, "Gi"), fmt.Sprint(n<<10, "Mi")}
		case resources.CPU:
			forms = append(forms, fmt.Sprint(n*1000, "m"))
		}
		if n > 0 {
			quantities = append(quantities, resources.Quantity{Name: b.names[i], Text: forms[b.IntN(len(forms))]})
		}
	}
	return quantities
}

func (b *resourceBench) store(counts []int) resources.Ref {
	r := b.table.New()
	must(b.tb, b.table.Parse(r, b.quantities(counts)))
	return r
}

func (b *resourceBench) pool(size int, counts func() []int) []resources.Ref {
	refs := make([]resources.Ref, size)
	for i := range refs {
		refs[i] = b.store(counts())
	}
	return refs
}

func (b *resourceBench) ordinary(size int, sparse bool) []resources.Ref {
	return b.pool(size, func() []int { return b.counts(1, 100, sparse) })
}

func (b *resourceBench) pick(pool []resources.Ref) resources.Ref { return pool[b.IntN(len(pool))] }

// spoil puts one defined type beyond every ordinary count.
func (b *resourceBench) spoil(counts []int) []int {
	for {
		if i := b.IntN(len(counts)); counts[i] > 0 {
			counts[i] += 200
			return counts
		}
	}
}

func drawBatches[T any](draw func() T) *[batches][batch]T {
	all := new([batches][batch]T)
	for turn := range all {
		for i := range all[turn] {
			all[turn][i] = draw()
		}
	}
	return all
}

const asksPerRoom = 20

// fitting tests asks against rooms, perCall at a time. Half of the asks fit, and the
// others fail on one random type.
func fitting(fit func(resources.Table, resources.Ref, []resources.Ref, []bool), sparse bool, perCall int) func(*resourceBench) func(int) int {
	return func(b *resourceBench) func(int) int {
		rooms := b.pool(batch/asksPerRoom, func() []int { return b.counts(100, 200, false) })
		pool := append(b.ordinary(poolSize/2, sparse),
			b.pool(poolSize/2, func() []int { return b.spoil(b.counts(1, 100, sparse)) })...)
		asks := drawBatches(func() resources.Ref { return b.pick(pool) })
		fits := make([]bool, batch)
		return func(turn int) int {
			for i, room := range rooms {
				for at := i * asksPerRoom; at < (i+1)*asksPerRoom; at += perCall {
					fit(b.table, room, asks[turn][at:at+perCall], fits[at:])
				}
			}
			return count(fits[batch-8:])
		}
	}
}

// firstTypeLacks tests one ask a call, as a node search does, against a room
// that is out of memory, where a loop can stop at once.
func firstTypeLacks(b *resourceBench) func(int) int {
	counts := b.counts(100, 200, false)
	counts[0] = 0
	room, pool := b.store(counts), b.ordinary(poolSize, false)
	asks, fits := drawBatches(func() resources.Ref { return b.pick(pool) }), make([]bool, batch)
	return func(turn int) int {
		for i := range batch {
			b.table.FitIn(room, asks[turn][i:i+1], fits[i:])
		}
		return count(fits[:8])
	}
}

// arithmetic writes to values that are not operands, so nothing accumulates.
func arithmetic(apply func(resources.Table, []resources.Op), sparse bool, perCall int) func(*resourceBench) func(int) int {
	return func(b *resourceBench) func(int) int {
		pool, results := b.ordinary(poolSize, sparse), b.ordinary(16, sparse)
		ops := drawBatches(func() resources.Op {
			return resources.Op{Dst: b.pick(results), Left: b.pick(pool), Right: b.pick(pool)}
		})
		calc := resources.Calc{Table: b.table}
		return func(turn int) int {
			for at := 0; at < batch; at += perCall {
				apply(b.table, ops[turn][at:at+perCall])
			}
			return count([]bool{calc.FitIn(results[0], pool[turn])})
		}
	}
}

// equality compares values with an equal copy or one that differs in one type.
func equality(b *resourceBench) func(int) int {
	var families [poolSize / 3][3]resources.Ref
	for i := range families {
		counts := b.counts(1, 100, false)
		families[i] = [3]resources.Ref{b.store(counts), b.store(counts), b.store(b.spoil(counts))}
	}
	ops := drawBatches(func() resources.Op {
		family := families[b.IntN(len(families))]
		return resources.Op{Left: family[0], Right: family[1+b.IntN(2)]}
	})
	equal := make([]bool, batch)
	return func(turn int) int {
		b.table.Equal(ops[turn][:], equal)
		return count(equal[:8])
	}
}

func shares(perCall int) func(*resourceBench) func(int) int {
	return func(b *resourceBench) func(int) int { return sharesOf(b, perCall, b.ordinary(poolSize, false)) }
}

// tiedShares gives every value the same dominant share.
func tiedShares(b *resourceBench) func(int) int {
	return sharesOf(b, batch, b.pool(poolSize, func() []int { return append([]int{900}, b.counts(1, 100, false)[1:]...) }))
}

func sharesOf(b *resourceBench, perCall int, pool []resources.Ref) func(int) int {
	total := b.store(b.counts(1000, 2000, false))
	ops := drawBatches(func() resources.Op { return resources.Op{Left: b.pick(pool), Right: b.pick(pool)} })
	order := make([]int, batch)
	return func(turn int) int {
		for at := 0; at < batch; at += perCall {
			b.table.CompareShares(total, ops[turn][at:at+perCall], order[at:])
		}
		return order[0] + 3*order[1] + 9*order[2]
	}
}

func stringForm(b *resourceBench) func(int) int {
	pool := b.ordinary(poolSize, false)
	refs := drawBatches(func() resources.Ref { return b.pick(pool) })
	text := make([]byte, 0, 4096)
	return func(turn int) (length int) {
		for _, r := range &refs[turn] {
			length += len(b.table.AppendText(text, r))
		}
		return length
	}
}

// constructing builds values one at a time from a pool of inputs.
func constructing[In any](b *resourceBench, input func() In, construct func(resources.Ref, In) error) func(int) int {
	var inputs [poolSize]In
	for i := range inputs {
		inputs[i] = input()
	}
	picks := drawBatches(func() uint8 { return uint8(b.IntN(poolSize)) })
	results, calc := b.ordinary(2, false), resources.Calc{Table: b.table}
	return func(turn int) int {
		for i, pick := range &picks[turn] {
			must(b.tb, construct(results[i%2], inputs[pick]))
		}
		return count([]bool{calc.FitIn(results[0], results[1])})
	}
}

// parsing builds values from quantities with units.
func parsing(b *resourceBench) func(int) int {
	return constructing(b, func() []resources.Quantity { return b.quantities(b.counts(1, 100, false)) }, b.table.Parse)
}

// putting builds values from plain amounts, with no unit to validate.
func putting(b *resourceBench) func(int) int {
	return constructing(b, func() []resources.Amount { return b.table.Get(b.store(b.counts(1, 100, false))) }, b.table.Put)
}
