package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

const variantBenchmarks = `
-- m_test.go --
package m

import "testing"

func spins(n int) func(*testing.B) {
	return func(b *testing.B) {
		for b.Loop() {
			Spin(n)
		}
	}
}

func BenchmarkSum(b *testing.B) {
	b.Run("impl=first/n=1", spins(4000))
	b.Run("impl=equal/n=1", spins(4000))
	b.Run("impl=slow/n=1", spins(64000))
	b.Run("impl==quick/n=1", spins(250))
}

func BenchmarkCodec(b *testing.B) {
	b.Run("codec=json", spins(4000))
	b.Run("codec=gob", spins(250))
}

func BenchmarkSlow(b *testing.B) { spins(4000)(b) }
func BenchmarkFast(b *testing.B) { spins(250)(b) }
`

// wantRanking checks each variant's verdict against the baseline, and that the ranks agree with them.
func (r *result) wantRanking(benchmark, baseline string, want map[string]compare.Verdict) {
	r.t.Helper()
	got := map[string]compare.Verdict{}
	for _, row := range r.rows(benchmark, "ns/op") {
		if got[row.Head] = row.Verdict; row.Verdict == compare.Unclear {
			got[row.Head] = compare.Same // all that a loaded machine may be able to say of a tie
		}
		if row.Base != baseline || (row.Rank < row.BaseRank) != (row.Verdict == compare.Better) || (row.Rank > row.BaseRank) != (row.Verdict == compare.Worse) {
			r.t.Errorf("%s is %s with rank %d, against %s with rank %d", row.Head, row.Verdict, row.Rank, row.Base, row.BaseRank)
		}
	}
	if !maps.Equal(got, want) {
		r.t.Errorf("got %v, want %v: %s", got, want, r)
	}
}

func TestRunRanksVariants(t *testing.T) {
	t.Parallel()
	p := newModule(t, spinner+variantBenchmarks)
	r := p.quick("run", onTheClock, "-out=../out").wantExit(0)
	r.wantRanking("Sum/n=1", "first", map[string]compare.Verdict{"equal": compare.Same, "slow": compare.Worse, "=quick": compare.Better})
	if row := r.row("Codec/codec=gob", "ns/op"); row.HeadValue == nil || row.BaseValue != nil || row.Verdict != "" {
		t.Errorf("a benchmark without variants should only be measured: %+v", row)
	}
	p.benchrun("report", "-format=csv", "../out").wantExit(0).wantText(",'=quick,")
	if again := p.benchrun("report", "-format=json", "../out"); again.stdout != r.stdout {
		t.Errorf("the saved run reads differently:\n%s\n%s", r, again)
	}

	p.quick("run", onTheClock, "-bench=Codec", "-by=codec", "-baseline=gob").wantExit(0).
		wantRanking("Codec", "gob", map[string]compare.Verdict{"json": compare.Worse})
	p.quick("run", onTheClock, "-bench=Codec", "-by=last").wantExit(0).
		wantRanking("Codec", "codec=json", map[string]compare.Verdict{"codec=gob": compare.Better})
	p.quick("run", onTheClock, "-bench=Slow|Fast", "-by=name", "-baseline=BenchmarkSlow", "-turns").wantExit(0).
		wantRanking("all", "Slow", map[string]compare.Verdict{"Fast": compare.Better})

	p.quick("run", "-baseline=frist").wantExit(2).wantText("frist", "equal first slow")
	p.quick("run", "-by=codek", "-bench=Codec").wantExit(2).wantText("codek")
	p.quick("run", "-bench=Typo").wantExit(2).wantText("BenchmarkSum", "BenchmarkFast")
	p.quick("run", "-bench=Sum/typo").wantExit(2).wantText("BenchmarkSum/impl=slow/n=1")
	p.quick("run", "./nowhere").wantExit(2).wantText("nowhere")
	p.writeFile("m_test.go", "package m\n")
	p.quick("run").wantExit(2).wantText("no benchmarks")
}

func TestEqualVariantsTieUnderRisingLoad(t *testing.T) {
	t.Parallel()
	p := newModule(t, spinner+`
-- m_test.go --
package m

import (
	"math"
	"os"
	"testing"
)

// Each call finds the machine 3% slower than the last, so whichever variant goes second in a round loses it.
func drifting(b *testing.B) {
	for b.Loop() {
		Spin(500)
	}
	tally, _ := os.ReadFile(os.Getenv("TALLY"))
	os.WriteFile(os.Getenv("TALLY"), append(tally, 'x'), 0o600)
	b.ReportMetric(500*math.Pow(1.03, float64(len(tally))), "ns/op")
}

func BenchmarkDrift(b *testing.B) {
	b.Run("impl=a", drifting)
	b.Run("impl=b", drifting)
}
`)
	p.with("TALLY="+p.path("../tally")).quick("run", "-threshold=10%").wantExit(0).
		wantRanking("Drift", "a", map[string]compare.Verdict{"b": compare.Same})
}

func TestRunOnTheStandardLibrary(t *testing.T) {
	t.Parallel()
	r := newModule(t, "-- elsewhere/go.mod --\n").quick("run", "-bench=^BenchmarkRuneCountTenASCIIChars$", "unicode/utf8").wantExit(0)
	if row := r.row("RuneCountTenASCIIChars", "ns/op"); row.Package != "unicode/utf8" || row.Samples == 0 {
		t.Errorf("got %+v", row)
	}
}

func TestSelftestFindsNoChange(t *testing.T) {
	t.Parallel()
	r := newModule(t, spinner+variantBenchmarks).quick("selftest", onTheClock, "-bench=Slow").wantExit(0)
	if row := r.row("Slow", "ns/op"); row.Samples == 0 || row.Verdict.Changed() {
		t.Errorf("equal code is %s after %d samples", row.Verdict, row.Samples)
	}
}

func TestWrongUsageNamesTheRemedy(t *testing.T) {
	t.Parallel()
	p := newModule(t, "")
	for line, remedy := range map[string]string{
		"":                      "name a command",
		"compar":                `"compare"`,
		"run -treshold 5%":      "-threshold",
		"run -threshold 5":      "3%",
		"run -threshold 0%":     "above",
		"run -count 10":         "-budget",
		"run -cpu 1,x":          "1,4",
		"run -benchtime 10":     "500x",
		"run -budget -1s":       "90s",
		"run -shard 0/2":        "2/4",
		"run -format xml":       "junit",
		"run -bench a(":         "backslash",
		"run -skip a(":          "-skip",
		"run -profile a(":       "-profile",
		"run -C no-such-folder": "not a folder",
		"report":                "benchrun report",
		"diff one.txt":          "two files",
	} {
		if r := p.benchrun(strings.Fields(line)...).wantExit(2).wantText(remedy); r.stdout != "" {
			t.Errorf("%q printed to standard output: %s", line, r.stdout)
		}
	}
}
