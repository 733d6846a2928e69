package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// spinner is a product whose cost is known. Tests change Cost.
const spinner = `
-- m.go --
package m

const Cost = 1

var sink uint64

//go:noinline
func Spin(n int) {
	x := sink
	for range n {
		x = x*6364136223846793005 + 1
	}
	sink = x
}
`

// workBenchmark reports Cost as a metric, and a fixed time, so that no noise can blur or delay a verdict.
const workBenchmark = `
-- m_test.go --
package m

import "testing"

func BenchmarkWork(b *testing.B) {
	timed(b)
	b.ReportMetric(500, "ns/op")
}

func timed(b *testing.B) {
	for b.Loop() {
		Spin(500)
	}
	b.ReportMetric(Cost, "cost/op")
}
`

// onTheClock is for rows that are really timed. Equal ones then end soon even on a loaded machine.
const onTheClock = "-threshold=75%"

// wantValues checks the figures of a row whose unit is exact.
func (r *result) wantValues(benchmark, unit string, base, head float64) compare.Row {
	r.t.Helper()
	row := r.row(benchmark, unit)
	near := func(got *float64, want float64) bool { return got != nil && *got >= want*0.99 && *got <= want*1.01 }
	if !near(row.BaseValue, base) || !near(row.HeadValue, head) {
		r.t.Errorf("want %s in %s to go from %v to %v: %s", benchmark, unit, base, head, r)
	}
	return row
}

func (r *result) wantNote(row compare.Row, text string) {
	r.t.Helper()
	if !strings.Contains(strings.Join(row.Notes, "\n"), text) {
		r.t.Errorf("the notes of %s lack %q: %q", row.Benchmark, text, row.Notes)
	}
}

// wantBenchmarks checks that there are rows for these benchmarks and no others.
func (r *result) wantBenchmarks(want ...string) {
	r.t.Helper()
	var got []string
	for _, row := range r.Rows {
		got = append(got, row.Benchmark)
	}
	slices.Sort(got)
	if got, want = slices.Compact(got), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		r.t.Errorf("got rows for %q, want %q", got, want)
	}
}

// eachReader runs a test with the hook, and again on package testing's own output alone.
func eachReader(t *testing.T, p *project, test func(t *testing.T, p *project, hooked bool)) {
	t.Run("hooked", func(t *testing.T) { test(t, &project{t, p.dir, p.env}, true) })
	t.Run("plain", func(t *testing.T) { test(t, (&project{t, p.dir, p.env}).with("BENCHRUN_NO_HOOK=1"), false) })
}

const awkwardNames = `
-- names_test.go --
package m

import (
	"fmt"
	"log"
	"os"
	"testing"
)

func work(b *testing.B, id float64) {
	for range b.N {
		Spin(500)
	}
	b.ReportMetric(id, "id")
}

func BenchmarkName(b *testing.B) {
	for i, name := range []string{"a,b=(c[+|<b>", "two words", "größe", "dup", "dup", "size-1", "size-2", "size", "size/deep", "=SUM(A1)"} {
		b.Run(name, func(b *testing.B) { work(b, float64(i+1)) })
	}
}

func BenchmarkNoisy(b *testing.B) {
	fmt.Println("BenchmarkFake-2 \t 1000 \t 5.0 ns/op")
	fmt.Println("BenchmarkNoisy-2 \t 1 \t 5.0 ns/op \t 7 id")
	fmt.Println("BenchmarkNoisy/ghost")
	fmt.Println(b.Name())
	fmt.Println("--- FAIL: BenchmarkNoisy")
	log.Print("BenchmarkOther")
	b.Log("logged")
	work(b, 20)
	fmt.Print("no newline")
	fmt.Fprint(os.Stderr, "nor here")
}

func BenchmarkTwin(b *testing.B) { work(b, 30) }
-- twin_test.go --
package m_test

import (
	"testing"

	"example.com/m"
)

func BenchmarkTwin(b *testing.B) {
	for range b.N {
		m.Spin(500)
	}
	b.ReportMetric(31, "id")
}
`

func TestEachNameIsSelectedExactly(t *testing.T) {
	t.Parallel()
	eachReader(t, newModule(t, spinner+awkwardNames), func(t *testing.T, p *project, _ bool) {
		ids := map[string]float64{
			"Name/a,b=(c[+|<b>": 1, "Name/two_words": 2, "Name/größe": 3, "Name/dup": 4, "Name/dup#01": 5, "Name/size-1": 6,
			"Name/size-2": 7, "Name/size": 8, "Name/size/deep": 9, "Name/=SUM(A1)": 10, "Noisy": 20, "Twin": 30, "Twin#01": 31,
		}
		r := p.quick("run", "-cpu=2", "-out=../out").wantExit(0)
		var names []string
		for name, id := range ids {
			names = append(names, name)
			if got := r.row(name, "id").HeadValue; *got != id {
				t.Errorf("%s measured benchmark %v, want %v", name, *got, id)
			}
		}
		r.wantBenchmarks(names...)
		for format, text := range map[string]string{
			"text": "a,b=(c[+|<b>", "benchstat": "größe", "csv": `"Name/a,b=(c[+|<b>"`, "junit": "|&lt;b&gt;", "html": "|&lt;b&gt;", "markdown": `\|`,
		} {
			p.benchrun("report", "-format", format, "../out").wantExit(0).wantText(text)
		}
	})
}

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

const breakingBenchmarks = `
-- break_test.go --
package m

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

func BenchmarkBreak(b *testing.B) {
	leaf := func(name string, late bool, fault func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			b.ReportMetric(500, "ns/op")
			for i := range b.N {
				if Spin(500); Cost > 1 && (i > 0 || !late) {
					fault(b)
				}
			}
		})
	}
	for name, late := range map[string]bool{"early": false, "late": true} {
		leaf(name+"-fatal", late, func(b *testing.B) { b.Fatal("fatal words") })
		leaf(name+"-panic", late, func(*testing.B) { panic("panic words") })
		leaf(name+"-exit", late, func(*testing.B) { os.Exit(0) })
	}
	leaf("fine", false, func(*testing.B) {})
}

func BenchmarkParent(b *testing.B) {
	if Cost > 1 {
		b.Fatal("parent words")
	}
	b.Run("child", BenchmarkWork)
}

func BenchmarkAlways(b *testing.B) { b.Fatal("always") }

func BenchmarkNowSkips(b *testing.B) {
	if Cost > 1 {
		b.Skip("skip words")
	}
	BenchmarkWork(b)
}

func BenchmarkHang(b *testing.B) {
	child := exec.Command("sleep", "600")
	child.Stdout = os.Stdout
	child.Start()
	time.Sleep(time.Hour)
}
`

func TestBrokenBenchmarksFailAndTheRestIsKept(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+breakingBenchmarks)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	eachReader(t, p, func(t *testing.T, p *project, _ bool) {
		r := p.quick("gate", "-skip=Hang").wantExit(2)
		for name, words := range map[string]string{
			"Break/early-fatal": "fatal words", "Break/early-panic": "panic words", "Break/early-exit": "os.Exit(0)",
			"Break/late-fatal": "fatal words", "Break/late-panic": "panic words", "Break/late-exit": "os.Exit(0)",
			"Parent/child": "parent words",
		} {
			if row := r.wantVerdict(name, "ns/op", compare.Failed); !strings.Contains(row.Output, words) || row.Blocks != compare.Error {
				t.Errorf("%s blocks %q, and should quote %q:\n%s", name, row.Blocks, words, row.Output)
			}
		}
		if row := r.wantVerdict("Always", "ns/op", compare.Failed); row.Blocks != "" {
			t.Error("a benchmark that fails at base too blocks the change")
		}
		if row := r.wantVerdict("NowSkips", "ns/op", compare.Skipped); !row.NewlySkipped || !strings.Contains(row.Output, "skip words") {
			t.Errorf("a new skip is not named: %+v", row)
		}
		if r.row("Break/fine", "ns/op").Samples == 0 || len(r.rows("Parent", "ns/op"))+len(r.rows("Break", "ns/op")) > 0 {
			t.Errorf("want rows for leaves, and none for parents: %s", r)
		}
		r.wantValues("Work", "cost/op", 1, 4)
	})
	r := p.quick("run", "-bench=Hang", "-timeout=1s").wantExit(2)
	if row := r.wantVerdict("Hang", "ns/op", compare.Failed); !strings.Contains(row.Output, "-timeout") {
		t.Errorf("a hang does not name -timeout: %s", row.Output)
	}
	p.wantNoProcess()
}

const needyBenchmarks = `
-- testdata/size --
7
-- needs_test.go --
//go:build extra

package m

import (
	"flag"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

var ready, word = false, flag.String("word", "", "")

func TestMain(m *testing.M) {
	ready = true
	os.Exit(m.Run())
}

func TestNeverRuns(t *testing.T) { t.Fatal("a unit test ran") }

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkAsUnderGoTest(b *testing.B) {
	_, file, _, _ := runtime.Caller(0)
	for _, dir := range []string{".", filepath.Dir(file), os.Getenv("PWD")} {
		_, err := os.ReadFile(filepath.Join(dir, "testdata", "size"))
		must(b, err)
	}
	if !ready || !testing.Short() || *word != "hello" {
		b.Fatal("TestMain, -short or -args was lost")
	}
	BenchmarkWork(b)
}

// The socket's fixed name stands for a fixed port, which parallel tests could not have.
func BenchmarkListens(b *testing.B) {
	must(b, os.Chdir(os.Getenv("SHARED_DIR")))
	l, err := net.Listen("unix", "socket")
	must(b, err)
	defer l.Close()
	timed(b)
}

func BenchmarkLocks(b *testing.B) {
	name := filepath.Join(os.Getenv("SHARED_DIR"), "lock")
	f, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL, 0o600)
	must(b, err)
	defer os.Remove(name)
	defer f.Close()
	timed(b)
}
`

func TestBenchmarksGetWhatTheyNeed(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+needyBenchmarks)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	r := p.with("SHARED_DIR="+p.path("..")).quick("compare", onTheClock, "-tags=extra", "-short", "-args", "-word=hello").wantExit(0)
	r.wantValues("AsUnderGoTest", "cost/op", 1, 4)
	for _, name := range []string{"Listens", "Locks"} {
		if r.wantValues(name, "cost/op", 1, 4).Method != record.Turns {
			t.Errorf("%s was not measured in turns", name)
		}
	}
}

func TestSlowBenchmarksEndWithinTheBudget(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- slow_test.go --
package m

import (
	"testing"
	"time"
)

func BenchmarkSlowOperation(b *testing.B) {
	for range b.N {
		time.Sleep(Cost * 200 * time.Millisecond)
	}
}

func BenchmarkSlowSetUp(b *testing.B) {
	time.Sleep(300 * time.Millisecond)
	BenchmarkWork(b)
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 2")
	p.quick("compare", "-budget=1ms").wantExit(2).wantText("-budget")
	// How much fits depends on the machine. No answer may be a wrong one.
	r := p.quick("compare", "-budget=8s", "-bench=Slow")
	for _, row := range r.Rows {
		if wrong := row.Verdict == compare.Better || row.Verdict == compare.Same && row.Benchmark == "SlowOperation"; wrong && row.Unit == "ns/op" || row.Verdict == compare.Failed {
			t.Errorf("%s is %s in %s", row.Benchmark, row.Verdict, row.Unit)
		}
	}
	if r.exit != 0 {
		r.wantText("-budget")
	}
}

func TestEndlessOutputTakesBoundedMemory(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("reads the peak from /proc")
	}
	p := newModule(t, `
-- m_test.go --
package m

import (
	"bytes"
	"os"
	"strconv"
	"testing"
)

func BenchmarkFlood(b *testing.B) {
	line := bytes.Repeat([]byte("x"), 1<<20)
	for i := range 1024 {
		if i == 512 {
			line = bytes.Repeat(append(line[:1023:1023], '\n'), 1024)
		}
		os.Stdout.Write(line)
	}
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(os.Getppid()) + "/status")
	b.Fatal(string(status[bytes.Index(status, []byte("VmHWM")):][:20]))
}
`)
	output := p.quick("run").wantExit(2).wantVerdict("Flood", "ns/op", compare.Failed).Output
	_, peak, _ := strings.Cut(output, "VmHWM:")
	var kB int
	if _, err := fmt.Sscan(peak, &kB); err != nil || kB > 200<<10 || len(output) > 16<<10 {
		t.Errorf("want a short excerpt, and a peak under 200 MB; got %d bytes ending in %q", len(output), peak)
	}
}
