package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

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

func TestABaseThatLacksADownloadIsNoPass(t *testing.T) {
	t.Parallel()
	const sum = " h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n"
	p := newRepo(t, `
-- go.mod --
module example.com/m

go 1.24

require example.com/dep v1.0.0
-- go.sum --
example.com/dep v1.0.0`+sum+"example.com/dep v1.0.0/go.mod"+sum+spinner+workBenchmark+`
-- uses/uses.go --
package uses

import _ "example.com/dep"
-- uses/uses_test.go --
package uses

import "testing"

func BenchmarkOne(b *testing.B) {}
func BenchmarkTwo(b *testing.B) {}
`)
	p.writeFile("go.mod", "module example.com/m\n\ngo 1.24\n")
	p.writeFile("uses/uses.go", "package uses\n")
	p.replace("m.go", "Cost = 1", "Cost = 1.001")
	p.quick("gate", "-out=../out").wantExit(exitError).wantText("could not be downloaded", "GOPROXY").wantValues("Work", "cost/op", 1, 1)
	if text := p.benchrun("report", "../out").wantText("uses.One and uses.Two").stdout; strings.Count(text, "lookup disabled") != 1 {
		t.Errorf("want the output of the one build once:\n%s", text)
	}
}
