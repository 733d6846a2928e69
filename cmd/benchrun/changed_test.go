package main

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func TestAPatchIsMeasuredWhereItRunsAndNamedWhereItDoesNot(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+`
-- fill.go --
package m

var kept *[64]uint64

//go:noinline
func Fill() {
	var buffer [64]uint64
	sink += buffer[sink%64] // <b>
}

func Idle() int { return 1 }
-- lone/lone.go --
package lone

func Lone() int { return 1 }
-- m_test.go --
package m

import "testing"

func BenchmarkFill(b *testing.B) { for b.Loop() { Fill() } }

func BenchmarkSpin(b *testing.B) {
	for b.Loop() { Spin(500) }
	b.ReportMetric(500, "ns/op")
}
`)
	p.replace("fill.go", "sink += buffer[sink%64]", "kept = &buffer")
	p.replace("fill.go", "return 1", "return 2")
	p.replace("lone/lone.go", "return 1", "return 2")
	r := p.with("GITHUB_ACTIONS=true").quick("gate", "-base=HEAD", "-no-profile=false", "-out=../run").wantExit(1)
	if row := r.wantVerdict("Spin", metric.Time, compare.Same); row.Method != record.SameWork {
		t.Errorf("Spin was measured by %s", row.Method)
	}
	var changed []string
	for _, c := range r.Changed {
		changed = append(changed, c.Function+":"+strings.Join(c.Benchmarks, ","))
	}
	if want := []string{"example.com/m.Fill:Fill", "example.com/m.Idle:", "example.com/m/lone.Lone:"}; !slices.Equal(changed, want) {
		t.Errorf("changed has %q, want %q", changed, want)
	}
	r.wantText(`"benchmarks": []`, "::warning title=not measured,file=lone/lone.go,line=3::")
	const why = "buffer now escapes to the heap, through kept = &buffer (fill.go:8)"
	if causes := r.wantVerdict("Fill", metric.Allocs, compare.Worse).Causes; len(causes) != 1 || causes[0].Line != 7 || !slices.Contains(causes[0].Compiler, why) {
		t.Errorf("the causes are %+v", causes)
	}
	p.benchrun("report", "../run").wantText("not measured: no benchmark of this run times 2 of 3 changed functions: Idle (fill.go:11) and Lone (lone/lone.go:3)", why)
	page, err := os.ReadFile(p.path("../run/report.html"))
	for _, text := range []string{"kept = &amp;buffer // &lt;b&gt;", "<figcaption>After</figcaption>", "CALL runtime."} {
		if !strings.Contains(string(page), text) {
			t.Errorf("report.html lacks %q: %v", text, err)
		}
	}

	// What no benchmark runs does not fail the gate.
	p.replace("fill.go", "kept = &buffer", "sink += buffer[sink%64]")
	p.quick("gate", "-base=HEAD").wantExit(0)
}

func TestRunNamesTheDearestLines(t *testing.T) {
	t.Parallel()
	p := newModule(t, spinner+`
-- m_test.go --
package m

import "testing"

var kept []byte

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
		Spin(5000)
		kept = make([]byte, 64)
	}
}
`)
	r := p.quick("run", "-no-profile=false", "-out=../run").wantExit(0)
	if top := r.row("Work", metric.Time).Hotspots; len(top) == 0 || top[0].Function != "example.com/m.Spin" || top[0].Unit != metric.Time {
		t.Errorf("the hotspots in time are %+v", top)
	} else if callers := top[0].Callers; len(callers) != 1 || callers[0].Line != 9 {
		t.Errorf("Spin is called from %+v", callers)
	}
	if top := r.row("Work", metric.Bytes).Hotspots; len(top) != 1 || top[0].File != "m_test.go" || top[0].Line != 10 || math.Round(top[0].Value) != 64 {
		t.Errorf("the hotspots in bytes are %+v", top)
	}
	p.benchrun("report", "../run").wantText("% of time · Spin (m.go:", "% of bytes · BenchmarkWork (m_test.go:10) 64 B/op")
}

func TestABenchmarkThatRejectsTheProfilerSaysWhy(t *testing.T) {
	t.Parallel()
	r := newModule(t, `
-- m_test.go --
package m

import (
	"bytes"
	"runtime"
	"testing"
)

func BenchmarkLeaks(b *testing.B) {
	stacks := make([]byte, 1<<16)
	for b.Loop() { stacks[0]++ }
	if bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("runtime/pprof.")) { b.Fatal("found unexpected goroutines") }
}
`).quick("run", "-no-profile=false").wantExit(0)
	r.wantNote(r.row("Leaks", metric.Time), "found unexpected goroutines")
}
