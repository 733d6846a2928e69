package report

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func TestBenchstatAgreesWithTheRealOne(t *testing.T) {
	sides := []string{"base", "one", "two"}
	run := newRun(record.Compare, sides...)
	dir := t.TempDir()
	folder, err := record.Create(dir, run)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i, name := range []string{"RowTiny", "RowFew/n=10", "RowEqual", "RowSlow"} {
		g := &record.Group{ID: i, Package: "example.com/m", Name: name, Procs: 2, Method: record.Shared}
		g.Entries = mapped(sides, func(side string) *record.Entry { return &record.Entry{Side: side} })
		run.Groups = append(run.Groups, g)
		for round := range []int{6, 3, 9, 19}[i] {
			for k, e := range g.Entries {
				nanos := []float64{2.5, 800, 31000, 2e9}[i] * (1 + []float64{0.5, -0.3, 0, 0.04}[i]*float64(k)) * (1 + 0.1*random.Float64())
				err := folder.Add(g, e, record.Sample{Method: record.Shared, Round: round, N: 100, Values: []record.Value{
					{Unit: metric.Time, Amount: nanos}, {Unit: metric.Throughput, Amount: 1e6 / nanos},
					{Unit: metric.Bytes, Amount: float64(2048 + 512*k*i)}, {Unit: metric.Allocs, Amount: float64(1 + k + random.IntN(2))},
				}})
				if err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	if err := folder.Close(); err != nil {
		t.Fatal(err)
	}
	files := mapped(sides, func(side string) string { return side + "=" + filepath.Join(dir, record.SamplesPath(side)) })
	real, err := exec.Command("go", append([]string{"tool", "benchstat"}, files...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	// Only spacing and the two heading lines of each table may differ.
	figures := func(text string) []string {
		lines := filter(strings.Split(text, "\n"), func(line string) bool {
			return line != "" && line[0] != ' ' && !strings.HasPrefix(line, "cpu:") && !strings.HasPrefix(line, "pkg:")
		})
		return mapped(lines, func(line string) string { return strings.Join(strings.Fields(line), " ") })
	}
	got := written(t, "benchstat", compare.Judge(run), Options{})
	wantText(t, got, "sec/op", "B/s", "B/op", "allocs/op", "geomean", "~", "need >= 6 samples")
	if diff := cmp.Diff(figures(string(real)), figures(got)); diff != "" {
		t.Errorf("-benchstat +ours:\n%s", diff)
	}
}

func TestBenchstatComparesLikeWithLike(t *testing.T) {
	got := written(t, "benchstat", judge(gateRun()), Options{})
	sets := strings.Split(got, "pkg: ")[1:]
	if len(sets) != 3 || strings.Contains(sets[0], "Gone") || strings.Contains(sets[0], "Shrunk") || strings.Count(got, "Shrunk") != 6 {
		t.Errorf("want both sides, base alone and head alone, with the edited benchmark in the last two:\n%s", got)
	}
}
