package bench

import (
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/benchrun/benchrun/impls"
)

// A workload builds one variant's state and returns the operation to time.
// The operation leaves the state statistically as it found it, and returns a
// digest of what it saw, which is the same for every variant.
type workload[F any] func(tb testing.TB, design F, rng *rand.Rand) (operation func() int)

// A row is one workload, run on each of a family's variants.
type row[F any] struct {
	name     string
	short    bool // one of the representative set
	variants impls.List[F]
	workload workload[F]
	cold     bool // each operation starts from nothing, so there is nothing to warm up
}

// seeded returns the same random sequence at each call.
func seeded(tb testing.TB) *rand.Rand {
	seed := uint64(1)
	if text := os.Getenv("BENCH_SEED"); text != "" {
		var err error
		if seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			tb.Fatalf("BENCH_SEED=%q: set it to a whole number, 0 or more", text)
		}
	}
	return rand.New(rand.NewPCG(seed, 0))
}

func must(tb testing.TB, err error) {
	if err != nil {
		tb.Fatal(err)
	}
}

// setUp collects once, at its end: its garbage is not the operation's.
func (r row[F]) setUp(tb testing.TB, design F) (operation func() int) {
	defer runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	return r.workload(tb, design, seeded(tb))
}

// run does all set-up inside the leaf, so that selecting one leaf pays for one.
func run[F any](b *testing.B, rows []row[F], after ...func(*testing.B)) {
	for _, r := range rows {
		if testing.Short() && !r.short {
			continue
		}
		for _, v := range r.variants {
			b.Run(r.name+"/impl="+v.Name, func(b *testing.B) {
				operation := r.setUp(b, v.New)
				if !r.cold {
					operation() // grows buffers and fills caches
				}
				b.ReportAllocs()
				for b.Loop() {
					operation()
				}
				for _, report := range after {
					report(b)
				}
			})
		}
	}
}

// A script is a repeating sequence of random numbers, drawn before timing. It
// is too long for a branch predictor to learn.
type script struct {
	draws [1 << 16]int32
	at    uint16
}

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
