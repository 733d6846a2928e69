package benchcode

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// unpack writes a txtar archive to a new folder.
func unpack(t testing.TB, archive string) string {
	t.Helper()
	dir := t.TempDir()
	for _, f := range txtar.Parse([]byte(archive)).Files {
		file := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, f.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t testing.TB, dir string) *Package {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		if isTestFile(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	p, err := Load(dir, names)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const original = `
-- a_test.go --
package p

import (
	_ "embed"
	"math/rand"
	"testing"
)

const (
	size = 1000
	unrelated = 1
)

const (
	small = iota
	large
)

//go:embed big.txt
var text string

var tests = []int{1, 2}

var weights = map[int]int{large: 3}

var Exported = 5

type input struct{ n int }

func (in input) Len() int { return in.n * 2 }

func (t *Tree) fill() { t.Add(7) }

func (t *Tree) check() bool { return t != nil }

func helper() int { return size + rand.Intn(9) }

func BenchmarkA(b *testing.B) {
	tests := []any{input{helper()}, text, weights}
	new(Tree).fill()
	for b.Loop() { Work(tests) }
}

func TestA(t *testing.T) { _, _ = tests, unrelated; new(Tree).check() }

func Benchmarking() {}
// more
-- x_test.go --
package p_test

import (
	"testing"

	"example.com/p"
)

func BenchmarkX(b *testing.B) { p.Work(p.Exported) }
`

func namesIn(p *Package) []string { return slices.Sorted(maps.Keys(p.benchmarks)) }

func TestDigest(t *testing.T) {
	before := load(t, unpack(t, original))
	if got := namesIn(before); !slices.Equal(got, []string{"BenchmarkA", "BenchmarkX"}) {
		t.Errorf("the benchmarks are %v", got)
	}
	if got := before.Digest("BenchmarkMissing"); got != "" {
		t.Errorf("a missing benchmark has the digest %q", got)
	}
	const more, use = "// more", "\nfunc TestNew(*testing.T) { _ = v }"
	for _, tc := range []struct {
		name   string
		edit   []string // old and new text, in pairs
		edited string   // the benchmarks whose digest changes
	}{
		{"comment", []string{"func helper", "// Helps.\nfunc /* really */ helper"}, ""},
		{"layout", []string{"{ Work(tests) }", "{\n\tWork(\ntests,\n)\n}"}, ""},
		{"line endings", []string{"\n\t", "\r\n\t", "big.txt\n", "big.txt\r\n"}, ""},
		{"ungrouped", []string{"\tsize = 1000\n", "", more, "const size = 1000"}, ""},
		{"moved", []string{"var Exported = 5", "", more, "-- b_test.go --\npackage p\nvar Exported = 5"}, ""},
		{"neighbouring constant", []string{"unrelated = 1", "unrelated = 2"}, ""},
		{"shadowed table", []string{"{1, 2}", "{1, 2, 3}"}, ""},
		{"new test", []string{more, "func TestNew(*testing.T) { New(helper()) }"}, ""},
		{"new table", []string{more, "var v = []int{New(helper())}" + use}, ""},
		{"interface assertion", []string{more, "var _ Sizer = (*Tree)(nil)"}, ""},
		{"uncalled method", []string{"t != nil", "t.New()"}, ""},

		{"constant", []string{"1000", "10"}, "A"},
		{"helper", []string{"size +", "size -"}, "A"},
		{"iota", []string{"\tlarge\n", "\tmedium\n\tlarge\n"}, "A"},
		{"import path", []string{`"math/rand"`, `"math/rand/v2"`}, "A"},
		{"embedded file", []string{"big.txt", "small.txt"}, "A"},
		{"directive", []string{"func helper", "//go:noinline\nfunc helper"}, "A"},
		{"method of a test type", []string{"in.n * 2", "in.n"}, "A"},
		{"method on a product type", []string{"Add(7)", "Add(1)"}, "A"},
		{"initialiser given its input", []string{more, "var v = Drain(weights)" + use}, "A"},
		{"export to the external package", []string{"Exported = 5", "Exported = 6"}, "X"},
		{"init", []string{more, "func init() { Limit = 1 }"}, "AX"},
		{"TestMain", []string{more, "func TestMain(m *testing.M) { m.Run() }"}, "AX"},
		{"initialiser for effect", []string{more, "var _ = Shrink()"}, "AX"},
		{"initialiser that assigns", []string{more, "var v = func() int { Limit = 1; return 0 }()" + use}, "AX"},
		{"initialiser that calls a setter", []string{more, "var v = SetLimit(1)" + use}, "AX"},
		{"blank import", []string{`_ "embed"`, `_ "embed"; _ "example.com/tune"`}, "AX"},
		{"go:debug", []string{"package p\n", "//go:debug asynctimerchan=1\npackage p\n"}, "AX"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			text := strings.NewReplacer(tc.edit...).Replace(original)
			if text == original {
				t.Fatal("the edit matches nothing")
			}
			after, edited := load(t, unpack(t, text)), ""
			for _, name := range namesIn(before) {
				if before.Digest(name) != after.Digest(name) {
					edited += strings.TrimPrefix(name, "Benchmark")
				}
			}
			if edited != tc.edited {
				t.Errorf("edited %q, want %q", edited, tc.edited)
			}
		})
	}
}

func TestLoadNamesASyntaxError(t *testing.T) {
	_, err := Load(unpack(t, "-- a_test.go --\npackage p\nfunc {"), []string{"a_test.go"})
	if err == nil || !strings.Contains(err.Error(), "a_test.go:2") {
		t.Errorf("got %v", err)
	}
}
