package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// saveStudy writes a run whose rows have the given ns/op for resort, btree, fixed and bitmap. A side with 0 has no samples.
func saveStudy(t *testing.T, dir string, complete bool, rows map[string][4]float64) {
	run := &record.Run{Kind: record.Ranking, Complete: complete, Comparisons: 1, Revisions: []record.Revision{{Side: "head"}}}
	for name, nanos := range rows {
		g := &record.Group{ID: len(run.Groups), Name: name, Method: record.Shared}
		for i, side := range []string{"resort", "btree", "fixed", "bitmap"} {
			e := &record.Entry{Side: side}
			for round := 0; round < 6 && nanos[i] > 0; round++ {
				e.Samples = append(e.Samples, record.Sample{Method: record.Shared, Round: round, N: 1, Values: []record.Value{{Unit: metric.Time, Amount: nanos[i]}}})
			}
			g.Entries = append(g.Entries, e)
		}
		run.Groups = append(run.Groups, g)
	}
	run.Groups[0].Entries[0].Profiles = []record.Profile{{Kind: record.CPU, Path: "profiles/resort.cpu.pprof"}}
	folder, err := record.Create(dir, run)
	if err != nil {
		t.Fatal(err)
	}
	profiles := filepath.Join(dir, "profiles")
	if err := errors.Join(folder.Close(), os.Mkdir(profiles, 0o777), os.WriteFile(filepath.Join(profiles, "resort.cpu.pprof"), nil, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestPublishHoldsOurDesignAgainstEachRowsStrongestRival(t *testing.T) {
	root, dir := t.TempDir(), filepath.Join(t.TempDir(), "asks")
	rows := map[string][4]float64{
		"Asks/op=walk":          {800, 80, 40, 10},
		"Asks/op=top":           {10, 90, 50, 20},
		"Asks/op=load-reversed": {500, 400, 500, 100},
	}
	saveStudy(t, dir, true, rows)
	if err := publish(root, "7", []string{dir}); err != nil {
		t.Fatal(err)
	}
	// A study that was cut short must leave the published ones alone.
	saveStudy(t, dir, false, rows)
	if err := publish(root, "8", []string{dir}); err == nil {
		t.Error("an interrupted study was published")
	}
	text, err := os.ReadFile(filepath.Join(root, "results", "README.md"))
	for _, want := range []string{
		"BENCH_SEED=7", "| `bitmap` | 3 of 3 | **2× [2, 2]** | 1 |", "`bitmap` has 2.52×",
		"| `op=walk` | `fixed` | 4× [4, 4] |  |", "| `op=top` | `resort` | 0.5× [0.5, 0.5] | loses |",
	} {
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("no %q in %s (%v)", want, text, err)
		}
	}
	run, err := record.Load(filepath.Join(root, "results", "asks"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(root, "results", "asks", run.Groups[0].Entries[0].Profiles[0].Path)); err != nil {
		t.Error(err)
	}
}

func TestAStudyWithNoProfilesIsNotPublished(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "asks")
	saveStudy(t, dir, true, map[string][4]float64{"Asks/op=walk": {800, 80, 40, 10}})
	run, err := record.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	run.Groups[0].Entries[0].Profiles = nil
	folder, err := record.Create(dir, run)
	if err != nil {
		t.Fatal(err)
	}
	if err := folder.Close(); err != nil {
		t.Fatal(err)
	}
	if err := publish(t.TempDir(), "7", []string{dir}); err == nil {
		t.Error("it was published")
	}
}

func TestAFewRowsWithNoIntervalAreNamedAndLeftOut(t *testing.T) {
	root, dir := t.TempDir(), filepath.Join(t.TempDir(), "asks")
	whole, starved := [4]float64{800, 80, 40, 10}, [4]float64{800, 0, 40, 40}
	rows := map[string][4]float64{"Asks/op=starved": starved}
	for i := range 9 {
		rows[fmt.Sprint("Asks/op=", i)] = whole
	}
	saveStudy(t, dir, true, rows)
	if err := publish(root, "7", []string{dir}); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(root, "results", "README.md"))
	for _, want := range []string{"| 9 of 10 | **4× [4, 4]** |", "| `op=starved` | | | too few samples |"} {
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("no %q in %s (%v)", want, text, err)
		}
	}
	for _, name := range []string{"Asks/op=second", "Asks/op=tables"} {
		rows[name] = starved
		saveStudy(t, dir, true, rows)
		if err := publish(root, "7", []string{dir}); err == nil {
			t.Errorf("it was published with %s unmeasured too", name)
		}
		delete(rows, name)
	}
}
