package compiled

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/system/outline"
)

const program = `package m

var table = []int{1, 2, 3}

func small(x int) int { return x + 1 }

func Caller(x int) int { return small(x) }

func Reader(i int) int { return table[i] }

func Scale(x float64) float64 { return x * 1.5 }

func Text() string { return "one" }

func Alone() func() int { return func() int { return 7 } }
`

// listingOf compiles a package that imports nothing, which needs no standard library for the target.
func listingOf(t testing.TB, target, source string) []byte {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "m.go"), []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	system, arch, _ := strings.Cut(target, "/")
	cmd := exec.Command("go", slices.Concat([]string{"tool", "compile", "-p=m"}, strings.Fields(Flags), []string{"m.go"})...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS="+system, "GOARCH="+arch)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return append([]byte("# m\n"), out...)
}

func programOf(listing []byte, source string) (*Program, error) {
	packages, err := Parse(bytes.NewReader(listing), func(string) bool { return true }, filepath.Base)
	p := &Program{Sources: map[string]*outline.File{"m.go": outline.Parse([]byte(source))}}
	if packages["m"] != nil {
		p.Packages = append(p.Packages, packages["m"])
	}
	return p, err
}

func TestChangesAreFoundForEverySystem(t *testing.T) {
	for _, target := range []string{"linux/amd64", "windows/386", "darwin/arm64", "linux/arm", "linux/ppc64le", "linux/riscv64", "linux/s390x", "js/wasm"} {
		compile := func(source string) *Program {
			p, err := programOf(listingOf(t, target, source), source)
			if err != nil {
				t.Fatal(err)
			}
			return p
		}
		base := compile(program)
		for _, c := range []struct {
			edits []string
			want  string
		}{
			{[]string{"\nfunc", "\n// A comment.\n\nfunc", "var table", "var first = []int{4}\n\nvar table"}, ""},
			{[]string{"x + 1", "x + 2", "1.5", "2.5"}, "small Caller Scale"},
			{[]string{"2, 3", "2, 4", `"one"`, `"two"`, "7", "8"}, "Reader Text Alone"},
		} {
			var got []string
			for _, f := range Compare(base, compile(strings.NewReplacer(c.edits...).Replace(program))).Functions {
				if got = append(got, f.Name); f.Places == nil {
					t.Errorf("%s: %s cannot be counted", target, f.Name)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("%s: %q changes %q, want %q", target, c.edits, got, c.want)
			}
		}
	}
}

func FuzzAListingEqualsItself(f *testing.F) {
	f.Add(listingOf(f, "linux/amd64", program))
	f.Add([]byte("# m\ntype:m.T SRODATA size=1\n\trel 0+4 t=R_METHODOFF m.T.M+0\nm.go:1:1:     from x (y) at m.go:2\n"))
	f.Fuzz(func(t *testing.T, listing []byte) {
		base, err := programOf(listing, program)
		head, _ := programOf(listing, program)
		if err == nil && Compare(base, head).Functions != nil {
			t.Error("it differs from itself")
		}
	})
}
