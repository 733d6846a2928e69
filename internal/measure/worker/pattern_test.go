package worker

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

var (
	tops = []string{"BenchmarkA", "BenchmarkAB", "Benchmark_c"}
	subs = []string{"x", "x/y", "xy", "a=(b", "[c]", "d|e", "f+", "g h", "x", `i\`}
)

// selectedBy returns the leaves that package testing itself runs for the flags.
func selectedBy(t *testing.T, flags ...string) (names []string) {
	t.Helper()
	for _, setting := range slices.Concat([]string{"-test.benchtime=1x", "-test.skip=", "-test.count=1"}, flags) {
		name, value, _ := strings.Cut(setting[1:], "=")
		defer flag.Set(name, flag.Lookup(name).Value.String()) //nolint:errcheck // the value was the flag's own
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout; null.Close() }(os.Stdout)
	os.Stdout = null
	var benchmarks []testing.InternalBenchmark
	for _, top := range tops {
		benchmarks = append(benchmarks, testing.InternalBenchmark{Name: top, F: func(b *testing.B) {
			for _, sub := range subs {
				b.Run(sub, func(b *testing.B) { names = append(names, b.Name()); b.SkipNow() })
			}
		}})
	}
	testing.RunBenchmarks(regexp.MatchString, benchmarks)
	return names
}

func FuzzPatternSelectsAsGoTestDoes(f *testing.F) {
	for _, seed := range []string{".", "A$", "A/x", "/x/y", "B|c/^x$", `(A|c)$/\[`, "/[/|]", `/d\|e|c`, "/g h", "A/(x/y)", "[]/]", `/\\`, "(?i)a$/X", "a(", "A|", "k c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pattern, err := ParsePattern(text)
		if err != nil || text == "" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return
		}
		var got []string
		for _, top := range tops {
			if narrowed := pattern.Within(top); narrowed != "" {
				got = append(got, selectedBy(t, "-test.bench="+narrowed)...)
			}
		}
		if want := selectedBy(t, "-test.bench="+text); !slices.Equal(got, want) {
			t.Errorf("%q selects %q, and in go test %q", text, got, want)
		}
	})
}

func TestASelectionRunsOneLeaf(t *testing.T) {
	var leaves []*Leaf
	for _, name := range selectedBy(t, "-test.bench=^BenchmarkA$") {
		leaves = append(leaves, &Leaf{Name: name})
	}
	if len(leaves) != len(subs) {
		t.Fatalf("found %d leaves, want %d", len(leaves), len(subs))
	}
	markShadowed(leaves)
	for _, l := range leaves {
		// A leaf whose name is the front of the wanted one runs too, and reports nothing.
		got := slices.DeleteFunc(selectedBy(t, l.selection()...), func(name string) bool { return strings.HasPrefix(l.Name, name+"/") })
		if !slices.Equal(got, []string{l.Name}) {
			t.Errorf("%q runs %q", l.selection(), got)
		}
	}
}
