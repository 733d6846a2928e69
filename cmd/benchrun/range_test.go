package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// The tests of ranges follow a custom metric, which no load on the machine can blur.
const costBenchmark = `
-- cost_test.go --
package m

import "testing"

var sink int

func BenchmarkCost(b *testing.B) {
	for i := 0; i < b.N; i++ {
		for range 100 {
			sink = sink*31 + i
		}
	}
	b.ReportMetric(Cost(), "cost/op")
}
`

// broken stands for the cost of a commit that does not build.
const broken = -1

// newRange makes a commit for each cost, each with a binary of its own, and returns their hashes.
func newRange(t *testing.T, costs ...int) (*project, []string) {
	t.Helper()
	t.Parallel()
	p := newModule(t, costBenchmark)
	p.git("init", "-q", "-b", "main")
	var hashes []string
	for _, cost := range costs {
		hashes = append(hashes, p.commitCost(cost))
	}
	return p, hashes
}

func (p *project) commitCost(cost int) string {
	p.t.Helper()
	body := fmt.Sprint(cost)
	if cost == broken {
		body = "undefinedName"
	}
	p.writeFile("cost.go", fmt.Sprintf("package m\n\nvar Serial, Seen = %s, 0\n\nfunc Cost() float64 { Seen = Serial; return %s }\n", p.git("rev-list", "--all", "--count"), body))
	return p.commit(fmt.Sprint("cost ", cost))
}

// overRange runs bisect or history quickly.
func (p *project) overRange(command, base string, args ...string) *result {
	p.t.Helper()
	return p.quick(command, append([]string{"-base", base}, args...)...)
}

func (r *result) wantCulprit(hash string) *result {
	r.t.Helper()
	if r.wantExit(exitDone); r.Culprit != hash {
		r.t.Errorf("the culprit is %q, want %q: %s", r.Culprit, hash, r)
	}
	return r
}

func TestBisectStepsOverABrokenCommitAndConfirmsTheCulprit(t *testing.T) {
	p, hashes := newRange(t, 10, 10, broken, 10, 900, 900)
	r := p.overRange("bisect", hashes[0], "-out", "../run").wantCulprit(hashes[4])
	rows := r.rows("Cost", "cost/op")
	if last := rows[len(rows)-1]; last.Base != hashes[3][:10] || last.Head != hashes[4][:10] || last.Verdict != compare.Worse {
		t.Errorf("the last row is not the culprit against its parent: %s", r)
	}
	if status := p.git("status", "--porcelain"); status != "" || p.git("rev-parse", "HEAD") != hashes[5] {
		t.Errorf("the checkout was altered: %s", status)
	}
	p.benchrun("report", "../run").wantExit(exitDone).wantText("The culprit is "+hashes[4], "stepped over", hashes[2][:10], "undefinedName")
}

func TestBisectNamesNoCulpritInDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		costs []int
		says  string
	}{
		"equal ends":          {[]int{10, 900, 10}, "nothing"},
		"beside a broken one": {[]int{10, broken, 900}, "cannot be pinned to one commit: it came with"},
		"gradual":             {[]int{10, 100, 1000}, "the change is gradual"},
		"undone":              {[]int{10, 90_000_000, 900}, "later commits undid that"},
	} {
		t.Run(name, func(t *testing.T) {
			p, hashes := newRange(t, c.costs...)
			p.overRange("bisect", hashes[0]).wantCulprit("").wantText(c.says)
		})
	}
}

func TestBisectPortsANewBenchmarkToOldCommitsAndShowsTheCause(t *testing.T) {
	t.Parallel()
	const code = "package m\n\nvar Kept []byte\n\n//go:noinline\nfunc Fill() { %s }\n"
	p := newRepo(t, "-- fill_test.go --\npackage m\n-- fill.go --\n"+fmt.Sprintf(code, "Kept = nil"))
	base := p.git("rev-parse", "HEAD")
	p.writeFile("other.go", "package m\n")
	p.commit("harmless")
	p.writeFile("fill.go", fmt.Sprintf(code, "Kept = make([]byte, 64)"))
	culprit := p.commit("allocate")
	p.writeFile("fill_test.go", "package m\n\nimport \"testing\"\n\nfunc BenchmarkFill(b *testing.B) {\n\tfor range b.N {\n\t\tFill()\n\t}\n}\n")
	p.commit("add the benchmark")
	r := p.overRange("bisect", base, "-no-profile=false").wantCulprit(culprit)
	if !slices.ContainsFunc(r.Rows, func(row compare.Row) bool {
		return row.Unit.Exact() && len(row.Causes) > 0 && row.Causes[0].Function == "example.com/m.Fill" && row.Causes[0].Touched
	}) {
		t.Errorf("Fill is not named as the cause: %s", r)
	}
}

func TestRangeRefusesBadEnds(t *testing.T) {
	p, hashes := newRange(t, broken, 10, broken)
	p.quick("bisect").wantExit(exitError).wantText("needs the start of the range")
	p.overRange("history", "HEAD").wantExit(exitError).wantText("holds no commit")
	p.overRange("bisect", hashes[2], "-head", hashes[1]).wantExit(exitError).wantText("not an ancestor")
	p.overRange("history", hashes[0], "-head", hashes[1]).wantExit(exitError).wantText("no benchmark runs at base", "undefinedName")
	p.overRange("bisect", hashes[1]).wantExit(exitError).wantText("no benchmark runs at both ends", "undefinedName")
}

func TestHistoryExtendsAnEarlierRunAndRefusesAnother(t *testing.T) {
	p, hashes := newRange(t, 100)
	hashes = append(hashes, p.commit("no code"), p.commitCost(110))
	p.overRange("history", hashes[0], "-out", "../run").wantExit(exitDone)
	times := func() (nanos []float64) {
		run, err := record.Load(p.path("../run"))
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range run.Groups[0].Entries[2].Samples {
			value, _ := sample.Value(metric.Time)
			nanos = append(nanos, value)
		}
		return nanos
	}
	before, saved := times(), p.read("../run/run.json")

	p.overRange("history", hashes[1], "-out", "../run").wantExit(exitError).wantText("its base is " + hashes[0][:10])
	p.overRange("history", hashes[0], "-out", "../run", "-tags", "other").wantExit(exitError).wantText("it was made with")
	p.overRange("history", hashes[0], "-out", "../run", "-head", hashes[1]).wantExit(exitError).wantText(hashes[2][:10] + ", which is not in this range")
	if p.read("../run/run.json") != saved || !slices.Equal(times(), before) {
		t.Fatal("a refusal changed the earlier run")
	}

	hashes = append(hashes, p.commitCost(broken), p.commitCost(900))
	r := p.overRange("history", hashes[0], "-out", "../run").wantExit(exitDone)
	if after := times(); len(before) == 0 || len(after) < len(before) || !slices.Equal(after[:len(before)], before) {
		t.Error("the earlier samples were not kept")
	}
	var commits []string
	for _, row := range r.rows("Cost", "ns/op") {
		commits = append(commits, row.Head)
		if want := map[string]compare.Verdict{hashes[1][:10]: compare.Same, hashes[3][:10]: compare.Failed}[row.Head]; want != "" && (row.Verdict != want || row.Samples > 0) {
			t.Errorf("%s is %s with %d samples, want %s with none", row.Head, row.Verdict, row.Samples, want)
		}
	}
	if want := []string{hashes[1][:10], hashes[2][:10], hashes[3][:10], hashes[4][:10]}; !slices.Equal(commits, want) {
		t.Errorf("the commits are %v, want %v", commits, want)
	}
	if rows := r.rows("Cost", "cost/op"); len(rows) != 2 || math.Abs(rows[0].Ratio-1.1) > 1e-6 || math.Abs(rows[1].Ratio-9) > 1e-6 {
		t.Errorf("want ratios of 1.1 and 9: %s", r)
	}
	p.benchrun("report", "../run").wantExit(exitDone).wantText("Step in Cost between " + hashes[2][:10] + " and " + hashes[4][:10])
	if charts, _ := os.ReadDir(p.path("../run/charts")); len(charts) == 0 {
		t.Error("no chart was drawn")
	}
}

func TestARangeRunsOnlyWhatMattersAtEachCommit(t *testing.T) {
	t.Parallel()
	p := newModule(t, costBenchmark)
	for i := range 9 {
		p.writeFile(fmt.Sprintf("p%d/p_test.go", i), `package p

import (
	"os"
	"testing"
)

func BenchmarkIdle(b *testing.B) {
	b.Run("leaf", func(*testing.B) {})
	log, _ := os.OpenFile(os.Getenv("IDLE_LOG"), os.O_APPEND|os.O_WRONLY, 0)
	log.WriteString(".")
}
`)
	}
	p.git("init", "-q", "-b", "main")
	first, _, culprit, _ := p.commitCost(10), p.commitCost(10), p.commitCost(40), p.commitCost(40)
	p.writeFile("../idle", "")
	p = p.with("IDLE_LOG=" + p.path("../idle"))
	p.overRange("bisect", first).wantCulprit(culprit)
	if runs := len(p.read("../idle")); runs != 0 {
		t.Errorf("bisect ran unaffected benchmarks %d times", runs)
	}
	rows := p.overRange("history", first, "-out=../trend").wantExit(exitDone).rows("p8.Idle/leaf", metric.Time)
	if run, err := record.Load(p.path("../trend")); err != nil || run.Comparisons != 3 {
		t.Errorf("want only the three sampled points to count as comparisons: %+v, %v", run, err)
	}
	if runs := len(p.read("../idle")); runs != 9 || len(rows) != 3 || slices.ContainsFunc(rows, func(r compare.Row) bool { return r.Verdict != compare.Same }) {
		t.Errorf("history ran unaffected benchmarks %d times, want once each, and gave %+v", runs, rows)
	}
}
