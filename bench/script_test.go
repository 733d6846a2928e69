package bench

import (
	"math/rand/v2"
	"testing"
)

// checked is how many of a workload's digests are held to the reference's.
const checked = 3

func must(tb testing.TB, err error) {
	if err != nil {
		tb.Fatal(err)
	}
}

// A script is a repeating sequence of random numbers, drawn before timing. It
// is too long for a branch predictor to learn.
type script struct {
	draws [1 << 16]int32
	at    uint16
}

const scriptTurn = len(script{}.draws)

func newScript(rng *rand.Rand, below int) *script {
	s := new(script)
	for i := range s.draws {
		s.draws[i] = rng.Int32N(int32(below))
	}
	return s
}

func (s *script) next() int {
	s.at++
	return int(s.draws[s.at])
}

func count(results []bool) (n int) {
	for _, holds := range results {
		if holds {
			n++
		}
	}
	return n
}
