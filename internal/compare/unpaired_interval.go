package compare

import (
	"math"
	"sort"
	"sync"

	moremath "github.com/aclements/go-moremath/stats"
)

// unpaired is two sides' figures, each sorted.
type unpaired struct {
	base, head []float64
	// exact figures have no noise beyond their range.
	exact bool
}

// thinned keeps at most mostRanks evenly spaced ranks of each side. An interval
// from those is a little wider than the true one, and takes bounded time.
func (u unpaired) thinned() unpaired {
	const mostRanks = 1000
	thin := func(sorted []float64) []float64 {
		if len(sorted) <= mostRanks {
			return sorted
		}
		kept := make([]float64, mostRanks)
		for i := range kept {
			kept[i] = sorted[int64(i)*int64(len(sorted)-1)/(mostRanks-1)]
		}
		return kept
	}
	return unpaired{thin(u.base), thin(u.head), u.exact}
}

// scale is a way to hold one figure against another.
type scale struct {
	contrast func(head, base float64) float64
	// to and from lead to where contrasts are differences, and back.
	to, from func(float64) float64
}

func unchanged(x float64) float64 { return x }

var (
	byRatio      = scale{func(head, base float64) float64 { return head / base }, math.Log, math.Exp}
	byDifference = scale{func(head, base float64) float64 { return head - base }, unchanged, unchanged}
)

// interval bounds head against base, and misses with probability alpha. It is
// the inverse of the U test (Moses's interval), and assumes no distribution.
//
// Ranks cannot reach the allowance of a large run with the usual five to ten
// samples, however far apart the sides lie. There, the widest interval that
// ranks give is widened further to cover a t interval.
func (u unpaired) interval(s scale, alpha float64) (low, high float64) {
	pairs := len(u.base) * len(u.head)
	if u.exact {
		return u.ranked(s, 1), u.ranked(s, pairs)
	}
	if depth := u.depth(alpha); depth > 0 {
		return u.ranked(s, depth), u.ranked(s, pairs+1-depth)
	}
	if min(len(u.base), len(u.head)) < samplesNeeded(RunAlpha) {
		return s.from(math.Inf(-1)), math.Inf(1)
	}
	meanOf := func(values []float64) estimate {
		xs := make([]float64, len(values))
		for i, v := range values {
			xs[i] = s.to(v)
		}
		return trimmed(xs, 0)
	}
	base, head := meanOf(u.base), meanOf(u.head)
	margin := math.Hypot(base.stdErr, head.stdErr) * tQuantile(min(base.freedom, head.freedom), alpha)
	centre := head.centre - base.centre
	return min(u.ranked(s, 1), s.from(centre-margin)), max(u.ranked(s, pairs), s.from(centre+margin))
}

// ranked returns the k-th smallest contrast of any head figure with any base
// figure, from 1. It bisects on the value, so the pairs are never listed.
func (u unpaired) ranked(s scale, k int) float64 {
	low, high := s.contrast(u.head[0], u.base[len(u.base)-1]), s.contrast(u.head[len(u.head)-1], u.base[0])
	for low < high {
		middle := min(low+(high-low)/2, math.Nextafter(high, low))
		// The bounds close in on contrasts that exist, so the result is exact.
		atMost, below, above := 0, low, high
		i := 0
		for _, h := range u.head {
			for ; i < len(u.base); i++ {
				c := s.contrast(h, u.base[i])
				if c <= middle {
					below = max(below, c)
					break
				}
			}
			if i > 0 {
				above = min(above, s.contrast(h, u.base[i-1]))
			}
			atMost += len(u.base) - i
		}
		if atMost >= k {
			high = below
		} else {
			low = above
		}
	}
	return low
}

type depthKey struct {
	base, head int
	alpha      float64
}

// depths remembers critical values, which are slow, and of which a run needs only a few.
var depths sync.Map

// depth is the rank, from either end, of the contrasts that bound the
// interval. It is 0 where the samples are too few for alpha.
func (u unpaired) depth(alpha float64) int {
	return criticalDepth(len(u.base), len(u.head), alpha)
}

func criticalDepth(base, head int, alpha float64) int {
	key := depthKey{base, head, alpha}
	if depth, ok := depths.Load(key); ok {
		return depth.(int)
	}
	// The normal curve's tails are heavier than U's, so it errs on the wide side.
	const mostExact = 400
	pairs := float64(base * head)
	cdf := func(u float64) float64 {
		return moremath.NormalDist{Mu: pairs / 2, Sigma: math.Sqrt(pairs * float64(base+head+1) / 12)}.CDF(u + 0.5)
	}
	if pairs <= mostExact {
		cdf = moremath.UDist{N1: base, N2: head}.CDF
	}
	depth := sort.Search(base*head/2, func(u int) bool { return cdf(float64(u)) > alpha/2 })
	depths.Store(key, depth)
	return depth
}

// samplesNeeded is the fewest samples a side whose ranks can reach alpha.
func samplesNeeded(alpha float64) int {
	// Sides that do not overlap are 2 of the C(2n, n) equally likely orders.
	n, orders := 1, 2.0
	for 2/orders > alpha {
		n++
		orders *= float64(4*n-2) / float64(n)
	}
	return n
}
