package record_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/policy"
	"github.com/benchrun/benchrun/internal/report"
)

// formatOne holds a gate's run folder and policy file as format 1 wrote and read them.
// People keep such files, so these are never edited: a new format gets a folder of its own.
const formatOne = "testdata/format1"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lost lists what a decoded JSON value has and another lacks.
func lost(path string, saved, kept any) (paths []string) {
	switch saved := saved.(type) {
	case map[string]any:
		kept, _ := kept.(map[string]any)
		for key, value := range saved {
			paths = append(paths, lost(path+"."+key, value, kept[key])...)
		}
	case []any:
		if kept, _ := kept.([]any); len(kept) == len(saved) {
			for i, value := range saved {
				paths = append(paths, lost(fmt.Sprint(path, ".", i), value, kept[i])...)
			}
			return paths
		}
		return []string{path}
	default:
		if saved != kept {
			return []string{path}
		}
	}
	return paths
}

func decoded(data []byte) (value map[string]any) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(err)
	}
	return value
}

func TestFormatOneOpensWhole(t *testing.T) {
	run := must(record.Load(formatOne + "/run"))
	saved := decoded(must(os.ReadFile(formatOne + "/run/run.json")))
	delete(saved, "format")
	if paths := lost("run", saved, decoded(must(json.Marshal(run)))); paths != nil {
		t.Errorf("loading loses %q", paths)
	}
	samples := 0
	for _, g := range run.Groups {
		for _, e := range g.Entries {
			samples += len(e.Samples)
		}
	}
	written := 0
	for _, name := range must(filepath.Glob(formatOne + "/run/samples/*")) {
		written += bytes.Count(must(os.ReadFile(name)), []byte("\n# ")) - 1
	}
	if samples != written || samples == 0 {
		t.Errorf("read %d of %d samples", samples, written)
	}
	result := compare.Judge(run)
	verdicts := map[string]string{}
	for _, row := range result.Rows() {
		if row.Unit == metric.Time {
			verdicts[row.Benchmark] = string(row.Verdict) + row.Accepted
		}
	}
	want := map[string]string{"Slower": "worse", "Accepted": "worse" + "needed for safety", "Steady": "same", "Skipped": "skipped"}
	if diff := cmp.Diff(want, verdicts); diff != "" || result.Outcome != compare.Regression {
		t.Errorf("the outcome is %s\n%s", result.Outcome, diff)
	}

	rules := must(policy.Parse(policy.FileName, must(os.ReadFile(formatOne+"/policy.toml"))))
	if diff := cmp.Diff(string(must(json.Marshal(run.Policy))), string(must(json.Marshal(rules)))); diff != "" {
		t.Errorf("the policy file no longer reads as it did:\n%s", diff)
	}
}

// A damaged folder is refused or reported, and never crashes the report.
func FuzzLoad(f *testing.F) {
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(formatOne, "run", name))) }
	base, head := read("samples/base.txt"), read("samples/head.txt")
	f.Add(read("run.json"), head)
	f.Add(read("run.json"), []byte("# 1 turns 0 0 0\nBenchmarkX 0 0 ns/op\n# 1 shared-core -1 -1 1 -5 ns/op\n# end\n"))
	for _, kind := range []record.Kind{record.Ranking, record.Gate, record.Selftest, record.Diff, record.Bisect, record.History} {
		f.Add(fmt.Appendf(nil, `{"format":1,"kind":%q,"benchmarks":[{"id":1,"sides":[{"side":"x"},{"side":"x"}]}]}`, kind), head)
		f.Add(bytes.Replace(read("run.json"), []byte(`"kind": "gate"`), fmt.Appendf(nil, `"kind": %q`, kind), 1), head)
	}
	f.Fuzz(func(t *testing.T, runJSON, samples []byte) {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "samples"), 0o777); err != nil {
			t.Fatal(err)
		}
		for name, data := range map[string][]byte{"run.json": runJSON, "samples/base.txt": base, "samples/head.txt": samples} {
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		run, err := record.Load(dir)
		if err != nil {
			return
		}
		result := compare.Judge(run)
		for _, format := range []string{"text", "json", "markdown"} {
			if err := report.Write(io.Discard, format, result, report.Options{}); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
	})
}
