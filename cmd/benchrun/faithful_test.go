package main

import (
	"os"
	"runtime"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Make test also runs this under the race detector.
func TestTwoWorkersShareACoreAndAreAudited(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a shared core needs Linux")
	}
	p := newRepo(t, spinner+`
-- m_test.go --
package m

import "testing"

func BenchmarkSpin(b *testing.B) {
	for _, name := range []string{"a", "b", "c", "d"} {
		b.Run(name, func(b *testing.B) {
			for range b.N {
				Spin(500 * Cost)
			}
		})
	}
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	r := p.quick("compare", "-benchtime=200ms", "-jobs=2", "-out=../run").wantExit(0)
	run, err := record.Load(p.path("../run"))
	if err != nil {
		t.Fatal(err)
	}
	shared := 0
	for _, g := range run.Groups {
		r.wantVerdict(g.Name, metric.Time, compare.Worse)
		if g.Regime() == (record.Regime{Method: record.Shared}) {
			shared++
		}
		for _, e := range g.Entries {
			if len(e.Values(g.Regime().Audit(), metric.Time)) == 0 {
				t.Errorf("%s was not audited at %s", g.Name, e.Side)
			}
		}
	}
	// A host that takes the core away can send one to turns.
	if shared < 3 {
		t.Errorf("only %d of 4 shared a core:\n%s", shared, r)
	}
}

const surroundings = `
-- m_test.go --
package m

import (
	"os"
	"runtime"
	"testing"
)

func spin(b *testing.B, cost int) {
	for range b.N {
		Spin(500)
	}
	b.ReportMetric(float64(cost), "cost/op")
}

func BenchmarkProcs(b *testing.B) { spin(b, Cost*runtime.GOMAXPROCS(0)) }

func BenchmarkQuiet(b *testing.B) {
	if testing.Verbose() {
		b.Fatal("go test is not verbose")
	}
	spin(b, Cost)
}

func BenchmarkSiblings(b *testing.B) {
	filled := 0
	b.Run("fill", func(b *testing.B) { spin(b, 1); filled = Cost })
	b.Run("read", func(b *testing.B) { spin(b, filled) })
}

func BenchmarkSetsN(b *testing.B) {
	b.N = 2000
	spin(b, Cost)
}

func BenchmarkLocks(b *testing.B) {
	if err := os.Mkdir(os.Getenv("LOCK"), 0o700); err != nil {
		b.Fatal(err)
	}
	defer os.Remove(os.Getenv("LOCK"))
	b.Run("inside", func(b *testing.B) { spin(b, Cost) })
}
`

func TestABenchmarkMeetsGoTestsSurroundings(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+surroundings)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	r := p.with("LOCK="+p.path("../lock")).quick("compare", onTheClock, "-cpu=3").wantExit(0)
	r.wantValues("Procs", "cost/op", 3, 12)
	for _, name := range []string{"Quiet", "Siblings/read", "SetsN", "Locks/inside"} {
		r.wantValues(name, "cost/op", 1, 4)
	}
	if _, err := os.Stat(p.path("../lock")); err == nil {
		t.Error("a process was not let release its lock")
	}
}

func TestWhatGoesWrongOnlyInALongRunIsFound(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+`
-- m_test.go --
package m

import (
	"testing"
	"time"
)

// late runs trouble once a call has lasted longer than any short sample.
func late(b *testing.B, trouble func()) {
	for i := range b.N {
		if Spin(500); Cost > 1 && i > 150_000 {
			trouble()
		}
	}
}

func BenchmarkPanics(b *testing.B) { late(b, func() { panic("full") }) }
func BenchmarkHangs(b *testing.B)  { late(b, func() { time.Sleep(time.Hour) }) }
`)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	r := p.quick("gate", "-benchtime=1s", "-timeout=15s").wantExit(2)
	r.wantVerdict("Panics", metric.Time, compare.Failed)
	r.wantVerdict("Hangs", metric.Time, compare.Failed)
}
