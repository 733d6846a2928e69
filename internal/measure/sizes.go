package measure

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func (s *Side) bytesPerOp() float64 {
	bytes, _ := record.Sample{Values: s.seen.Values}.Value(metric.Bytes)
	return bytes
}

// opsPerCollection is 0 for a side that never fills its heap.
func (s *Side) opsPerCollection() float64 {
	if s.bytesPerOp() < 1 {
		return 0
	}
	return float64(s.inspected.Headroom) / s.bytesPerOp()
}

// holdCollections lengthens samples until they hold several collections, where those matter.
func (s *Side) holdCollections() {
	const matters, several = 0.08, 4
	if s.collectorShare > matters {
		s.n = max(s.n, int(min(several*s.opsPerCollection(), float64(goTestTime)/s.perOp)))
	}
}

// outlastColdStart lengthens the samples of a side with a large heap, whose
// first milliseconds go to filling caches, by an amount that varies.
func (s *Side) outlastColdStart(usual time.Duration) {
	const most = 10
	megabytes := float64(s.inspected.Live) / (1 << 20)
	s.n = max(s.n, int(min(2.5*(megabytes-0.5), most)*float64(usual)/s.perOp))
}

// A short sample may hold too few operations to meet a wait that comes only
// now and then. So one round has rareEvery, if longSample usual samples hold that many.
const rareEvery, longSample = 1400, 25

// alike is the widest ratio of cost at which sides run the same N. Equal N is
// the safe choice, since cost per operation may depend on it; beyond this ratio
// the slower side would take too long, and the order is not in doubt.
const alike = 3

func (e *Engine) equaliseSizes(sides []*Side) {
	sides = slices.Clone(sides)
	slices.SortFunc(sides, func(a, b *Side) int { return cmp.Compare(a.perOp, b.perOp) })
	var split func(sides []*Side)
	split = func(sides []*Side) {
		if sides[len(sides)-1].perOp > alike*sides[0].perOp {
			// Part them at the widest gap, so that near equals stay together.
			widest := 1
			for i := 2; i < len(sides); i++ {
				if sides[i].perOp/sides[i-1].perOp > sides[widest].perOp/sides[widest-1].perOp {
					widest = i
				}
			}
			split(sides[:widest])
			split(sides[widest:])
			return
		}
		n := slices.MaxFunc(sides, func(a, b *Side) int { return a.n - b.n }).n
		long := max(n, int(min(mostOps, float64(longSample*e.sampleTime)/sides[len(sides)-1].perOp)))
		if slices.ContainsFunc(sides, func(s *Side) bool { return s.once }) {
			n, long = 1, 1
		}
		for _, s := range sides {
			s.n, s.watchful, s.long = n, max(n, min(rareEvery, long)), long
		}
	}
	split(sides)
}

// mendSizes gives one N to two sides that have different ones and turn out to
// be close, and reports whether it found any. One stall in a pilot can part
// equal sides, and then only one of them may run long enough to collect garbage.
func (job *Job) mendSizes(ranked bool) (mended bool) {
	const near = 1.5
	for _, pair := range job.checkedPairs(ranked) {
		a, b := pair[0], pair[1]
		if a.n == b.n || a.once || b.once || !compare.Within(a.Entry, b.Entry, job.Group.Method, near) {
			continue
		}
		larger, smaller := a.pilot, b.n
		if a.n < b.n {
			larger, smaller = b.pilot, a.n
		}
		for _, s := range job.Sides {
			if s.n == smaller {
				s.n, s.watchful, s.long = larger.n, larger.watchful, larger.long
			}
		}
		mended = true
	}
	return mended
}
