package hotspot

import (
	"math"

	"github.com/benchrun/benchrun/internal/record"
)

// tinyBlock is the size of the blocks into which the runtime packs small
// objects without pointers. A profile sees only the object that opens a block.
const tinyBlock = 16

// packed is the allocs/op that were measured and that the heap profile lacks.
func (s *subject) packed() float64 {
	return max(0, s.allocs-s.traces[record.Heap].total(count))
}

// unpack corrects heap changes for packing. It counts the objects that the
// profile missed. And since a new small object shifts which of its neighbours
// open blocks, it gives their change to the edited functions that have some.
func (g gauge) unpack(changes []change, base, head *subject) {
	const leastPacked = 0.01
	if max(base.packed(), head.packed()) < leastPacked {
		return
	}
	loose := 0.0
	if g.column == count {
		loose = head.packed() - base.packed()
	}
	moved := func(c change) float64 { return c.head.tiny - c.base.tiny }
	weights := make([]float64, len(changes))
	whole := 0.0
	for i, c := range changes {
		if math.Abs(moved(c)) > g.floor && c.touched(head) {
			weights[i] = math.Abs(moved(c))
			whole += weights[i]
		}
	}
	edited := whole > 0
	for i, c := range changes {
		switch {
		case !edited && moved(c)*loose > 0:
			weights[i] = math.Abs(moved(c))
			whole += weights[i]
		case edited && weights[i] == 0:
			changes[i].delta -= moved(c)
			loose += moved(c)
		}
	}
	// Otherwise the blocks cannot hold them, and the count has some other origin.
	if edited || math.Abs(loose) <= tinyBlock*whole {
		for i, weight := range weights {
			if weight > 0 {
				changes[i].delta += loose * weight / whole
			}
		}
	}
}
