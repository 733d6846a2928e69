package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

// sized is a benchmark whose cost is the size that an expression finds. Its file may import what it likes.
func sized(name, size string) string {
	return fmt.Sprintf(`
func Benchmark%s(b *testing.B) {
	most := 1
	for range b.N {
		most = max(most, %s)
	}
	b.ReportMetric(500, "ns/op")
	b.ReportMetric(float64(most), "cost/op")
}
`, name, size)
}

func TestWhateverReadsAChangedFileIsMeasured(t *testing.T) {
	t.Parallel()
	p := newRepo(t, `
-- README.md --
x
-- other.txt --
x
-- notes/a.md --
-- cmd/tool/main.go --
package main

func main() { print("x") }
-- pure/pure_test.go --
package pure

import "testing"

func BenchmarkPure(b *testing.B) { doesNotBuild() }
-- m_test.go --
package m

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func size(name string) int {
	text, _ := os.ReadFile(name)
	return len(text)
}

func bySyscall() int {
	file, _ := syscall.Open("README.md", syscall.O_RDONLY, 0)
	defer syscall.Close(file)
	n, _ := syscall.Read(file, make([]byte, 99))
	return n
}

func late(b *testing.B) int {
	if b.N == 1 {
		return 1
	}
	return size("README.md")
}

func listed() int {
	names, _ := filepath.Glob("notes/*")
	return len(names)
}

var ownCommand = sync.OnceValue(func() int {
	out, _ := exec.Command("go", "run", "./cmd/tool").CombinedOutput()
	return len(out)
})
`+sized("Computed", `size(strings.ToUpper("readme") + ".m" + "d")`)+sized("Syscall", "bySyscall()")+sized("Late", "late(b)")+
		sized("Listed", "listed()")+sized("Other", `size("other.txt")`))
	p.writeFile("README.md", "xxxxxxx\n")
	p.write("-- notes/b.md --\n-- notes/c.md --\n-- notes/d.md --\n")
	// The second run has what the first one saw.
	for range 2 {
		r := p.quick("gate").wantExit(exitGateFailed)
		for _, name := range []string{"Computed", "Syscall", "Late"} {
			r.wantValues(name, "cost/op", 2, 8)
		}
		r.wantValues("Listed", "cost/op", 1, 4)
		r.wantUnsampled("Pure")
		if runtime.GOOS == "linux" {
			r.wantUnsampled("Other")
		}
	}
	p.writeFile("m_test.go", p.read("m_test.go")+sized("Command", "ownCommand()"))
	p.commit("run the command")
	p.replace("cmd/tool/main.go", `"x"`, `"xxxx"`)
	p.quick("gate", "-bench=Command", "-benchtime=1x").wantExit(exitGateFailed).wantValues("Command", "cost/op", 1, 4)
}

func TestWhatWasSeenHoldsOnlyWhileWhatWasReadIsTheSame(t *testing.T) {
	t.Parallel()
	p := newRepo(t, `
-- which --
a.md
-- a.md --
x
-- b.md --
x
-- m_test.go --
package m

import (
	"os"
	"testing"
)

func indirect() int {
	name, _ := os.ReadFile("which")
	text, _ := os.ReadFile(string(name[:4]))
	return len(text)
}
`+sized("Indirect", "indirect()"))
	p.writeFile("b.md", "xxxxxxx\n")
	p.quick("gate").wantExit(exitDone)
	p.writeFile("which", "b.md")
	p.git("commit", "-qm", "read the other", "which")
	p.quick("gate").wantExit(exitGateFailed).wantValues("Indirect", "cost/op", 2, 8)
}

func TestSourceThatIsReachedByALinkOrAnOverlayIsMeasured(t *testing.T) {
	t.Parallel()
	needShell(t)
	p := newRepo(t, inPackage("overlaid", spinner+workBenchmark)+inPackage("linked", workBenchmark)+"-- go.mod --\nmodule example.com/m\n\ngo 1.24\n")
	p.writeFile("source.md", p.read("overlaid/m.go"))
	p.writeFile("../overlay.json", fmt.Sprintf(`{"Replace": {%q: "source.md"}}`, p.path("overlaid/m.go")))
	if err := os.Symlink("../source.md", p.path("linked/m.go")); err != nil {
		t.Fatal(err)
	}
	p.commit("link")
	p.replace("source.md", "Cost = 1", "Cost = 4")
	r := p.quick("gate", "-overlay", p.path("../overlay.json")).wantExit(exitGateFailed)
	r.wantValues("linked.Work", "cost/op", 1, 4)
	r.wantValues("overlaid.Work", "cost/op", 1, 4)
}

func TestCCodeIsEachSidesOwn(t *testing.T) {
	t.Parallel()
	if out, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); !strings.HasPrefix(string(out), "1") {
		t.Skip("needs cgo")
	}
	p := newRepo(t, `
-- include/cost.md --
#define COST 1
-- steps.cfg --
1
-- c/c.go --
package c

// #include <stdio.h>
// #include "../include/cost.md"
// static int steps(void) { int n = 0; FILE *f = fopen("../steps.cfg", "r"); if (fscanf(f, "%d", &n) < 1) n = 0; fclose(f); return n * COST; }
import "C"

var Steps = int(C.steps())
-- c/c_test.go --
package c

import "testing"
`+sized("C", "Steps"))
	// Go's build cache would serve each of these the header of the one before.
	for _, cost := range []float64{4, 9} {
		p.writeFile("include/cost.md", fmt.Sprintln("#define COST", cost))
		p.quick("gate").wantExit(exitGateFailed).wantValues("C", "cost/op", 1, cost)
	}
	p.git("checkout", ".")
	p.writeFile("steps.cfg", "4\n")
	p.quick("gate").wantExit(exitGateFailed).wantValues("C", "cost/op", 1, 4)
}

func TestIgnoredOutputOfAChangedGeneratorIsNoEvidence(t *testing.T) {
	t.Parallel()
	p := newRepo(t, strings.Replace(spinner, "const Cost = 1", "//go:generate go run ./gen", 1)+workBenchmark+`
-- .gitignore --
cost.go
-- cost.go --
package m

const Cost = 1
-- gen/main.go --
package main

func main() { fill("templates/cost.tmpl") }
-- templates/cost.tmpl --
1
-- README.md --
`)
	p.writeFile("README.md", "Words.\n")
	p.writeFile("m.go", p.read("m.go")+"\nfunc Harmless() {}\n")
	p.quick("gate").wantExit(exitDone)
	p.writeFile("templates/cost.tmpl", "4\n")
	p.replace("cost.go", "1", "4")
	p.quick("gate").wantExit(exitError).wantText("git-ignored cost.go", "commit the generated files").wantVerdict("Work", "ns/op", compare.Unclear)
}

func TestAChangeThatTheLinkerDropsIsNotSampled(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only ELF binaries are compared")
	}
	p := newRepo(t, `
-- lib/lib.go --
package lib

var Limit = 1

func Used() float64 { return 1 }

func Unused() float64 { return 2 }
-- m_test.go --
package m

import (
	"testing"

	"example.com/m/lib"
)

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
	}
	b.ReportMetric(500, "ns/op")
	b.ReportMetric(lib.Used()*float64(lib.Limit), "cost/op")
}
`)
	p.replace("lib/lib.go", "return 2", "return 3")
	p.replace("lib/lib.go", "var Limit", "// This moves every line.\nvar Limit")
	p.quick("gate").wantExit(exitDone).wantUnsampled("Work")
	// Only the binary's data differs now.
	p.replace("lib/lib.go", "Limit = 1", "Limit = 4")
	p.quick("gate").wantExit(exitGateFailed).wantValues("Work", "cost/op", 1, 4)
}
