package hotspot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func near(got, want float64) bool { return math.Abs(got-want) <= 0.01*math.Abs(want) }

func writeTree(t testing.TB, files map[string]string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "a checkout")
	for name, text := range files {
		if err := writeFile(root, name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func explain(t testing.TB, sides ...Side) (dir string) {
	t.Helper()
	dir = t.TempDir()
	g := &record.Group{Package: "m", Name: "Work", Method: record.Shared}
	if err := Explain(dir, g, sides); err != nil || g.Notes != nil {
		t.Fatal(err, g.Notes)
	}
	return dir
}

// samples maps a stack to its count and amount. A stack is frames, leaf first,
// each function or function@file:line, and may start with the word untimed.
type samples map[string][2]int64

const scriptedOps = 1000

// scripted writes a profile of scriptedOps operations.
func scripted(t testing.TB, kind record.ProfileKind, root string, stacks samples) record.Capture {
	t.Helper()
	p := &profile.Profile{SampleType: columnsOf(kind), Period: 1}
	locations := map[string]*profile.Location{}
	for text, values := range stacks {
		s := &profile.Sample{Value: values[:]}
		for word := range strings.FieldsSeq(text) {
			if word == "untimed" {
				s.Label = map[string][]string{"benchrun": {word}}
				continue
			}
			if locations[word] == nil {
				name, place, own := strings.Cut(word, "@")
				file, number, _ := strings.Cut(place, ":")
				line, _ := strconv.ParseInt(number, 10, 64)
				fn := &profile.Function{ID: uint64(len(locations) + 1), Name: name, Filename: "/go/src/" + packageOf(name) + "/x.go"}
				if own {
					fn.Filename = filepath.ToSlash(root) + "/" + file
				}
				locations[word] = &profile.Location{ID: fn.ID, Line: []profile.Line{{Function: fn, Line: line}}}
				p.Function, p.Location = append(p.Function, fn), append(p.Location, locations[word])
			}
			s.Location = append(s.Location, locations[word])
		}
		p.Sample = append(p.Sample, s)
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "raw.pprof"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	if err := p.WriteUncompressed(out); err != nil {
		t.Fatal(err)
	}
	return record.Capture{Kind: kind, Path: out.Name(), N: scriptedOps}
}

// ticks is n CPU samples, each of 1 ns an operation.
func ticks(n int64) [2]int64 { return [2]int64{n, n * scriptedOps} }

const (
	script = `package m
func f() {
	first()
	second()
}
func g() {
	third()
}
`
	f3, f4, g7 = "m.f@m.go:3", "m.f@m.go:4", "m.g@m.go:7"
	loop       = "m.BenchmarkWork@m_test.go:2"
)

func TestCauses(t *testing.T) {
	type profiles = map[record.ProfileKind]samples
	cpu := func(s samples) profiles { return profiles{record.CPU: s} }
	for _, c := range []struct {
		name, headScript string
		base, head       profiles
		allocs           [2]float64
		editsG           bool
		want             string
	}{
		{name: "library and vendored code go to the caller",
			base: cpu(samples{f3: ticks(500)}),
			head: cpu(samples{f3: ticks(500), "runtime.memmove dep.F@vendor/dep/d.go:1 dep.G@.go/dep@v1.0.0/d.go:1 " + g7 + " " + f4: ticks(200)}),
			want: "m.g m.go:7 third() +200 ns/op"},
		{name: "moved lines", headScript: "\n" + script,
			base: cpu(samples{f3: ticks(600), f4: ticks(100)}),
			head: cpu(samples{"m.f@m.go:4": ticks(600), "m.f@m.go:5": ticks(300)}),
			want: "m.f m.go:5 second() +200 ns/op"},
		{name: "a line that was replaced", headScript: "\n" + strings.Replace(script, "second", "cheap", 1),
			base: cpu(samples{f3: ticks(600), f4: ticks(400)}),
			head: cpu(samples{"m.f@m.go:4": ticks(600)}),
			want: "m.f m.go:5 cheap() -400 ns/op"},
		{name: "a renamed function", headScript: strings.Replace(script, "f()", "renamed()", 1),
			base: cpu(samples{f3: ticks(600)}),
			head: cpu(samples{"m.renamed@m.go:3": ticks(600), g7: ticks(100)}),
			want: "m.g m.go:7 third() +100 ns/op"},
		{name: "renumbered closures",
			base: cpu(samples{"m.f.func1@m.go:3": ticks(600)}),
			head: cpu(samples{"m.f.func2@m.go:3": ticks(600), "other.Caller.g.func1@m.go:7 " + g7: ticks(100)}),
			want: "m.g m.go:7 third() +100 ns/op"},
		{name: "a generic function with the line of something inlined into it",
			base: cpu(samples{f3: ticks(600)}),
			head: cpu(samples{f3: ticks(600), "m.g[go.shape.int]@m.go:1": ticks(100)}),
			want: "m.g m.go:6 func g() { +100 ns/op"},
		{name: "a function in a variable", headScript: script + "var less = func() {\n\tfourth()\n}\n",
			base: cpu(samples{f3: ticks(600)}),
			head: cpu(samples{f3: ticks(600), "m.init.func1@m.go:10": ticks(100)}),
			want: "m.less m.go:10 fourth() +100 ns/op"},
		{name: "different functions altogether",
			base: cpu(samples{f3: ticks(900)}),
			head: cpu(samples{g7: ticks(200)}),
			want: "m.f m.go:3 first() -900 ns/op; m.g m.go:7 third() +200 ns/op"},
		{name: "untimed work, start-up and the hook",
			base: cpu(samples{f3 + " testing.benchrunRun": ticks(500)}),
			head: cpu(samples{f3 + " testing.benchrunRun": ticks(500), "untimed " + g7: ticks(500), g7 + " runtime.doInit1": ticks(500), "syscall.read testing.(*B).benchrunStop " + g7: ticks(500)})},
		{name: "the benchmark's loop gives way",
			base: cpu(samples{f3: ticks(1000), loop: ticks(200)}),
			head: cpu(samples{f3: ticks(1000), g7: ticks(500)}),
			want: "m.g m.go:7 third() +500 ns/op"},
		{name: "the benchmark's loop is all there is",
			base: cpu(samples{loop: ticks(200)}),
			head: cpu(samples{loop: ticks(400)}),
			want: "m.BenchmarkWork m_test.go:2 func BenchmarkWork() {} +200 ns/op"},
		{name: "the collector goes by bytes",
			base: profiles{record.CPU: {f3: ticks(500)}, record.Heap: {}},
			head: profiles{record.CPU: {f3: ticks(500), "runtime.gcBgMarkWorker": ticks(300)}, record.Heap: {g7: {2000, 64_000}}},
			want: "m.g m.go:7 third() +300 ns/op; m.g m.go:7 third() +64 B/op; m.g m.go:7 third() +2 allocs/op"},
		{name: "the scheduler goes to those that block",
			base: cpu(samples{f3: ticks(500)}),
			head: cpu(samples{f3: ticks(500), "runtime.chansend1 " + g7: ticks(100), "runtime.schedule runtime.mcall": ticks(200)}),
			want: "m.g m.go:7 third() +300 ns/op"},
		{name: "objects packed into tiny blocks", allocs: [2]float64{0, 1},
			base: profiles{record.Heap: {}},
			head: profiles{record.Heap: {g7: {250, 4000}}},
			want: "m.g m.go:7 third() +4 B/op; m.g m.go:7 third() +1 allocs/op"},
		{name: "blocks that a new tiny object pushes onto a neighbour", allocs: [2]float64{1, 2}, editsG: true,
			base: profiles{record.Heap: {f3: {500, 8000}}},
			head: profiles{record.Heap: {f3: {800, 12_800}, g7: {200, 3200}}},
			want: "m.g m.go:7 third() +8 B/op; m.g m.go:7 third() +1 allocs/op"},
		{name: "a timing that the profiles contradict",
			base: cpu(samples{f3: {500, 200 * scriptedOps}}),
			head: cpu(samples{f3: ticks(500), g7: ticks(200)}),
			want: "m.g m.go:7 third() +200 ns/op"},
		{name: "waiting",
			base: profiles{record.Block: {}},
			head: profiles{record.Block: {"sync.(*Mutex).Lock " + g7: ticks(80), "runtime.chanrecv1 testing.(*B).Run " + loop: ticks(900)}},
			want: "m.g m.go:7 third() +80 ns/op"},
	} {
		t.Run(c.name, func(t *testing.T) {
			side := func(label, source string, p profiles, allocs float64) Side {
				s := Side{Entry: &record.Entry{Side: label}, Changed: []metric.Unit{metric.Time, metric.Bytes, metric.Allocs}, Touched: func(_ string, first, _ int) bool { return c.editsG && first == 6 }}
				s.Entry.Samples = []record.Sample{{Method: record.Shared, Values: []record.Value{{Unit: metric.Allocs, Amount: allocs}}}}
				s.Root = writeTree(t, map[string]string{"m.go": source, "m_test.go": "package m\nfunc BenchmarkWork() {}\n"})
				for kind, stacks := range p {
					s.Captures = append(s.Captures, scripted(t, kind, s.Root, stacks))
				}
				return s
			}
			if c.headScript == "" {
				c.headScript = script
			}
			head := side("head", c.headScript, c.head, c.allocs[1])
			explain(t, side("base", script, c.base, c.allocs[0]), head)
			var got []string
			for _, c := range head.Entry.Causes {
				got = append(got, fmt.Sprintf("%s %s:%d %s %+.0f %s", c.Function, c.File, c.Line, c.Source, c.Delta, c.Unit))
			}
			if got := strings.Join(got, "; "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestEqualCodeHasNoCauses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	frames := make([]*frame, 12)
	for i := range frames {
		frames[i] = &frame{function: fmt.Sprint("m.f", i), file: "m.go", line: i, user: true}
	}
	draw := func(n int) *subject {
		tr := &trace{kind: record.CPU, ops: 1, captures: 3}
		for i := range n {
			f := frames[min(int(3*random.ExpFloat64()), len(frames)-1)]
			tr.stacks = append(tr.stacks, stack{frames: []*frame{f}, owner: f, values: [2]float64{1, 1}, draws: 1, capture: i % 3})
		}
		tr.toPerOperation(100 + random.NormFloat64())
		return &subject{Changed: []metric.Unit{metric.Time}, tree: newTree("", ""), traces: map[record.ProfileKind]*trace{record.CPU: tr}}
	}
	for _, n := range []int{30, 190, 750} {
		const trials = 400
		alarms := 0
		for range trials {
			alarms += len(causes(draw(n), draw(n)))
		}
		if alarms > trials/50 {
			t.Errorf("%d samples: %d causes in %d trials", n, alarms, trials)
		}
	}
}

func TestAnEditedFunctionNeedsLessEvidence(t *testing.T) {
	root := writeTree(t, map[string]string{"m.go": script})
	for _, touched := range []bool{true, false} {
		base := Side{Entry: &record.Entry{Side: "base"}, Root: root, Captures: []record.Capture{scripted(t, record.CPU, root, samples{f3: ticks(190), g7: ticks(190)})}}
		head := Side{Entry: &record.Entry{Side: "head"}, Root: root, Captures: []record.Capture{scripted(t, record.CPU, root, samples{f3: ticks(190), g7: ticks(225)})}}
		head.Changed, head.Touched = []metric.Unit{metric.Time}, func(string, int, int) bool { return touched }
		explain(t, base, head)
		if named := len(head.Entry.Causes) == 1; named != touched {
			t.Errorf("touched is %v, and the causes are %+v", touched, head.Entry.Causes)
		}
	}
}

func TestPlace(t *testing.T) {
	module := writeTree(t, map[string]string{"go.mod": "module m\n", "tools/go.mod": "module x.org/tools\n"})
	std := writeTree(t, map[string]string{"go.mod": "module std\n"})
	for _, c := range []struct {
		root, function, file, want string
		user                       bool
	}{
		{module, "m.F", filepath.ToSlash(module) + "/a/b.go", "a/b.go", true},
		{module, "m.F", filepath.ToSlash(module) + "2/b.go", "m/b.go", false},
		{module, "sort.F", "/usr/lib/go/src/sort/sort.go", "sort/sort.go", false},
		{module, "x.org/d.F", "/home/u/go/pkg/mod/x.org/d@v1.0.0/d.go", "x.org/d@v1.0.0/d.go", false},
		{module, "x.org/d.F[a/b.T]", "/home/u/private/d.go", "x.org/d/d.go", false},
		{module, "x.org/tools/p.F", "x.org/tools@v0.0.0/p/p.go", "tools/p/p.go", true},
		{module, "sort.F", "sort/sort.go", "sort/sort.go", false},
		{std, "strings.F", "/usr/lib/go/src/strings/strings.go", "strings/strings.go", true},
		{std, "runtime.F", filepath.ToSlash(std) + "/runtime/malloc.go", "runtime/malloc.go", false},
		{std, "strings.F", "strings/strings.go", "strings/strings.go", true},
	} {
		if got, user := newTree(c.root, "strings").place(&profile.Function{Name: c.function, Filename: c.file}, "/usr/lib/go/src/"); got != c.want || user != c.user {
			t.Errorf("%s: got %s, %v; want %s, %v", c.file, got, user, c.want, c.user)
		}
	}
}

func TestBadCapturesAreNamed(t *testing.T) {
	root := writeTree(t, map[string]string{"text": "not a profile"})
	wrongKind := scripted(t, record.Heap, root, samples{f3: ticks(1)})
	wrongKind.Kind = record.CPU
	for _, c := range []record.Capture{wrongKind, {Kind: record.CPU, Path: filepath.Join(root, "text"), N: 1}, {Kind: record.CPU, Path: filepath.Join(root, "missing"), N: 1}} {
		err := Explain(t.TempDir(), &record.Group{Name: "Work"}, []Side{{Entry: &record.Entry{}, Captures: []record.Capture{c}}})
		if err == nil || !strings.Contains(err.Error(), "cpu profile of Work") {
			t.Errorf("%s: got %v", c.Path, err)
		}
	}
}

// BenchmarkExplain compares two profiles whose stacks are all different. The larger are 50 MB each.
func BenchmarkExplain(b *testing.B) {
	for _, n := range []int{70_000, 700_000} {
		b.Run(fmt.Sprint("stacks=", n), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			root := writeTree(b, map[string]string{"m.go": script})
			stacks := samples{}
			for range n {
				var text []byte
				for range 30 {
					text = fmt.Appendf(text, "lib.F%d ", random.IntN(5000))
				}
				stacks[string(text)+f3] = ticks(1)
			}
			side := Side{Entry: &record.Entry{}, Root: root, Changed: []metric.Unit{metric.Time}, Captures: []record.Capture{scripted(b, record.CPU, root, stacks)}}
			for b.Loop() {
				explain(b, side, side)
			}
		})
	}
}
