package record_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// saveShards writes the two shards of a gate, the second as edit leaves it.
func saveShards(t *testing.T, edit func(*record.Run)) []string {
	t.Helper()
	var dirs []string
	for i := 1; i <= 2; i++ {
		sample := record.Sample{Method: record.Turns, N: 1, Values: []record.Value{{Unit: metric.Time, Amount: float64(i)}}}
		run := &record.Run{
			Kind: record.Gate, Complete: true, Comparisons: 2, Machine: record.Machine{CPU: "one", Cores: 2},
			Command:   []string{"benchrun", "gate", "-shard", strconv.Itoa(i) + "/2", "-seed", strconv.Itoa(i)},
			Revisions: []record.Revision{{Side: "base", Commit: "aaa"}, {Side: "head", Commit: "bbb"}},
			Shard:     &record.Shard{Index: i, Count: 2, Plan: "deal"},
			Groups: []*record.Group{{ID: i, Name: "B" + strconv.Itoa(i), Method: record.Turns,
				Entries: []*record.Entry{{Side: "base", Samples: []record.Sample{sample}}}}},
		}
		if i == 2 {
			edit(run)
		}
		folder, err := record.Create(t.TempDir(), run)
		if err == nil {
			err = folder.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
		dirs = append(dirs, folder.Dir)
	}
	return dirs
}

func mergeShards(t *testing.T, dirs []string) *record.Run {
	t.Helper()
	out := t.TempDir()
	shards, err := record.LoadShards(dirs)
	if err == nil {
		_, err = shards.Save(out)
	}
	if err != nil {
		t.Fatal(err)
	}
	run, err := record.Load(out)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestShardsThatDoNotBelongTogetherAreRefusedByName(t *testing.T) {
	for says, edit := range map[string]func(*record.Run){
		"shard 1/2 is repeated":            func(r *record.Run) { r.Shard.Index = 1 },
		"there is no shard 3/2":            func(r *record.Run) { r.Shard.Index = 3 },
		"its number of shards is 3, not 2": func(r *record.Run) { r.Shard.Count = 3 },
		"its kind is compare, not gate":    func(r *record.Run) { r.Kind = record.Compare },
		"head ccc), not":                   func(r *record.Run) { r.Revisions[1].Commit = "ccc" },
		"with uncommitted changes":         func(r *record.Run) { r.Revisions[1].Dirty = true },
		`its policy is {"threshold":0.1}`:  func(r *record.Run) { r.Policy.Threshold = 0.1 },
		`flags are "benchrun gate -race"`:  func(r *record.Run) { r.Command = append(r.Command, "-race") },
		"its plan of benchmarks is other":  func(r *record.Run) { r.Shard.Plan = "other" },
	} {
		dirs := saveShards(t, edit)
		if _, err := record.LoadShards(dirs); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), dirs[1]) {
			t.Errorf("got %v, want %q and the folder", err, says)
		}
	}
}

func TestMergeNamesAnUnfinishedShardAndAnotherMachine(t *testing.T) {
	run := mergeShards(t, saveShards(t, func(r *record.Run) { r.Complete, r.Machine.CPU = false, "two" }))
	if run.Complete || !slices.Equal(run.Errors, []string{"shard 2/2 did not finish; run it again"}) {
		t.Errorf("complete is %v, with errors %q", run.Complete, run.Errors)
	}
	if notices := strings.Join(run.Notices, "\n"); !strings.Contains(notices, "shard 1/2 on one") || !strings.Contains(notices, "shard 2/2 on two") {
		t.Errorf("the machines are not named: %q", notices)
	}
	if got := run.Groups[1].Entries[0].Values(record.Regime{Method: record.Turns}, metric.Time); !slices.Equal(got, []float64{2}) {
		t.Errorf("the second shard's samples are %v", got)
	}
}

func TestMergeCopiesNothingFromOutsideAShard(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(outside, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	run := mergeShards(t, saveShards(t, func(r *record.Run) {
		r.Groups[0].Entries[0].Profiles = []record.Profile{{Path: "profiles/../../" + filepath.Base(filepath.Dir(outside)) + "/private"}, {Path: "run.json"}}
	}))
	if g := run.Groups[1]; len(g.Entries[0].Profiles) > 0 || len(g.Notes) != 1 || !run.Complete {
		t.Errorf("profiles %v, notes %q, complete %v", g.Entries[0].Profiles, g.Notes, run.Complete)
	}
}

func TestMergeNeverReplacesAShard(t *testing.T) {
	dirs := saveShards(t, func(*record.Run) {})
	shards, err := record.LoadShards(dirs)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := shards.Save(dirs[1]); err == nil || !strings.Contains(err.Error(), "would replace shard 2/2") {
		t.Errorf("got %v", err)
	}
	if _, err := record.LoadShards(dirs); err != nil {
		t.Errorf("the shards were harmed: %v", err)
	}
}
