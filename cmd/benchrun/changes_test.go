package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

// inPackage moves an archive's files into a folder.
func inPackage(dir, archive string) string {
	return strings.ReplaceAll(archive, "\n-- ", "\n-- "+dir+"/")
}

func (r *result) wantUnsampled(benchmark string) {
	r.t.Helper()
	if row := r.wantVerdict(benchmark, "ns/op", compare.Same); row.Samples != 0 {
		r.t.Errorf("%s cannot be affected, but got %d samples", benchmark, row.Samples)
	}
}

const readers = `
-- README.md --
Words.
-- table.txt --
x
-- testdata/input --
xxxx
-- read_test.go --
package m

import (
	"os"
	"testing"
)

func read(b *testing.B, name string) {
	data, err := os.ReadFile(name)
	if err != nil {
		b.Fatal(err)
	}
	BenchmarkWork(b)
	b.ReportMetric(float64(Cost*(len(data)-1)), "cost/op")
}

func BenchmarkTable(b *testing.B) { read(b, "table.txt") }

func BenchmarkInput(b *testing.B) { read(b, "testdata/input") }
`

func TestOnlyWhatAChangeCanAffectIsSampled(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+readers)
	p.writeFile("README.md", "Other words.\n")
	eachReader(t, p, func(_ *testing.T, p *project, _ bool) {
		r := p.quick("gate").wantExit(0)
		r.wantUnsampled("Work")
		r.wantUnsampled("Table")
	})

	p.writeFile("table.txt", "xxxx\n")
	r := p.quick("gate").wantExit(1)
	r.wantValues("Table", "cost/op", 1, 4)
	r.wantUnsampled("Work")
	r.wantUnsampled("Input")

	p.writeFile("table.txt", "x\n")
	p.writeFile("testdata/input", "x\n")
	r = p.quick("gate").wantExit(0)
	r.wantVerdict("Input", "cost/op", compare.Edited)
	r.wantUnsampled("Table")
}

const editable = `
-- api.go --
package m

func Old() {}
-- size_test.go --
package m

import "testing"

const size = 8

func BenchmarkSized(b *testing.B) {
	BenchmarkWork(b)
	b.ReportMetric(size*Cost, "cost/op")
}
-- api_test.go --
package m

import "testing"

func BenchmarkRewritten(b *testing.B) {
	Old()
	BenchmarkWork(b)
}

func BenchmarkGone(b *testing.B) { BenchmarkWork(b) }
`

func TestAnEditedBenchmarkHidesNoLoss(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+readers+editable)
	p.replace("m.go", "Cost = 1", "Cost = 2")
	p.replace("size_test.go", "size = 8", "size = 1")
	p.writeFile("testdata/input", "x\n")
	p.writeFile("m_test.go", p.read("m_test.go")+"\nfunc TestNew(*testing.T) { New() }\n")
	p.write(`
-- api.go --
package m

func New() {}
-- api_test.go --
package m

import "testing"

func BenchmarkRewritten(b *testing.B) {
	New()
	BenchmarkWork(b)
}

func BenchmarkPorted(b *testing.B) { BenchmarkWork(b) }

func BenchmarkAdded(b *testing.B) {
	New()
	BenchmarkWork(b)
}
`)
	r := p.quick("gate").wantExit(1)
	r.wantNote(r.wantValues("Sized", "cost/op", 8, 16), "base's version")
	r.wantNote(r.wantValues("Input", "cost/op", 4, 8), "base's version")
	r.wantNote(r.wantValues("Ported", "cost/op", 1, 2), "ported to base")
	if row := r.wantVerdict("Work", "cost/op", compare.Worse); strings.Contains(strings.Join(row.Notes, ""), "edited") {
		t.Errorf("a new unit test counts as an edit to the benchmark: %q", row.Notes)
	}
	if r.wantVerdict("Rewritten", "cost/op", compare.Edited).Blocks != compare.Regression {
		t.Error("a loss in a rewritten benchmark passes the gate")
	}
	r.wantVerdict("Added", "ns/op", compare.Added)
	r.wantValues("Gone", "cost/op", 1, 2)

	p.quick("compare", "-as-is", "-bench=Sized").wantExit(0).wantValues("Sized", "cost/op", 8, 2)
}

func TestPackagesComeAndGo(t *testing.T) {
	t.Parallel()
	one := spinner + workBenchmark
	p := newRepo(t, inPackage("a/util", one)+inPackage("b/util", one)+inPackage("old", one)+inPackage("broken", one)+
		inPackage("nested", one+"-- go.mod --\nmodule example.com/nested\n\ngo 1.24\n")+"-- go.mod --\nmodule example.com/m\n\ngo 1.24\n")
	p.replace("a/util/m.go", "Cost = 1", "Cost = 4")
	p.replace("nested/m.go", "Cost = 1", "Cost = 4")
	p.git("mv", "old", "new")
	r := p.quick("gate").wantExit(1)
	r.wantValues("a/util.Work", "cost/op", 1, 4)
	r.wantUnsampled("b/util.Work")
	r.wantValues("nested.Work", "cost/op", 1, 4)
	r.wantVerdict("new.Work", "ns/op", compare.Same)

	p.writeFile("broken/m.go", "package m\n\nconst Cost = undefinedName\n")
	r = p.quick("gate", "./broken", "./b/...").wantExit(2)
	if row := r.wantVerdict("broken.Work", "ns/op", compare.Failed); !strings.Contains(row.Output, "undefinedName") {
		t.Errorf("the compiler's words are missing: %s", row.Output)
	}
	r.wantUnsampled("b/util.Work")
	p.writeFile("broken/m_test.go", "package m\n\nfunc {")
	p.quick("gate", "./broken").wantExit(2).wantVerdict("broken.Work", "ns/op", compare.Failed)
	p.quick("run", "./broken").wantExit(2).wantText("m_test.go:3")
}

func TestVersionChangesAreMeasuredAndNamed(t *testing.T) {
	t.Parallel()
	const goMod = "module example.com/m\n\ngo 1.24\n\nrequire example.com/dep v1.0.0\n"
	p := newRepo(t, `
-- go.mod --
`+goMod+`
-- vendor/modules.txt --
# example.com/dep v1.0.0
## explicit; go 1.24
example.com/dep
-- vendor/example.com/dep/dep.go --
package dep

const Cost = 1
-- m.go --
package m

import "example.com/dep"

const Cost = dep.Cost

var sink int

func Spin(n int) {
	for i := range n {
		sink = sink*31 + i
	}
}
`+workBenchmark)
	p.replace("go.mod", "go 1.24", "go 1.25")
	if r := p.quick("gate").wantExit(0).wantText("the go line"); r.row("Work", "ns/op").Samples == 0 {
		t.Error("a new go line was not measured")
	}
	p.writeFile("go.mod", strings.Replace(goMod, "v1.0.0", "v1.1.0", 1))
	p.replace("vendor/modules.txt", "v1.0.0", "v1.1.0")
	p.replace("vendor/example.com/dep/dep.go", "Cost = 1", "Cost = 4")
	p.quick("gate").wantExit(1).wantText("example.com/dep from v1.0.0 to v1.1.0").wantValues("Work", "cost/op", 1, 4)
}

func TestCompetingHeadsAndPatchesAreRanked(t *testing.T) {
	t.Parallel()
	p := newRepo(t, strings.Replace(spinner, "Cost = 1", "Cost = 8", 1)+strings.Replace(workBenchmark, "ReportMetric(500", "ReportMetric(500*Cost", 1))
	p.replace("m.go", "Cost = 8", "Cost = 1")
	p.git("diff", "--output=../fast.diff")
	p.git("checkout", "-q", "-b", "try/slow")
	p.replace("m.go", "Cost = 1", "Cost = 64")
	p.commit("slow")
	p.git("checkout", "-q", "main")
	r := p.quick("compare", "-base=main", "-head=try/slow", "-patch=../fast.diff").wantExit(0)
	rows := r.rows("Work", "ns/op")
	if len(rows) != 2 || rows[0].Head != "try/slow" || rows[0].Rank != 3 || rows[0].Verdict != compare.Worse ||
		rows[1].Head != "fast.diff" || rows[1].Rank != 1 || rows[1].Verdict != compare.Better {
		t.Errorf("want the patch first and the branch last: %s", r)
	}
	p.writeFile("../stale.diff", strings.Replace(p.read("../fast.diff"), "Cost = 8", "Cost = 9", 1))
	p.quick("compare", "-patch=../stale.diff").wantExit(2).wantText("stale.diff")
}

func TestAnEditLoopRelinksOnlyHead(t *testing.T) {
	t.Parallel()
	needShell(t)
	p := newRepo(t, spinner+workBenchmark)
	p.writeFile("../log.sh", `case "$1 $2" in *link" -o") grep Cost m.go >>"$LINK_LOG";; esac; exec "$@"`)
	links := func(cost int) (base, head int) {
		p.write(strings.Replace(spinner, "Cost = 1", fmt.Sprint("Cost = ", cost), 1))
		p.writeFile("../links", "")
		p.with("LINK_LOG="+p.path("../links")).quick("compare", "-toolexec=sh "+p.path("../log.sh")).wantExit(0)
		return strings.Count(p.read("../links"), "= 1"), strings.Count(p.read("../links"), fmt.Sprint("= ", cost))
	}
	if base, head := links(2); base < 3 || head < 3 {
		t.Fatalf("the first run linked base %d times and head %d", base, head)
	}
	// One link shows benchrun how the go command links.
	if base, head := links(3); base > 1 || head < 3 {
		t.Errorf("the second run linked base %d times and head %d", base, head)
	}
}

func TestAPackagesFirstBenchmarkIsPortedToBase(t *testing.T) {
	t.Parallel()
	p := newRepo(t, strings.Replace(spinner, "Cost = 1", "Cost = 4", 1))
	p.write(spinner + workBenchmark)
	r := p.quick("gate").wantExit(0)
	r.wantNote(r.wantValues("Work", "cost/op", 4, 1), "ported to base")
	if len(r.Notices) != 1 {
		t.Errorf("want only the notice about base: %q", r.Notices)
	}
	p.commit("add the benchmark")
	p.git("rm", "-q", "m_test.go")
	p.quick("gate").wantExit(0).wantVerdict("Work", "ns/op", compare.Removed)
}
