package main

import (
	"errors"
	"go/build"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestAMissedTargetIsAnError(t *testing.T) {
	rows := func(verdict string, n int) []row { return slices.Repeat([]row{{Verdict: verdict}}, n) }
	rival := trial{Tool: usual, Set: stdSet, Seconds: 1500}
	for name, c := range map[string]struct {
		percent int
		seconds float64
		rows    []row
		want    error
	}{
		"all met":       {0, 100, append(rows("same", 97), rows("unclear", 3)...), nil},
		"too slow":      {0, 101, rows("same", 100), errMissed},
		"too unclear":   {0, 100, append(rows("same", 96), rows("unclear", 4)...), errMissed},
		"a loss missed": {5, 100, append(rows("worse", 94), rows("same", 6)...), errMissed},
		"no rows":       {5, 100, nil, errMissed},
	} {
		ours := trial{Tool: benchrun, Set: stdSet, Percent: c.percent, Seconds: c.seconds, Rows: c.rows}
		if err := checkTargets(io.Discard, []trial{rival, ours}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALossIsPlantedInEveryLoopOrNone(t *testing.T) {
	got, err := plantable([]byte("package p\nfor i := 0; i < b.N; i++ {}\nfor range b.N {}\n"))
	if err != nil || strings.Count(string(got), "knob.Units") != 2 {
		t.Errorf("got %v:\n%s", err, got)
	}
	if _, err := plantable([]byte("package p\nfor range b.N {}\nfor b.Loop() {}\n")); err == nil {
		t.Error("a loop was left without a loss")
	}
	if err := copyStd(build.Default.GOROOT, t.TempDir()); err != nil {
		t.Error(err)
	}
}
