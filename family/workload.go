package family

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"
)

// A Workload is seeded work that every variant is given. [Sequence] and
// [Repeat] make one, and its exported fields may be set afterwards.
type Workload[F any] struct {
	// Name may have parts such as "op=add/n=1000". benchrun charts a numeric one as a size.
	Name string
	// Also are variants that run this workload besides the family's own.
	Also List[F]
	// After runs when a variant has been timed, and may call b.ReportMetric.
	After func(b *testing.B)

	length int
	// compare holds a design to the reference, if that needs no test or benchmark.
	compare func(c *Checker, design, reference F)
	// start sets a design up and warms it, and returns the timed loop.
	start func(tb testing.TB, design F, reference Variant[F], seed uint64) func(*testing.B)
}

// Sequence is a workload of length random operations on one new instance. draw
// makes an operation from its generator alone, and apply performs it and returns
// all that the variant answered. Answers are compared with [reflect.DeepEqual],
// and a failing operation is printed with %+v.
//
// One benchmark iteration is one operation. The sequence that was checked runs
// once untimed, and then round and round, so it should not grow without end.
func Sequence[T, Op, Answer any](name string, length int, draw func(*rand.Rand) Op, apply func(T, Op) Answer) Workload[func() T] {
	return Workload[func() T]{
		Name: name, length: length,
		compare: func(c *Checker, design, reference func() T) {
			got, want := design(), reference()
			for _, rng := range c.Steps(length) {
				op := draw(rng)
				c.Logf("%+v", op)
				c.Equal("answer", apply(got, op), apply(want, op))
			}
		},
		start: func(_ testing.TB, design func() T, _ Variant[func() T], seed uint64) func(*testing.B) {
			subject, ops := design(), make([]Op, length)
			for i, rng := range (&Checker{seed: seed}).Steps(length) {
				ops[i] = draw(rng)
				apply(subject, ops[i])
			}
			return func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					if i == len(ops) {
						i = 0
					}
					apply(subject, ops[i])
				}
			}
		},
	}
}

// Repeat is a workload that builds its own state. setUp does so from the
// generator alone, and returns the operation to time. That should leave the
// state much as it found it, and return a digest of what it saw.
//
// The first checked digests must equal the reference's. Set-up may be dear, so
// a difference fails the variant on this workload only. Checking and warming
// up together last at least as long as set-up took.
func Repeat[F, Digest any](name string, checked int, setUp func(tb testing.TB, design F, rng *rand.Rand) func() Digest) Workload[F] {
	start := func(tb testing.TB, design F, reference Variant[F], seed uint64) func(*testing.B) {
		began := time.Now()
		operation := setUp(tb, design, newRand(seed))
		took := time.Since(began)

		want := setUp(tb, reference.New, newRand(seed))
		var c Checker
		began = time.Now()
		for step := range c.Steps(checked) {
			if c.Equal("digest", operation(), want()); c.err != nil {
				tb.Fatalf("disagrees with %s in %s: %v (seed %d, operation %d)", reference.Name, name, c.err, seed, step+1)
			}
		}
		for done := checked; time.Since(began) < took; {
			for range done/8 + 1 {
				operation()
				done++
			}
		}
		return func(b *testing.B) {
			for b.Loop() {
				operation()
			}
		}
	}
	return Workload[F]{Name: name, length: checked, start: start}
}

func (w Workload[F]) time(b *testing.B, design F, reference Variant[F], seed uint64) {
	loop := w.start(b, design, reference, seed)
	runtime.GC() // set-up's garbage is not the operation's
	b.ReportAllocs()
	loop(b)
	if w.After != nil {
		w.After(b)
	}
}
