package hotspot

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	benchmarkSource = `package m

import "testing"

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
		work()
	}
}
`
	baseSource = `package m

import "strings"

var kept string

func work() {
	kept = strings.Repeat("a", 64)
	label()
}

func label() {
}
`
	headSource = `package m

import "strings"

// This comment moves every line.

var kept string

func work() {
	kept = strings.Repeat("a", 64)
	label()
}

func label() {
	kept = strings.Repeat("b", 8192)
}
`
)

func command(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// profiled builds a module and profiles its benchmark with go test's own flags.
func profiled(t *testing.T, label, source string, cpuOps int) Side {
	t.Helper()
	const heapOps = 2000
	root := writeTree(t, map[string]string{"go.mod": "module example.com/m\n\ngo 1.24\n", "sub/m.go": source, "sub/m_test.go": benchmarkSource})
	out := t.TempDir()
	binary, cpu, heap := filepath.Join(out, "m.test.exe"), filepath.Join(out, "cpu"), filepath.Join(out, "heap")
	command(t, root, "go", "test", "-c", "-vet=off", "-o", binary, "./sub")
	command(t, root, binary, "-test.bench=.", fmt.Sprintf("-test.benchtime=%dx", cpuOps), "-test.cpuprofile="+cpu)
	command(t, root, binary, "-test.bench=.", fmt.Sprintf("-test.benchtime=%dx", heapOps), "-test.memprofile="+heap, "-test.memprofilerate=1")
	return Side{
		Entry: &record.Entry{Side: label}, Root: root, Changed: []metric.Unit{metric.Time, metric.Bytes, metric.Allocs},
		Captures: []record.Capture{{Kind: record.CPU, Path: cpu, N: cpuOps}, {Kind: record.Heap, Path: heap, N: heapOps}},
	}
}

func TestRealBinaries(t *testing.T) {
	t.Parallel()
	base, head := profiled(t, "base", baseSource, 5_000_000), profiled(t, "head", headSource, 600_000)
	base.CPUNanos, head.CPUNanos = 40, 1000
	head.Touched = func(file string, first, last int) bool { return file == "sub/m.go" && first <= 15 && 15 <= last }
	dir := explain(t, base, head)

	first := map[metric.Unit]record.Cause{}
	for _, c := range head.Entry.Causes {
		if _, seen := first[c.Unit]; !seen {
			first[c.Unit] = c
		} else if c.Unit != metric.Time {
			t.Errorf("a second cause in an exact count: %+v", c)
		}
	}
	for _, unit := range head.Changed {
		c := first[unit]
		if c.Function != "example.com/m/sub.label" || c.File != "sub/m.go" || c.Line != 15 || !c.Touched || !strings.Contains(c.Source, "8192") {
			t.Errorf("first cause in %s: %+v", unit, c)
		}
	}
	if size, objects := first[metric.Bytes].Delta, first[metric.Allocs].Delta; !near(size, 8192) || !near(objects, 1) {
		t.Errorf("%v B/op and %v allocs/op, want 8192 and 1", size, objects)
	}

	private := []string{base.Root, head.Root, filepath.Dir(head.Captures[0].Path), strings.TrimSpace(command(t, ".", "go", "env", "GOROOT"))}
	for _, saved := range append(base.Entry.Profiles, head.Entry.Profiles...) {
		content := append(readSaved(t, dir, saved.Flame), parseSaved(t, dir, saved.Path).String()...)
		for _, path := range private {
			if bytes.Contains(content, []byte(filepath.ToSlash(path))) {
				t.Errorf("%s or its flame graph holds %s", saved.Path, path)
			}
		}
	}
	for side, want := range map[*record.Entry]float64{base.Entry: 40, head.Entry: 1000} {
		total := 0.0
		for _, s := range parseSaved(t, dir, side.Profiles[0].Path).Sample {
			total += float64(s.Value[amount])
		}
		if got := total / float64(base.Entry.Profiles[0].Ops); !near(got, want) {
			t.Errorf("%s: the saved profile has %v ns/op, want %v", side.Side, got, want)
		}
	}
}

func readSaved(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parseSaved(t *testing.T, dir, name string) *profile.Profile {
	t.Helper()
	p, err := profile.ParseData(readSaved(t, dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return p
}
