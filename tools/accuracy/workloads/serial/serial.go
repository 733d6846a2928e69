// Package serial is ten single-threaded workloads of different character. Each
// constructor returns one piece of work, which an operation repeats knob.Units times.
package serial

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"slices"
	"unicode"

	"github.com/benchrun/benchrun/tools/accuracy/workloads/knob"
)

// Operation repeats a piece of work.
func Operation(piece func() int) (sum int) {
	for range knob.Units {
		sum += piece()
	}
	return sum
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(7, 11)) }

// Modular is integer arithmetic in one long dependency chain.
func Modular() func() int {
	x := uint64(12345)
	return func() int {
		for range 24 {
			x = (x*x + 40503) % 4294967291
		}
		return int(x)
	}
}

// Matrix is floating-point arithmetic in nested loops.
func Matrix() func() int {
	const n = 8
	var a, b, c [n][n]float64
	for i := range n * n {
		a[i/n][i%n], b[i%n][i/n] = float64(i), 1/float64(i+1)
	}
	return func() int {
		for i := range n {
			for j := range n {
				sum := 0.0
				for k := range n {
					sum += a[i][k] * b[k][j]
				}
				c[i][j] = sum
			}
		}
		return int(c[3][4])
	}
}

// Tokens is a scanner: branches that a predictor can learn.
func Tokens() func() int {
	const text = `if err := queue.Add("ask-17", 250); err != nil { return fmt.Errorf("add: %w", err) }`
	return func() (tokens int) {
		inWord, inString := false, false
		for _, r := range text {
			switch {
			case r == '"':
				inString = !inString
			case inString:
			case unicode.IsLetter(r) || unicode.IsDigit(r):
				if !inWord {
					tokens++
				}
				inWord = true
			case unicode.IsSpace(r):
				inWord = false
			default:
				tokens, inWord = tokens+1, false
			}
		}
		return tokens
	}
}

// Search is binary search for random keys: branches that no predictor can learn.
func Search() func() int {
	random, keys := seeded(), make([]int, 4096)
	for i := range keys {
		keys[i] = 3 * i
	}
	return func() (sum int) {
		for range 4 {
			at, _ := slices.BinarySearch(keys, random.IntN(3*len(keys)))
			sum += at
		}
		return sum
	}
}

// Window inserts into and deletes from a small map.
func Window() func() int {
	const size = 500
	m, next := map[int]int{}, 0
	piece := func() int {
		for range 8 {
			m[next] = next
			delete(m, next-size)
			next++
		}
		return len(m)
	}
	for next < 20*size {
		piece()
	}
	return piece
}

type cell struct {
	next  *cell
	value [3]int
}

var kept *cell

// Cells allocates small linked objects.
func Cells() func() int {
	return func() int {
		kept = nil
		for i := range 10 {
			kept = &cell{next: kept, value: [3]int{i}}
		}
		return kept.value[0]
	}
}

// Labels formats text through reflection, and allocates it.
func Labels() func() int {
	return func() int {
		return len(fmt.Sprintf("%s/%04d cpu=%.2f %v", "node", 417, 0.625, []string{"gpu", "ssd"}))
	}
}

type queue []*int

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return *q[i] < *q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(*int)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// Timers reschedules entries of a priority queue: calls through an interface.
func Timers() func() int {
	random, q := seeded(), &queue{}
	for range 1000 {
		heap.Push(q, new(random.IntN(1000)))
	}
	return func() int {
		due := heap.Pop(q).(*int)
		*due += 1 + random.IntN(1000)
		heap.Push(q, due)
		return *due
	}
}

// Directory looks up random records in a large heap.
func Directory() func() int {
	const size = 100_000
	random, records := seeded(), make(map[int]*cell, size)
	for i := range size {
		records[i] = &cell{value: [3]int{i}}
	}
	return func() (sum int) {
		for range 8 {
			sum += records[random.IntN(size)].value[0]
		}
		return sum
	}
}

// Stream reads through more memory than the caches hold.
func Stream() func() int {
	const stride, piece = 8, 4096
	data, at := make([]int, 6<<20), 0
	for i := range data {
		data[i] = i
	}
	return func() (sum int) {
		for i := at; i < at+piece; i += stride {
			sum += data[i]
		}
		at = (at + piece) % len(data)
		return sum
	}
}
