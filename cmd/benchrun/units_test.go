package main

import (
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

const unitBenchmarks = `
-- alloc.go --
package m

var kept []byte

func Alloc(bytes int) { kept = make([]byte, bytes) }
-- units_test.go --
package m

import (
	"testing"
	"time"
)

func BenchmarkBytes(b *testing.B) {
	b.SetBytes(1000)
	for b.Loop() {
		Spin(16000 / Cost)
	}
}

func BenchmarkRate(b *testing.B) {
	for b.Loop() {
		Spin(16000 / Cost)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "jobs/s")
}

func BenchmarkStartsToAllocate(b *testing.B) {
	for range b.N {
		if Spin(2000); Cost > 1 {
			Alloc(64)
		}
	}
}

func BenchmarkNineInTen(b *testing.B) {
	for i := range b.N {
		if Spin(2000); Cost > 1 && i%10 != 0 {
			Alloc(64)
		}
	}
}

func BenchmarkSetUpAllocation(b *testing.B) {
	Alloc(1 << 18)
	for range b.N {
		Spin(2000)
	}
}

func BenchmarkIgnoresN(b *testing.B) { Spin(200000 * Cost) }

func BenchmarkSkipsAboveOne(b *testing.B) {
	if b.N > 1 {
		b.Skip("once is enough")
	}
	Spin(100000)
}

func BenchmarkStopsItsTimer(b *testing.B) {
	for range b.N {
		b.StopTimer()
		Spin(20000)
		b.StartTimer()
		Spin(5)
	}
}

func BenchmarkOptimisedAway(b *testing.B) {
	for range b.N {
		if Cost == 1 {
			Spin(100)
		}
	}
}

func BenchmarkSleeps(b *testing.B) {
	for b.Loop() {
		time.Sleep(Cost * Cost * time.Millisecond / 8)
	}
}
`

func TestUnitsAndOddLoops(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+unitBenchmarks)
	p.replace("m.go", "Cost = 1", "Cost = 16")
	r := p.quick("compare", onTheClock).wantExit(0)
	r.wantVerdict("Bytes", "MB/s", compare.Better)
	r.wantVerdict("Bytes", "allocs/op", compare.Same)
	r.wantVerdict("Rate", "jobs/s", compare.Better)
	if row := r.wantVerdict("StartsToAllocate", "allocs/op", compare.Worse); row.Interval != nil {
		t.Errorf("a rise from zero has the ratio %v", row.Ratio)
	}
	if row := r.wantVerdict("NineInTen", "allocs/op", compare.Worse); *row.HeadValue < 0.5 || *row.HeadValue >= 1 {
		t.Errorf("got %v allocs/op, want about 0.9", *row.HeadValue)
	}
	r.wantVerdict("SetUpAllocation", "B/op", compare.Same)
	r.wantNote(r.wantVerdict("IgnoresN", "ns/op", compare.Worse), "ignores b.N")
	r.wantNote(r.row("SkipsAboveOne", "ns/op"), "skips when N is above 1")
	if r.row("StopsItsTimer", "ns/op").Samples == 0 {
		t.Error("a benchmark that stops its timer got no sample")
	}
	if row := r.row("OptimisedAway", "ns/op"); !row.Suspect || row.Verdict == compare.Better {
		t.Errorf("an empty loop is %s, suspect %v", row.Verdict, row.Suspect)
	}
	if row := r.wantVerdict("Sleeps", "ns/op", compare.Worse); row.Method != record.Turns {
		t.Errorf("a benchmark that sleeps was measured by %s", row.Method)
	}
}
