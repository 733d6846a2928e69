package compare

import (
	"math"

	"github.com/aclements/go-moremath/mathx"
	moremath "github.com/aclements/go-moremath/stats"
)

// pValue is that of the two-sided Mann-Whitney U test, as benchstat has it.
// The library's test copies its input four times, and takes milliseconds a row
// where values tie, as go test's rounded figures usually do.
func (u unpaired) pValue() float64 {
	n1, n2 := len(u.base), len(u.head)
	small := max(n1, n2) <= moremath.MannWhitneyTiesExactLimit
	// twiceU counts 2 for each pair in which base is greater, and 1 for each tie.
	var twiceU, tieTerm float64
	var ties []int
	for i, j := 0, 0; i < n1 || j < n2; {
		var value float64
		if j == n2 || i < n1 && u.base[i] < u.head[j] {
			value = u.base[i]
		} else {
			value = u.head[j]
		}
		firstBase, firstHead := i, j
		for i < n1 && u.base[i] == value {
			i++
		}
		for j < n2 && u.head[j] == value {
			j++
		}
		twiceU += float64(i-firstBase) * float64(firstHead+j)
		size := i - firstBase + j - firstHead
		tieTerm += float64(size)*float64(size)*float64(size) - float64(size)
		if small {
			ties = append(ties, size)
		}
	}
	pairs, n := float64(n1)*float64(n2), float64(n1+n2)
	lesser := min(twiceU, 2*pairs-twiceU)
	switch {
	case lesser == pairs:
		return 1
	case tieTerm == 0 && max(n1, n2) <= moremath.MannWhitneyExactLimit:
		return min(1, 2*moremath.UDist{N1: n1, N2: n2}.CDF(lesser/2))
	case len(ties) == 2:
		// The library is quick here, and has a formula of its own.
		return min(1, 2*moremath.UDist{N1: n1, N2: n2, T: ties}.CDF(lesser/2))
	case small:
		return min(1, 2*tiedCDF(n1, n2, ties, int(lesser)))
	}
	sigma := math.Sqrt(pairs * (n + 1 - tieTerm/(n*(n-1))) / 12)
	return 2 * moremath.StdNormal.CDF(((lesser-pairs)/2+0.5)/sigma)
}

// tiedCDF is the chance that twice U is at most limit, when n1 and n2 values
// are dealt at random from groups of equal ones with the given sizes.
func tiedCDF(n1, n2 int, ties []int, limit int) float64 {
	// ways[k][v] counts the deals so far that gave base k values and made twice U equal v.
	width := limit + 1
	table := make([]float64, (n1+1)*width)
	ways := func(k int) []float64 { return table[k*width:][:width] }
	table[0] = 1
	dealt := 0
	for _, size := range ties {
		// Going down, each row is read before a lower one adds to it.
		for k := min(dealt, n1); k >= max(0, dealt-n2); k-- {
			from := ways(k)[:min(width, 2*k*(dealt-k)+1)]
			for taken := 1; taken <= min(size, n1-k); taken++ {
				gain := taken * (2*(dealt-k) + size - taken)
				to := ways(k + taken)[min(gain, width):]
				choices := mathx.Choose(size, taken)
				for v, count := range from[:min(len(from), len(to))] {
					to[v] += choices * count
				}
			}
		}
		dealt += size
	}
	return moremath.Sample{Xs: ways(n1)}.Sum() / mathx.Choose(n1+n2, n1)
}
