//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

// gorootFiles lists what it takes to build a test binary.
const gorootFiles = `{{$d := .Dir}}{{range .GoFiles}}{{$d}}/{{.}}
{{end}}{{range .SFiles}}{{$d}}/{{.}}
{{end}}{{range .HFiles}}{{$d}}/{{.}}
{{end}}`

func TestACheckoutOfGoItselfMeasuresEachSidesStandardLibrary(t *testing.T) {
	t.Parallel()
	p := newModule(t, `
-- src/go.mod --
module std

go 1.27
-- .gitignore --
/bin
/pkg
-- src/inner/inner.go --
package inner

var Kept [][]byte

func Keep() {
	Kept = Kept[:0]
	for range 1 {
		Kept = append(Kept, make([]byte, 64))
	}
}
-- src/outer/outer.go --
package outer

import "inner"

func Work() { inner.Keep() }
-- src/outer/outer_test.go --
package outer

import "testing"

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
		Work()
	}
}
`)
	goroot, errRoot := exec.Command("go", "env", "GOROOT").Output()
	files, errList := exec.Command("go", "list", "-deps", "-f", gorootFiles, "testing/internal/testdeps", "testing").Output()
	if errRoot != nil || errList != nil {
		t.Fatal(errRoot, errList)
	}
	installed := strings.TrimSpace(string(goroot))
	for file := range strings.Lines(string(files)) {
		if file = strings.TrimSpace(file); file != "" {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			p.writeFile(strings.TrimPrefix(file, installed), string(text))
		}
	}
	p.git("init", "-q", "-b", "main")
	p.commit("first")
	p.replace("src/inner/inner.go", "range 1", "range 4")
	gate := []string{"-C", "src", "-no-profile=false", onTheClock, "outer"}
	p.quick("gate", gate...).wantExit(exitError).wantText("make.bash")

	for _, name := range []string{"bin", "pkg"} {
		if err := os.Symlink(filepath.Join(installed, name), p.path(name)); err != nil {
			t.Fatal(err)
		}
	}
	row := p.quick("gate", gate...).wantExit(exitGateFailed).wantVerdict("Work", "allocs/op", compare.Worse)
	if len(row.Causes) == 0 || row.Causes[0].File != "src/outer/outer.go" {
		t.Errorf("the causes are %+v", row.Causes)
	}
}
