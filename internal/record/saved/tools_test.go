package saved

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

func goTool(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

const noisyBenchmarks = `package m

import ("fmt"; "testing")

func BenchmarkLine(b *testing.B) { fmt.Println("status: ready"); b.ReportMetric(10, "ns/op") }
func BenchmarkDots(b *testing.B) { fmt.Print("..."); b.ReportMetric(20, "ns/op") }
func BenchmarkSub(b *testing.B) {
	b.Run("size-1", func(b *testing.B) { b.Log("a\nBenchmarkFake 1 2 ns/op"); b.ReportMetric(30, "ns/op") })
}
`

func TestReadsWhatGoTestPrints(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(write(t, "m_test.go", noisyBenchmarks))
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/m\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	want := map[string][]float64{"example.com/m Line": {10, 10}, "example.com/m Dots": {20, 20}, "example.com/m Sub/size-1": {30, 30}}
	for _, flag := range []string{"-benchmem", "-v", "-json"} {
		out := goTool(t, dir, "test", "-vet=off", "-bench=.", "-benchtime=2x", "-count=2", "-cpu=3", flag)
		run := judge(t, out, out).Run
		got := map[string][]float64{}
		for _, g := range run.Groups {
			got[g.Package+" "+g.Name] = g.Values(g.Entries[1], metric.Time)
		}
		if diff := cmp.Diff(want, got); diff != "" || len(run.Notices) != 1 {
			t.Errorf("%s: %s %q\n%s", flag, diff, run.Notices, out)
		}
	}
}

func TestAgreesWithBenchstat(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	counts := []int{1, 2, 3, 4, 6, 10, 11, 24, 30, 60, 1500}
	var texts [2]strings.Builder
	for i := range 6 * len(counts) {
		// A small level makes ties.
		level := []float64{20, 1e6}[i%2]
		for side := range texts {
			for range counts[i/6] + side*(i%3) {
				nanos := level * (1 + 0.02*float64(side*(i%5)) + 0.05*random.NormFloat64())
				fmt.Fprintf(&texts[side], "BenchmarkB%d 100 %.0f ns/op %d B/op\n", i, nanos, 64+side*random.IntN(2))
			}
		}
	}
	paths := []string{write(t, "old.txt", texts[0].String()), write(t, "new.txt", texts[1].String())}
	run, err := Load(paths[0], paths[1])
	if err != nil {
		t.Fatal(err)
	}
	ours := map[string]*compare.Row{}
	for _, r := range compare.Judge(run).Rows() {
		ours[r.Benchmark+string(r.Unit)] = r
	}
	reader := csv.NewReader(strings.NewReader(goTool(t, ".", "tool", "benchstat", "-format=csv", paths[0], paths[1])))
	reader.FieldsPerRecord = -1
	table, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	unit, scale := metric.Unit(""), 0.0
	for _, fields := range table {
		switch metric.Unit(fields[1]) {
		case "sec/op":
			unit, scale = metric.Time, 1e9
		case metric.Bytes:
			unit, scale = metric.Bytes, 1
		}
		r := ours[fields[0]+string(unit)]
		if r == nil {
			continue
		}
		delete(ours, fields[0]+string(unit))
		for column, got := range map[int]float64{1: *r.BaseValue, 3: *r.HeadValue} {
			if want, err := strconv.ParseFloat(fields[column], 64); err != nil || math.Abs(got/(want*scale)-1) > 1e-9 {
				t.Errorf("%s %s: median %v, benchstat has %s", r.Benchmark, unit, got, fields[column])
			}
		}
		var p float64
		if _, err := fmt.Sscanf(fields[6], "p=%f", &p); err != nil || math.Abs(*r.P-min(p, 1)) > 0.00051 {
			t.Errorf("%s %s: p=%v, benchstat has %s", r.Benchmark, unit, *r.P, fields[6])
		}
	}
	if len(ours) > 0 {
		t.Errorf("benchstat lacks %d of the rows", len(ours))
	}
}
