package callgraph

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func accessOf(t testing.TB, test, dependency, assembly string) Access {
	write := func(name, text string) []string {
		file := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return []string{file}
	}
	return new(Loader).Load(map[string]Package{
		"m":          {Name: "m", Go: write("m_test.go", "package m;"+test)},
		"x/go-dep/2": {Name: "dep", Go: write("dep.go", "package dep;"+dependency), Assembly: write("dep.s", assembly), Published: true},
	}, "m", Package{}).Access("BenchmarkX")
}

func TestAccess(t *testing.T) {
	const os, dep, calls = `import "os";`, `import "x/go-dep/2";`, `func BenchmarkX() { dep.F() }`
	for _, c := range []struct {
		name, test, dependency, assembly string
		want                             Access
	}{
		{"harmless names", os + `func BenchmarkX() { os.Getenv(""); _ = os.Stdout }; func TestY() { os.Open("") }`, "", "", None},
		{"writes", os + `func BenchmarkX() { os.OpenFile("", os.O_APPEND|os.O_WRONLY, 0) }`, "", "", None},
		{"opens", os + `func BenchmarkX() { f() }; func f() { os.Open("") }`, "", "", Any},
		{"a name that the table does not know", os + `func BenchmarkX() { os.OpenInAFutureGo() }`, "", "", Any},
		{"an alias", `import run "os/exec"; func BenchmarkX() { run.Command("") }`, "", "", Any},
		{"a dot import", `import . "io/ioutil"; func BenchmarkX() { ReadFile("") }`, "", "", Any},
		{"a function value", os + `var open = os.Open; func BenchmarkX() { open("") }`, "", "", Any},
		{"a function value that it never names", os + `var open = T{make([]int, 1), os.Open}; func BenchmarkX() {}`, "", "", None},
		{"an initialiser", os + `var _, _ = os.Open(""); func BenchmarkX() {}`, "", "", Any},
		{"TestMain", os + `func TestMain() { os.Chdir("") }; func BenchmarkX() {}`, "", "", Any},
		{"a method behind an interface", dep + calls, os + `func F() any { return t[int]{} }; type t[T any] struct{}; func (*t[T]) m() { os.Stat("") }`, "", Any},
		{"a constant's repeated type", dep + `func BenchmarkX() { _ = dep.B }`, os + `const (A T = iota; B); type T int; func (T) String() { os.Stat("") }`, "", Any},
		{"a dependency's initialiser", dep + calls, os + `func F() {}; func init() { os.Open("") }`, "", AtStart},
		{"one imported for its effect", `import _ "x/go-dep/2"; func BenchmarkX() {}`, os + `func init() { os.Open("") }`, "", Any},
		{"a linked name", dep + calls, "import _ \"unsafe\"\n//go:linkname F syscall.openat\nfunc F()", "", Any},
		{"assembly that computes", dep + calls, `func F()`, "ADDQ AX, BX", None},
		{"assembly that calls the kernel", dep + calls, `func F()`, "SYSCALL", Any},
		{"syntax that is not known", `func BenchmarkX() { ? }`, "", "", Any},
	} {
		if got := accessOf(t, c.test, c.dependency, c.assembly); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func FuzzAnySourceHasAnAccess(f *testing.F) {
	f.Add(`import . "os"; const (A; B); var a, b = f(); func () m(); func (*[]x) n() {}; func BenchmarkX() { A }`)
	f.Fuzz(func(t *testing.T, source string) {
		if got := accessOf(t, source, source, source); got < None || got > Any {
			t.Errorf("got %d", got)
		}
	})
}

// readOnlyTheSystem are the standard packages that open files, but none that a caller names.
var readOnlyTheSystem = regexp.MustCompile(`^(cmd|vendor|internal|testing|runtime|crypto/(x509|internal|tls/internal)|mime|net$|os/user|net/http/pprof|time|go/internal|log/syslog|net/internal)`)

func TestEveryStandardPackageThatOpensFilesIsInTheTable(t *testing.T) {
	opens := regexp.MustCompile(`(?m)^[^/\n]*\b(os\.(Open\w*|ReadFile|ReadDir|L?[sS]tat|DirFS|StartProcess)|exec\.Command\w*|filepath\.(Glob|Walk\w*))\(`)
	src := os.DirFS(filepath.Join(build.Default.GOROOT, "src"))
	found := 0
	err := fs.WalkDir(src, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (readOnlyTheSystem.MatchString(name) || entry.Name() == "testdata" || entry.Name()[0] == '_') {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		text, err := fs.ReadFile(src, name)
		if opens.Match(text) && !strings.Contains(string(text), "\npackage main") && !strings.Contains(string(text), "//go:build ignore") {
			pkg := filepath.ToSlash(filepath.Dir(name))
			if _, listed := doors[pkg]; !listed && !leadsOutside(pkg, "Open") {
				t.Errorf("%s opens files", name)
			}
			found++
		}
		return err
	})
	if err != nil || found < 10 {
		t.Errorf("found %d files: %v", found, err)
	}
}
