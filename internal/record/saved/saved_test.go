package saved

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

const header = "goos: linux\ngoarch: amd64\npkg: example.com/m\ncpu: Chip A\n"

// results is n lines for one benchmark, each a little slower than the last.
func results(name string, nanos float64, n int, more string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "Benchmark%s   \t    1000\t%10.1f ns/op%s\n", name, nanos*(1+float64(i)/1000), more)
	}
	return b.String()
}

func write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func judge(t testing.TB, before, after string) *compare.Result {
	t.Helper()
	run, err := Load(write(t, "old.txt", before), write(t, "new.txt", after))
	if err != nil {
		t.Fatal(err)
	}
	return compare.Judge(run)
}

func asJSON(t testing.TB, res *compare.Result) string {
	t.Helper()
	data, err := json.MarshalIndent([]any{res.Outcome, res.Run.Notices, res.Rows()}, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryFormGivesTheCleanResult(t *testing.T) {
	const memory = "\t      16 B/op\t       1 allocs/op"
	before := header + results("Größe/n=1-8", 100, 10, memory) + "PASS\n"
	clean := header + results("Größe/n=1-8", 150, 10, memory) + "PASS\n"
	const name = "BenchmarkGröße/n=1-8   \t"
	replace := func(old, with string) string { return strings.ReplaceAll(clean, old, with) }
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(replace("\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var events strings.Builder
	for piece := range strings.SplitAfterSeq(clean, "\t") {
		for _, e := range []event{{"output", "example.com/m", piece}, {"output", "example.com/other", "noise "}} {
			if err := json.NewEncoder(&events).Encode(e); err != nil {
				t.Fatal(err)
			}
		}
	}
	want := asJSON(t, judge(t, before, clean))
	if !strings.Contains(want, `"worse"`) {
		t.Fatalf("the clean pair is not worse:\n%s", want)
	}
	for form, text := range map[string]string{
		"CRLF":                      replace("\n", "\r\n"),
		"CR":                        replace("\n", "\r"),
		"byte order mark":           "\uFEFF" + strings.TrimPrefix(clean, header),
		"UTF-16 LE":                 utf16(unicode.LittleEndian),
		"UTF-16 BE":                 utf16(unicode.BigEndian),
		"interleaved JSON":          events.String(),
		"no header":                 strings.TrimPrefix(clean, header),
		"no last newline":           strings.TrimSuffix(clean, "\nPASS\n"),
		"pasted with spaces":        replace("\t", "    "),
		"indented":                  replace(name, "    "+name),
		"split by a log line":       replace(name, name+"2026/01/02 connected\n"),
		"split by a blank line":     replace(name, name+"\n"),
		"split by a number":         replace(name, name+"42\n"),
		"split with no newline":     replace(name, name+"step 3"),
		"split by a header's key":   replace(name, name+"\ncpu: 93%\npkg: cache\n"),
		"split by a benchmark name": replace(name, name+"\nBenchmarkOther is next\n"),
		"split by a long line":      replace(name, name+strings.Repeat("x", 100_000)+"\n"),
		"split and pasted":          strings.ReplaceAll(replace(name, name+"hello\n"), "\t", "    "),
		"stamped by a CI log":       replace(name, "2026-01-02T03:04:05Z "+name),
		"commented out":             clean + "# " + name + "1\t5 ns/op\n",
		"verbose":                   replace(name, "BenchmarkGröße/n=1\n    a_test.go:9: note\n        BenchmarkFake 1 2 ns/op\n"+name),
		"verbose with no newline":   replace(name, "BenchmarkGröße/n=1\nhello"+name),
	} {
		if diff := cmp.Diff(want, asJSON(t, judge(t, before, text))); diff != "" {
			t.Errorf("%s (-clean +got):\n%s", form, diff)
		}
	}
}

func TestVerdicts(t *testing.T) {
	fast, slow := results("A-8", 100, 10, ""), results("A-8", 200, 10, "")
	other := results("B-8", 100, 10, "")
	lines := func(line string) string { return strings.Repeat(line+"\n", 10) }
	for _, c := range []struct {
		name, before, after string
		outcome             compare.Outcome
		rows, says          string
	}{
		{"slower", fast, slow, compare.Regression, "A ns/op worse", "unpaired"},
		{"equal", fast, fast, compare.Pass, "A ns/op same", ""},
		{"one sample", results("A-8", 100, 1, "\t0 allocs/op"), results("A-8", 900, 1, "\t5 allocs/op"), compare.Pass, "A ns/op unclear, A allocs/op unclear", "repeat both runs with -count=7"},
		{"other CPU", fast, "cpu: Chip B\n" + slow, compare.Pass, "A ns/op unclear", "Chip A linux/amd64 and Chip B linux/amd64"},
		{"other CPU, equal times", fast, "cpu: Chip B\n" + fast, compare.Pass, "A ns/op unclear", "Chip B"},
		{"two CPUs in one file", fast, slow + "cpu: Chip B\n" + slow, compare.Pass, "A ns/op unclear", "Chip B"},
		{"other GOMAXPROCS", fast, results("A-4", 200, 10, ""), compare.Pass, "A ns/op unclear", "GOMAXPROCS 8 and 4"},
		{"0 iterations", fast + other, lines("BenchmarkA-8 \t 0\t NaN ns/op") + other, compare.Pass, "A ns/op skipped, B ns/op same", "0 iterations, NaN or Inf are left out of A-8"},
		{"one NaN", fast, fast + "BenchmarkA-8 \t 10\t NaN ns/op\n", compare.Pass, "A ns/op same", "1 of the lines at head"},
		{"added and removed", fast + other, fast + results("C-8", 1, 10, ""), compare.Pass, "A ns/op same, B ns/op removed, C ns/op added", ""},
		{"nothing in common", fast, other, compare.Error, "A ns/op removed, B ns/op added", "no benchmark in common"},
		{"failed", fast + other, "BenchmarkA-8 \t--- FAIL: BenchmarkA-8\n" + other, compare.Error, "A ns/op failed, B ns/op same", ""},
		{"skipped", fast + other, "--- SKIP: BenchmarkA\n" + other, compare.Pass, "A ns/op skipped, B ns/op same", "newly skipped"},
		{"crashed", fast + other, fast + "panic: boom\nFAIL\texample.com/m\t0.1s\n", compare.Error, "A ns/op same, B ns/op removed", "go test failed for example.com/m"},
		{"cut short", fast, fast + "BenchmarkA-8 \t 1000\t 1 ns/", compare.Pass, "A ns/op same", "line 15 reads"},
		{"grouped digits", fast, fast + "BenchmarkA-8 \t 1000\t 1 234 ns/op\nBenchmarkA-8 \t 1,000\t 5 ns/op\n", compare.Pass, "A ns/op same", "2 of the results could not be read"},
		{"two packages", fast + "pkg: n\n" + fast, fast + "pkg: n\n" + slow, compare.Regression, "A ns/op same, A ns/op worse", ""},
		{"-cpu list", results("A", 100, 10, "") + fast, results("A", 100, 10, "") + slow, compare.Regression, "A/cpu=1 ns/op same, A/cpu=8 ns/op worse", ""},
		{"sizes at one CPU", results("A/n-8", 100, 10, "") + results("A/n-16", 100, 10, ""), results("A/n-8", 100, 10, ""), compare.Pass, "A/n-8 ns/op same, A/n-16 ns/op removed", ""},
		{"throughput", results("A", 100, 10, "\t10 MB/s"), results("A", 50, 10, "\t20 MB/s"), compare.Pass, "A ns/op better, A MB/s better", ""},
		{"declared direction", "Unit hits better=higher\n" + lines("BenchmarkA 1 5 hits"), lines("BenchmarkA 1 4 hits"), compare.Regression, "A hits worse", ""},
		{"declared exact", "Unit size/op assume=exact\nBenchmarkA 1 50 size/op\n", "BenchmarkA 1 60 size/op\n", compare.Regression, "A size/op worse", ""},
		{"allocation from zero", results("A", 9, 3, "\t0 B/op\t0 allocs/op"), results("A", 9, 3, "\t8 B/op\t1 allocs/op"), compare.Regression, "A ns/op unclear, A B/op worse, A allocs/op worse", ""},
		{"amortised set-up", lines("BenchmarkA 1000 80 B/op 0 allocs/op"), lines("BenchmarkA 500 160 B/op 0 allocs/op"), compare.Pass, "A B/op unclear, A allocs/op same", "one-off allocation"},
	} {
		t.Run(c.name, func(t *testing.T) {
			res := judge(t, header+c.before, header+c.after)
			var rows []string
			said := slices.Concat(res.Run.Notices, res.Reasons())
			for _, r := range res.Rows() {
				rows = append(rows, fmt.Sprint(r.Benchmark, " ", r.Unit, " ", r.Verdict))
				said = append(append(said, r.Step), r.Notes...)
			}
			if got := strings.Join(rows, ", "); got != c.rows || res.Outcome != c.outcome {
				t.Errorf("got %s: %s\nwant %s: %s", res.Outcome, got, c.outcome, c.rows)
			}
			if got := strings.Join(said, "\n"); !strings.Contains(got, c.says) {
				t.Errorf("%q is not in:\n%s", c.says, got)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	good := write(t, "good.txt", results("A", 1, 1, ""))
	huge := write(t, "huge.txt", "")
	if err := os.Truncate(huge, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	manyUnits := "BenchmarkA 1"
	for i := range maxUnits + 1 {
		manyUnits += fmt.Sprintf(" 1 u%d", i)
	}
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "missing.txt"): "name a file",
		t.TempDir():                     "is a folder",
		write(t, "tests.txt", "PASS\n"): "has no benchmark results",
		write(t, "comma.txt", "BenchmarkA\t10\t1,5 ns/op\n"): `line 1 reads "BenchmarkA 10 1,5 ns/op"`,
		write(t, "units.txt", manyUnits):                     "more than 256 units",
		huge:                                                 "over the limit of 1 GiB",
	} {
		if _, err := Load(good, path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q and the path", err, want)
		}
	}
}

func TestSamplesKeepTheirOrder(t *testing.T) {
	text := "BenchmarkA 7 30 ns/op 1 B/op\nBenchmarkA 8 10 ns/op 2 B/op\n"
	var got []string
	for s := range judge(t, text, text).Run.Groups[0].Entries[0].AllSamples() {
		got = append(got, fmt.Sprint(s.Method == record.Saved, s.N, s.Values))
	}
	if diff := cmp.Diff([]string{"true 7 [{ns/op 30} {B/op 1}]", "true 8 [{ns/op 10} {B/op 2}]"}, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzLoad checks that any text is refused or gives valid JSON, and never differs from itself.
func FuzzLoad(f *testing.F) {
	f.Add(header + results("A-8", 100, 6, "\t0 B/op") + "Unit B/op assume=exact\n")
	f.Add("BenchmarkA/n-2 \tlog\n 5\t-1e9 ns/op\nBenchmarkB\nxBenchmarkB-2\t0\tNaN ns/op\n--- FAIL: BenchmarkA\nFAIL\tm\t1s\n")
	f.Add(`{"Action":"output","Package":"m","Output":"BenchmarkA\t1\t2 ns/op\n"}`)
	fixed := filepath.Join(f.TempDir(), "fixed.txt")
	path := filepath.Join(f.TempDir(), "fuzzed.txt")
	if err := os.WriteFile(fixed, []byte(header+results("A-8", 100, 6, "\t0 B/op")), 0o666); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		for _, base := range []string{fixed, path} {
			run, err := Load(base, path)
			if err != nil {
				return
			}
			res := compare.Judge(run)
			if out := asJSON(t, res); base == path && slices.ContainsFunc(res.Rows(), func(r *compare.Row) bool { return r.Verdict.Changed() }) {
				t.Errorf("a file differs from itself:\n%s", out)
			}
		}
	})
}
