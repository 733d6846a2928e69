package benchcode

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const product = `
-- go.mod --
module example.com/p
go 1.24
-- p.go --
package p
type Tree struct{}
func Work(...any) {}
-- data.txt --
data
-- odd-path/odd.go --
package strange
const N = 1
-- go-lib/v2/lib.go --
package lib
const M = 2
`

const headTests = `
-- a_test.go --
//go:build !never

package p

import (
	"embed"
	"fmt"
	. "math"
	"runtime"
	"testing"

	"example.com/p/go-lib/v2"
	"example.com/p/newpkg"
	"example.com/p/odd-path"
)

//go:embed new.txt

var files embed.FS

//go:embed data.txt
var data string

var (
	table = []int{New(), newpkg.X}; size = lib.M + strange.N
)

func (t *Tree) fresh() int { return New() }

func TestNew(t *testing.T) { fmt.Println(table, files, Pi, new(Tree).fresh()) }

func BenchmarkA(b *testing.B) {
	Work(data, size, Tree{})
	_, _, line, _ := runtime.Caller(0)
	b.ReportMetric(float64(line), "line")
}

func BenchmarkNew(b *testing.B) { New() }
-- export_test.go --
package p
var Size, Other = size, 0
var Newer = New
-- x_test.go --
package p_test
import "testing"; import . "example.com/p"; import . "strings"; import "os"
func TestX(*testing.T) { Newer(); ToUpper(os.Args[0]) }
func BenchmarkX(*testing.B) { Work(Size) }
`

func TestPortedBenchmarksBuildWhereTheirTestsCannot(t *testing.T) {
	head := load(t, unpack(t, product+headTests))
	base := unpack(t, product+"-- old_test.go --\npackage p\nfunc BenchmarkA() { gone() }")
	if err := Port(head, []string{"BenchmarkA", "BenchmarkX"}, base, Moves{}); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "test", "-vet=off", "-bench=.", "-benchtime=1x")
	cmd.Dir, cmd.Env = base, append(os.Environ(), "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "34.00 line") || !strings.Contains(string(out), "BenchmarkX") {
		t.Fatalf("%v\n%s", err, out)
	}
	ported := load(t, base)
	if !strings.HasPrefix(string(ported.files[0].src), "//go:build !never\n") {
		t.Error("the build constraint is gone")
	}
	for _, name := range namesIn(ported) {
		if ported.Digest(name) != head.Digest(name) {
			t.Errorf("porting changed %s", name)
		}
	}
	if err := Port(head, []string{"BenchmarkMissing"}, base, Moves{}); err == nil {
		t.Error("ported a benchmark that does not exist")
	}
}

func FuzzPortKeepsSyntaxAndLines(f *testing.F) {
	f.Add("package p; import (\"a\"; . \"b\"); var (x = a.X(); y = x); const (c = iota; d); func BenchmarkA() { _ = y }")
	f.Add("package p\nimport \"embed\"\n//go:embed x\nvar x embed.FS\ntype T[K any] int\nfunc (T[K]) M() {}\nfunc BenchmarkA(T[int])")
	f.Add("package p\nvar s = `\nfunc BenchmarkQuoted()`\nvar f func(BenchmarkType)\nfunc (T) BenchmarkMethod() {}\nfunc /**/ Benchmark() {}")
	f.Fuzz(func(t *testing.T, src string) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "a_test.go"), []byte(src), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := Load(dir, []string{"a_test.go"})
		if err != nil {
			return
		}
		if names, err := Names(dir, []string{"a_test.go"}); err != nil || !slices.Equal(names, namesIn(p)) {
			t.Errorf("the tokens give %q, %v, and the syntax %q", names, err, namesIn(p))
		}
		if err := Port(p, namesIn(p), dir, Moves{}); err != nil {
			t.Fatal(err)
		}
		for _, ported := range load(t, dir).files {
			if strings.Count(string(ported.src), "\n") != strings.Count(src, "\n") {
				t.Errorf("lines moved:\n%s", ported.src)
			}
		}
	})
}

// contents maps each path under dir to its text, link target or "dir".
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			found[name] = "dir"
			return err
		}
		if entry.Type() == fs.ModeSymlink {
			found[name], err = os.Readlink(filepath.Join(dir, name))
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestPortTestdata(t *testing.T) {
	outside := unpack(t, "-- x --\nthe user's\n")
	sides := [2]string{
		"-- p.go --\nold\n-- a/testdata/in --\nbig\n-- a/testdata/gone --\n-- a/testdata/swap/x --\n",
		"-- p.go --\nnew\n-- a/testdata/in --\nsmall\n-- a/testdata/new/x --\n",
	}
	changed := []string{"a/testdata/gone", "a/testdata/in", "a/testdata/new/x", "a/testdata/swap", "a/testdata/swap/x", "p.go"}
	for owner := range sides {
		dirs := [2]string{unpack(t, sides[0]), unpack(t, sides[1])}
		if err := os.Symlink(outside, filepath.Join(dirs[1], "a/testdata/swap")); err != nil {
			t.Skip(err)
		}
		from, to := dirs[owner], dirs[1-owner]
		want := contents(t, from)
		want["p.go"] = contents(t, to)["p.go"]
		if err := PortTestdata(from, to, changed); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, contents(t, to)); diff != "" {
			t.Error(diff)
		}
		if got := contents(t, outside)["x"]; got != "the user's\n" {
			t.Errorf("the file behind the link is now %q", got)
		}
	}
}
