package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

const tunable = `
-- tag.go --
//go:build !heavy
package m

const Weight = 1
-- heavy.go --
//go:build heavy
package m

const Weight = 5
-- m_test.go --
package m

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
		Spin(500)
	}
	percent := debug.SetGCPercent(100)
	debug.SetGCPercent(percent)
	b.ReportMetric(500, "ns/op")
	b.ReportMetric(Weight, "weight/op")
	b.ReportMetric(float64(percent), "gogc/op")
	b.ReportMetric(float64(runtime.GOMAXPROCS(0)), "procs/op")
}
`

func TestConfigsAreSides(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+tunable)
	p.replace("heavy.go", "Weight = 5", "Weight = 7")
	r := p.quick("compare", "-cpu=1", "-out=../run", "-config", "lazy: GOGC=400 GOMAXPROCS=3 API_TOKEN='hunter2 hunter2'", "-config", "heavy: -tags heavy").wantExit(exitDone)
	for unit, want := range map[metric.Unit][2]float64{"gogc/op": {400, 100}, "procs/op": {3, 1}, "weight/op": {1, 7}} {
		for i, row := range r.rows("Work", unit) {
			if row.Head != []string{"lazy", "heavy"}[i] || math.Round(*row.HeadValue) != want[i] {
				t.Errorf("%s has %v %s, want %v", row.Head, *row.HeadValue, unit, want[i])
			}
		}
	}
	if saved := p.read("../run/run.json"); strings.Contains(saved, "hunter2") || !strings.Contains(saved, `"GOGC": "400"`) {
		t.Errorf("the run should record GOGC and no secret:\n%s", saved)
	}
	p.quick("compare", "-config", "a: GOGC=1", "-head", "HEAD").wantExit(exitError).wantText("cannot go with -head")
	p.quick("compare", "-config", "base: GOGC=1").wantExit(exitError).wantText("a side named base already")
}

func TestParseConfig(t *testing.T) {
	c, err := parseConfig(` next go : GOTOOLCHAIN=go1.27.3 -gcflags "all=-N -l" -race -pgo=a:b.pprof`)
	if err != nil || c.Name != "next go" || !slices.Equal(c.Env, []string{"GOTOOLCHAIN=go1.27.3"}) ||
		!slices.Equal(c.Flags, []string{"-gcflags=all=-N -l", "-race", "-pgo=a:b.pprof"}) {
		t.Errorf("got %+v, %v", c, err)
	}
	for text, want := range map[string]string{
		"GOGC=200": "give a name", "a:": "give a name", "a: -gcflags=-N -l": "-l is neither", "a: fast": "fast is neither",
		"a: -pgo": "needs a value", "a: X='1": "unterminated",
	} {
		if _, err := parseConfig(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add(`a: GOGC=1 -tags "x y" -race`)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseConfig(text); err == nil && (c.Name == "" || len(c.Env)+len(c.Flags) == 0) {
			t.Errorf("%q gives the empty %+v", text, c)
		}
	})
}

const tested = `
-- tests_test.go --
package m

import "testing"

func TestCost(t *testing.T) {
	if Cost < 1 {
		t.Fatal("the work is gone")
	}
}

func TestAlwaysFails(t *testing.T) { t.Fail() }
`

func TestABrokenCandidateNeverWins(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+tested)
	for name, cost := range map[string]string{"broken": "0.1", "sound": "4"} {
		p.replace("m.go", "Cost = 1", "Cost = "+cost)
		p.git("diff", "--output=../"+name)
		p.git("checkout", ".")
	}
	r := p.quick("compare", "-test", "-patch=../broken", "-patch=../sound").wantExit(exitError)
	broken := r.rows("Work", metric.Time)[0]
	if broken.Verdict != compare.Failed || broken.Rank != 0 || !strings.Contains(broken.Output, "the work is gone") || strings.Contains(broken.Output, "AlwaysFails") {
		t.Errorf("got %s", r)
	}
	r.wantVerdict("Work", "cost/op", compare.Worse)
}

const limited = `
-- alloc_test.go --
package m

import "testing"

var Kept []byte

func BenchmarkLean(b *testing.B) {
	for b.Loop() {
		Spin(100)
	}
	b.ReportMetric(500, "ns/op")
}

func BenchmarkAllocates(b *testing.B) {
	for b.Loop() {
		Kept = make([]byte, 64)
	}
	b.ReportMetric(500, "ns/op")
}
`

func TestALimitHoldsWhateverTheChange(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+limited)
	p.writeFile(".benchrun.toml", "[[rule]]\nunit = 'allocs/op'\nmax = 0\n")
	r := p.quick("gate", "-out=../run").wantExit(exitGateFailed)
	if over, lean := r.row("Allocates", metric.Allocs), r.row("Lean", metric.Allocs); over.Max == nil || over.Blocks == "" || lean.Blocks != "" {
		t.Errorf("got %s", r)
	}
	p.benchrun("report", "../run").wantText("over a limit", "Allocates has allocations 1 alloc, and the policy's max is 0 allocs")
	p.replace(".benchrun.toml", "allocs/op", "allocs")
	p.quick("gate").wantExit(exitError).wantText("a max in allocs, which none")
}
