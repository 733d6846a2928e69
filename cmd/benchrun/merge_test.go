package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

const threeBenchmarks = `
-- fill.go --
package m

var Kept []byte

const limit = 3

//go:noinline
func Fill(n int) {
	if n >= limit {
		Kept = make([]byte, 64)
	}
}
-- fill_test.go --
package m

import (
	"strconv"
	"testing"
)

func BenchmarkFill(b *testing.B) {
	for n := range 3 {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for range b.N {
				Fill(n)
			}
		})
	}
}
-- .benchrun.toml --
[[exclude]]
unit = "ns/op"
`

func TestMergedShardsGiveTheRowsAndOutcomeOfOneRun(t *testing.T) {
	t.Parallel()
	p := newRepo(t, threeBenchmarks)
	p.replace("fill.go", "limit = 3", "limit = 2")
	whole := p.quick("gate", "-out", "../whole").wantExit(exitGateFailed)
	for i, exit := range []int{exitDone, exitDone, exitGateFailed} {
		p.quick("gate", "-shard", fmt.Sprint(i+1, "/3"), "-out", fmt.Sprint("../", i+1), "-no-profile=false").wantExit(exit)
	}
	merged := p.benchrun("merge", "-format", "json", "-out", "../merged", "../3", "../1", "../2").wantExit(exitGateFailed)
	if merged.Outcome != whole.Outcome || len(whole.Rows) != 7 || !slices.EqualFunc(merged.Rows, whole.Rows, func(a, b compare.Row) bool {
		return a.Benchmark == b.Benchmark && a.Unit == b.Unit && a.Verdict == b.Verdict
	}) {
		t.Errorf("merged: %s\nwhole, with %d rows: %s", merged, len(whole.Rows), whole)
	}

	p.benchrun("merge", "../1", "../3").wantExit(exitError).wantText("missing: shard 2/3")
	p.benchrun("merge", "../whole").wantExit(exitError).wantText("not a shard")
	p.benchrun("merge").wantExit(exitError).wantText("the folders of all shards")

	for _, shard := range []string{"../1", "../2", "../3"} {
		if err := os.RemoveAll(p.path(shard)); err != nil {
			t.Fatal(err)
		}
	}
	if again := p.benchrun("report", "-format", "json", "../merged"); again.stdout != merged.stdout {
		t.Errorf("the saved run reads differently: %s\nfrom: %s", again, merged)
	}
	run, err := record.Load(p.path("../merged"))
	if err != nil {
		t.Fatal(err)
	}
	profiles := run.Groups[2].Entries[1].Profiles
	if run.Comparisons != 3 || len(profiles) == 0 {
		t.Errorf("%d comparisons and %d profiles, want 3 and some", run.Comparisons, len(profiles))
	}
	for _, profile := range profiles {
		for _, name := range []string{profile.Path, profile.Flame} {
			if _, err := os.Stat(filepath.Join(p.path("../merged"), name)); err != nil {
				t.Error(err)
			}
		}
	}
}
