package experiment

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// batchesPerLength cuts the time of a short sample into the turns of sides that need all cores.
const batchesPerLength = 4

// batches is how many turns each side takes in the visit.
func (v *Visit) batches() int {
	if v.Regime.Method != record.Turns || v.Regime.Alone || !v.Regime.Length.Brief() || len(v.Sides) == 1 || !v.Kind.samples() ||
		slices.ContainsFunc(v.costs, func(c Cost) bool { return c.of(v.batchSize(c)) > 2*v.Short }) {
		return 1
	}
	return 4 * batchesPerLength
}

func (v *Visit) batchSize(c Cost) int {
	return c.opsIn(float64(max(v.Short/batchesPerLength, c.leastCall)) / c.Stretch)
}

// alternate has the sides take many brief turns, so that they meet nearly the same machine.
// Turns in which one met a much slower machine than the others are left out.
func (v *Visit) alternate(do Do, order []int) error {
	sizes := make([]int, len(v.costs))
	for side, c := range v.costs {
		sizes[side] = v.batchSize(c)
	}
	sizes = v.level(sizes, 1.25)
	turns := make([][]worker.Result, v.batches()+1)
	for i := range turns {
		turns[i] = make([]worker.Result, len(order))
		for _, side := range order {
			call := v.request(side, sizes[side])
			call.Settle = i == 0 // which is the warm-up
			r, err := do.one(side, call.Request)
			if err != nil {
				return err
			}
			turns[i][side] = r
		}
		slices.Reverse(order)
	}
	all := turns[1:]
	lead := func(turn []worker.Result) float64 { return float64(turn[len(turn)-1].Timed) / float64(turn[0].Timed) }
	slices.SortFunc(all, func(a, b []worker.Result) int { return cmp.Compare(lead(a), lead(b)) })
	cut := len(all) / 5
	for side := range v.Results {
		v.Results[side] = pool(all[cut:len(all)-cut], side)
		for i, value := range v.Results[side].Values {
			if value.Unit.Exact() {
				v.Results[side].Values[i].Amount = pool(all, side).Value(value.Unit)
			}
		}
	}
	return nil
}

// pool is the mean of a side's turns, as one call of the same N.
func pool(turns [][]worker.Result, side int) worker.Result {
	mean := turns[0][side]
	mean.Values, mean.Timed = slices.Clone(mean.Values), 0
	for _, turn := range turns {
		mean.Timed += turn[side].Timed / time.Duration(len(turns))
	}
	for i, value := range mean.Values {
		mean.Values[i].Amount = 0
		for _, turn := range turns {
			mean.Values[i].Amount += turn[side].Value(value.Unit) / float64(len(turns))
		}
	}
	return mean
}
