package main

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// plant is a change to one function. Every benchmark also runs an innocent
// function that costs about as much as the guilty one did.
type plant struct {
	name string
	unit metric.Unit
	// code has the function guilty<name>. The patch replaces before with after.
	code, before, after string
	// setUp and call are the benchmark's set-up and loop body, where they are not the usual.
	setUp, call string
	gain        bool
}

var plants = []plant{
	{name: "Loop", before: "rounds := 300", after: "rounds := 1500", code: `
//go:noinline
func guiltyLoop() {
	rounds := 300
	x := Sink
	for range rounds { x = x*31 + x>>7 }
	Sink = x
}`},
	{name: "Inlined", before: "range 300", after: "range 1500", call: "outer()", code: `
//go:noinline
func outer() { Sink = guiltyInlined(Sink) }

func guiltyInlined(x uint64) uint64 {
	for range 300 { x = x*31 + x>>7 }
	return x
}`},
	{name: "Runtime", before: "range 1 ", after: "range 300 ", code: `
var table = map[string]int{}

func guiltyRuntime() {
	for range 1 { table["a key of some length"]++ }
}`},
	{name: "Atomic", before: "plain++", after: "counter.Add(1)", code: `
import "sync/atomic"

var (
	counter atomic.Int64
	plain   int
)

func guiltyAtomic() {
	for range 1000 { plain++ }
}`},
	{name: "SetUp", before: "range 300", after: "range 1500", setUp: "prepare()", code: `
import "time"

const setUp = 0

func prepare() {
	for start := time.Now(); time.Since(start) < setUp*time.Millisecond; { innocent() }
}

func guiltySetUp() {
	for range 300 { Sink = Sink*31 + Sink>>7 }
}`},
	{name: "Faster", before: "range 2000", after: "range 300", gain: true, code: `
func guiltyFaster() {
	for range 2000 { Sink = Sink*31 + Sink>>7 }
}`},
	{name: "SmallAllocation", unit: metric.Allocs, before: "name = nil", after: "name = make([]byte, 24)", call: "large(); guiltySmallAllocation()", code: `
var name, buffer []byte

func large() { buffer = make([]byte, 4096) }

func guiltySmallAllocation() {
	name = nil
}`},
	{name: "Garbage", before: "make([]*int, 1)", after: "make([]*int, 2000)", code: `
var pointers []*int

func guiltyGarbage() {
	pointers = make([]*int, 1)
}`},
	{name: "Library", before: `text = strconv.Itoa(42)`, after: `for range 8 { text = fmt.Sprintf("%8.3f %v", 4.2, text == "") }`, code: `
import ("fmt"; "strconv")

var text = fmt.Sprint(strconv.IntSize)

func guiltyLibrary() {
	text = strconv.Itoa(42)
}`},
	{name: "GenericClosure", before: "return i", after: "for range 12 { i = i*31 + i>>7 }; return i", call: "box[int]{}.guiltyGenericClosure()", code: `
type box[T any] struct{}

//go:noinline
func each(f func(uint64) uint64) {
	for range 100 { Sink = f(Sink) }
}

func (box[T]) guiltyGenericClosure() {
	each(func(i uint64) uint64 {
		return i
	})
}`},
	{name: "GenericMethod", before: "range 300", after: "range 1500", call: "new(tree[int]).guiltyGenericMethod[[]byte]()", code: `
type tree[T any] struct{}

//go:noinline
func (*tree[T]) guiltyGenericMethod[U any]() {
	for range 300 { Sink = Sink*31 + Sink>>7 }
}`},
}

func TestPlantedChangeIsTheFirstCause(t *testing.T) {
	archive := `-- common.go --
package m

var Sink uint64

//go:noinline
func innocent() {
	x := Sink
	for range 300 { x = x*31 + x>>7 }
	Sink = x
}
`
	benchmarks := "-- m_test.go --\npackage m\nimport \"testing\"\nfunc BenchmarkEqual(b *testing.B) { for b.Loop() { innocent() } }\n"
	file := func(c plant) string { return strings.ToLower(c.name) + ".go" }
	for _, c := range plants {
		archive += fmt.Sprintf("-- %s --\npackage m\n%s\n", file(c), c.code)
		benchmarks += fmt.Sprintf("func Benchmark%s(b *testing.B) {\n%s\nfor b.Loop() {\ninnocent()\n%s\n}\n}\n", c.name, c.setUp, cmp.Or(c.call, "guilty"+c.name+"()"))
	}
	p := newRepo(t, archive+benchmarks)
	for _, c := range plants {
		p.replace(file(c), c.before, c.after)
		p.replace(file(c), "package m\n", "// This comment moves every line.\n\npackage m\n")
	}
	// Set-up that both sides had would cancel out, profiled or not.
	p.replace("setup.go", "setUp = 0", "setUp = 500")
	r := p.quick("compare", "-base=HEAD", "-threshold=30%", "-no-profile=false").wantExit(0)

	var misses []string
	for _, c := range plants {
		row := r.row(c.name, cmp.Or(c.unit, metric.Time))
		t.Logf("%s %s: %+v", c.name, row.Verdict, row.Causes)
		var first record.Cause
		if len(row.Causes) > 0 {
			first = row.Causes[0]
		}
		if !strings.Contains(first.Function, "guilty"+c.name) || (first.Delta < 0) != c.gain {
			misses = append(misses, c.name)
			continue
		}
		lines := strings.Split(p.read(file(c)), "\n")
		if first.File != file(c) || !first.Touched || first.Line < 1 || first.Line > len(lines) || strings.TrimSpace(lines[first.Line-1]) != first.Source {
			t.Errorf("%s: the cause does not point into the edited function: %+v", c.name, first)
		}
	}
	if len(misses) > 1 {
		t.Errorf("the planted function is not the first cause of %v: %s", misses, r)
	}
	if causes := r.row("Equal", metric.Time).Causes; causes != nil {
		t.Errorf("equal code has causes: %+v", causes)
	}
}

func TestWhatIsAllocatedWithTheTimerStoppedIsNoCause(t *testing.T) {
	t.Parallel()
	p := newRepo(t, `
-- m.go --
package m

const Size = 64

var Kept []byte

//go:noinline
func prepare() { Kept = make([]byte, 100*Size) }

//go:noinline
func work() { Kept = make([]byte, Size) }
-- m_test.go --
package m

import "testing"

func BenchmarkWork(b *testing.B) {
	for range b.N {
		b.StopTimer()
		prepare()
		b.StartTimer()
		work()
	}
}
`)
	p.replace("m.go", "Size = 64", "Size = 256")
	causes := p.quick("compare", onTheClock, "-no-profile=false").wantExit(0).row("Work", metric.Bytes).Causes
	if len(causes) != 1 || causes[0].Function != "example.com/m.work" {
		t.Errorf("the causes are %+v", causes)
	}
}
