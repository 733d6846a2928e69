package resources

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

func addSaturating(a, b int64) int64 {
	sum := a + b
	if (a^sum)&(b^sum) < 0 {
		return a>>63 ^ math.MaxInt64
	}
	return sum
}

func subSaturating(a, b int64) int64 {
	difference := a - b
	if (a^b)&(a^difference) < 0 {
		return a>>63 ^ math.MaxInt64
	}
	return difference
}

// share is the raw amount where there is no total to divide by.
func share(amount, total int64) float64 {
	if total == 0 {
		return float64(amount)
	}
	return float64(amount) / float64(total)
}

// shareLists is reusable space for the shares of the two sides of a comparison.
type shareLists struct{ left, right []float64 }

// compareCells orders two arrays of cells by their shares of total.
func (s *shareLists) compareCells(total, left, right []int64, leftDefined, rightDefined uint64) int {
	s.left = appendShares(s.left[:0], total, left, leftDefined)
	s.right = appendShares(s.right[:0], total, right, rightDefined)
	return s.compare()
}

func appendShares(shares []float64, total, cells []int64, defined uint64) []float64 {
	total = total[:len(cells)]
	for i, amount := range cells {
		if has(defined, i) {
			shares = append(shares, share(amount, total[i]))
		}
	}
	return shares
}

// compare sorts both lists and compares them from the largest share down.
// When one runs out, the sign of the other's next non-zero share decides.
func (s *shareLists) compare() int {
	slices.Sort(s.left)
	slices.Sort(s.right)
	for l, r := len(s.left)-1, len(s.right)-1; l >= 0 || r >= 0; l, r = l-1, r-1 {
		var left, right float64
		if l >= 0 {
			left = s.left[l]
		}
		if r >= 0 {
			right = s.right[r]
		}
		if left != right {
			return cmp.Compare(left, right)
		}
	}
	return 0
}

const nilText = "nil"

// appendAmount appends one type of a string form that closeText will end.
func appendAmount(buf []byte, name string, amount int64) []byte {
	buf = append(append(buf, name...), ':')
	return append(strconv.AppendInt(buf, amount, 10), ' ')
}

func closeText(buf []byte) []byte {
	if last := len(buf) - 1; buf[last] == ' ' {
		buf = buf[:last]
	}
	return append(buf, '}')
}
