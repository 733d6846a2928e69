package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func wantText(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, clip(got, 3000))
		}
	}
}

func TestUnknownFormatNamesTheKnown(t *testing.T) {
	err := Write(io.Discard, "yaml", judge(gateRun()), Options{})
	wantText(t, fmt.Sprint(err), `"yaml"`, "text, json, markdown, html, csv, benchstat, junit")
}

func TestJSON(t *testing.T) {
	wantText(t, written(t, "json", judge(newRun(record.Gate)), Options{}), `"rows": []`, `"outcome": "error"`, `"schema": 1`)
	bisect := historyRun(record.Bisect)
	wantText(t, written(t, "json", judge(bisect), Options{}), `"culprit": "`+bisect.Culprit+`"`)

	res := judge(gateRun())
	res.Rows()[0].Ratio, res.Rows()[0].HeadValue, res.Rows()[0].Detectable = math.Inf(1), new(math.NaN()), math.NaN()
	var got struct{ Rows []map[string]any }
	if err := json.Unmarshal([]byte(written(t, "json", res, Options{})), &got); err != nil {
		t.Fatal(err)
	}
	if row := got.Rows[0]; len(got.Rows) != len(res.Rows()) || row["ratio"] != nil || row["head_value"] != nil || row["base_value"] == nil {
		t.Errorf("%d rows, starting with %v", len(got.Rows), row)
	}
}

func TestMarkdownKeepsTheWorstNewsWithinTheLimit(t *testing.T) {
	swamped := largeRun()
	for _, g := range swamped.Groups[:1999] {
		g.Name += strings.Repeat("€<", 400)
		g.Notes = []string{strings.Repeat("&", 500)}
		profile(g)
	}
	for _, g := range swamped.Groups[:300] {
		stop(g.Entries[1], record.Skipped, strings.Repeat("output\n", 500))
	}
	swamped.Notices = slices.Repeat([]string{strings.Repeat("@", 100000)}, 3)
	for _, run := range []*record.Run{largeRun(), swamped} {
		res := judge(run)
		for _, got := range []string{written(t, "markdown", res, Options{}), readFile(t, saved(t, res), "report.md")} {
			if len(got) >= 65536 {
				t.Errorf("%d bytes", len(got))
			}
			wantText(t, got[:400], "Regression", "`TheLastOne` is worse: time +50%")
			wantText(t, got, "| --- |\n| `TheLastOne` |", "Left out for length", "benchrun gate -bench")
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	res := judge(hostileRun())
	for _, format := range Formats() {
		got := written(t, format, res, Options{Width: 80})
		// JSON keeps names exact, and escapes only what JSON must.
		harmful := func(r rune) bool {
			return r != '\n' && r != '\t' && unicode.IsControl(r) || r == '\u202e' && format != "json"
		}
		if !utf8.ValidString(got) || strings.ContainsFunc(got, harmful) {
			t.Errorf("%s has a control character or is not UTF-8", format)
		}
		wantText(t, got, "onerror=alert(1)")
	}
	if regexp.MustCompile(`(?m)^\s*::`).MatchString(written(t, "text", res, Options{})) {
		t.Error("a line of text is a workflow command")
	}

	records, err := csv.NewReader(strings.NewReader(written(t, "csv", res, Options{}))).ReadAll()
	if err != nil || len(records) != len(res.Rows())+1 {
		t.Fatal(len(records), err)
	}
	if name := records[1][1]; name != "'"+plain(hostile)+"/n=1" {
		t.Errorf("CSV name %q", name)
	}

	markdown := written(t, "markdown", res, Options{})
	wantText(t, markdown, "````\n::error::x\n```\n", "&lt;img src=x")
	bars := regexp.MustCompile(`[^\\]\|`)
	table := filter(strings.Split(markdown, "\n"), func(line string) bool { return strings.HasPrefix(line, "|") })
	for _, line := range table {
		if len(bars.FindAllString(line, -1)) != len(bars.FindAllString(table[0], -1)) {
			t.Errorf("a name changed the number of cells: %s", line)
		}
	}
}

func TestCSVText(t *testing.T) {
	for _, c := range [][2]string{{"=A1", "'=A1"}, {"+x", "'+x"}, {"-x", "'-x"}, {"@x", "'@x"}, {" =x", "' =x"}, {"\t=x", `\t=x`}, {"a;=x", "a;'=x"}, {"n=1", "n=1"}} {
		in, want := c[0], c[1]
		if got := csvText(in); got != want {
			t.Errorf("csvText(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestShellLineSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh on PATH")
	}
	words := []string{"plain", "", "two words", "it's", `"$(echo x)"`, "`echo x`", "a|b;c&d", "*", "~", "=x", "#", `\`, "é"}
	out, err := exec.Command("sh", "-c", `printf '%s\n' `+shellLine(words...)).Output()
	if diff := cmp.Diff(strings.Join(words, "\n")+"\n", string(out)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestDoubtIsNeverGoodNews(t *testing.T) {
	noisy, emptied, shrunk := newRun(record.Gate, "base", "head"), newRun(record.Compare, "base", "head"), newRun(record.Compare, "base", "head")
	add(noisy, "A", cost{side: "base", nanos: 100}, cost{side: "head", nanos: 100, jitter: 0.04})
	addPair(emptied, "A", 50, 0.3)
	addPair(shrunk, "A", 1000, 280).Scope = record.Incomparable
	ranking := newRun(record.Ranking, "head")
	add(ranking, "A", cost{side: "real", nanos: 50}, cost{side: "empty", nanos: 0.3})
	praise := regexp.MustCompile(`(?i)no regression|better|fastest|stayed (within|the same)|-72`)
	for want, run := range map[string]*record.Run{"unclear": noisy, "optimised away": emptied, "own figures": shrunk, "No clear winner": ranking} {
		for _, format := range []string{"text", "markdown"} {
			got := written(t, format, judge(run), Options{})
			if wantText(t, got, want); praise.MatchString(got) {
				t.Errorf("%q in:\n%s", praise.FindString(got), got)
			}
		}
	}
}

func TestSavedOutputShowsItsPValue(t *testing.T) {
	run := newRun(record.Diff, "base", "head")
	g := addPair(run, "A", 100, 200)
	g.Method = record.Saved
	for _, e := range g.Entries {
		for _, s := range e.Samples {
			e.Columns.Add(s.N, s.Values)
		}
		e.Samples = nil
	}
	wantText(t, written(t, "text", judge(run), Options{}), "p=0.000 n=12")
	wantText(t, written(t, "benchstat", judge(run), Options{}), "+100.00%  (p=0.000 n=12)")
}

func TestPackagesWithOneBaseNameStayApart(t *testing.T) {
	run := newRun(record.Compare, "base", "head")
	for _, pkg := range []string{"m/a/util", "m/b/util", "m/c"} {
		addPair(run, "Get", 1, 1).Package = pkg
	}
	wantText(t, written(t, "text", judge(run), Options{}), "3 same: a/util.Get, b/util.Get and c.Get")
}

func TestColourAddsNothingButColour(t *testing.T) {
	res := judge(gateRun())
	coloured := written(t, "text", res, Options{Color: true, Width: 100})
	wantText(t, coloured, "\x1b[31mworse\x1b[0m")
	if diff := cmp.Diff(written(t, "text", res, Options{Width: 100}), regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured, "")); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotations(t *testing.T) {
	got := Annotations(judge(gateRun()))
	first := got[0]
	if wantText(t, first.Message, "time +24%", "checksum (hash.go:41) +2.7 µs/op"); first.File != "hash.go" || first.Line != 41 {
		t.Errorf("%+v", first)
	}
	want := []string{
		"error Checksum: worse", "error Encode/size=64: worse", "error no evidence", "error no evidence", "error no evidence",
		"warning Verify: worse but accepted", "warning Gone: removed",
		"warning Network: newly skipped", "warning Shrunk: edited", "warning Emptied: suspect", "warning Noisy: unclear",
	}
	if diff := cmp.Diff(want, mapped(got, func(a Annotation) string { return a.Level + " " + a.Title })); diff != "" {
		t.Error(diff)
	}

	many := newRun(record.Gate, "base", "head")
	for i := range 30 {
		addPair(many, fmt.Sprint("B", i), 100, float64(120+i))
	}
	if got := Annotations(judge(many)); len(got) != mostAnnotations || got[0].Title != "B29: worse" {
		t.Errorf("%d annotations, starting with %+v", len(got), got[0])
	}
	if got := Annotations(judge(rankingRun())); got != nil {
		t.Errorf("a slower variant is no warning: %+v", got)
	}
}

func TestFunctionsThatChangedWithATypeAreOnlyCounted(t *testing.T) {
	run := newRun(record.Gate, "base", "head")
	addPair(run, "Steady", 100, 100)
	for i := range 40 {
		run.Changed = append(run.Changed, record.Change{Function: fmt.Sprint("m.F", i), File: "m.go", Line: i + 1, Side: "head", Touched: i == 30})
	}
	var text strings.Builder
	if err := Write(&text, "text", judge(run), Options{}); err != nil {
		t.Fatal(err)
	}
	wantText(t, text.String(), "40 of 40 changed functions: F30 (m.go:31) and 39 more that")
	if got := Annotations(judge(run)); len(got) != 1 || got[0].Line != 31 {
		t.Errorf("got %+v", got)
	}
}

func TestSaveWritesOnlyWhatItLinks(t *testing.T) {
	dir := saved(t, judge(hostileRun()))
	if err := Save(dir, judge(rankingRun())); err != nil {
		t.Fatal(err)
	}
	want := []string{"benchstat.txt", "report.html", "report.md"}
	for _, image := range regexp.MustCompile(`\]\((charts/.*\.svg)\)`).FindAllStringSubmatch(readFile(t, dir, "report.md"), -1) {
		want = append(want, image[1])
	}
	got := savedFiles(t, dir)
	if slices.Sort(want); len(want) != 5 || !slices.Equal(got, want) {
		t.Errorf("saved %q, want %q", got, want)
	}
	for _, name := range got {
		if strings.Contains(readFile(t, dir, name), dir) {
			t.Errorf("%s names the folder, which may be moved", name)
		}
	}
	if got := written(t, "markdown", judge(rankingRun()), Options{}); strings.Contains(got, "](") {
		t.Errorf("a comment cannot link to the run folder:\n%s", got)
	}
}

func savedFiles(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, filepath.ToSlash(path[len(dir)+1:]))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestAmounts(t *testing.T) {
	for _, c := range []struct {
		x    float64
		unit metric.Unit
		want phrase
	}{
		{0.3, metric.Time, "0.300 ns"}, {9.996, metric.Time, "10.0 ns"}, {999.7, metric.Time, "1.00 µs"}, {7.2e12, metric.Time, "7200 s"},
		{0.0004, metric.Bytes, "0 B"}, {1536, metric.Bytes, "1.5 KiB"}, {0.9, metric.Allocs, "0.9 allocs"}, {1.001, metric.Allocs, "1 alloc"},
		{123456, "items/s", "123456 items/s"}, {-2.5, "drift", "-2.5 drift"},
	} {
		if got := amount(c.x, c.unit); got != c.want {
			t.Errorf("amount(%v, %s) = %q, want %q", c.x, c.unit, got, c.want)
		}
	}
}

func TestTextFitsANarrowTerminal(t *testing.T) {
	run := newRun(record.Compare, "base", "head")
	addPair(run, "Short", 100, 150)
	addPair(run, strings.Repeat("世界", 17), 100, 100)
	got := written(t, "text", judge(run), Options{Width: 70})
	wantText(t, got, "method: shared-core", "世界\n    ")
	for line := range strings.SplitSeq(got, "\n") {
		if uniseg.StringWidth(line) > 70 {
			t.Errorf("too wide: %s", line)
		}
	}
}
