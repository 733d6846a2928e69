package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/tools/accuracy/plants"
)

// changeSets are those in which a patch changes a few functions. Each gives its files, at base or at head.
var changeSets = map[string]func(head bool) []txtar.File{
	plantsSet: plants.Files,
	fiftySet:  func(head bool) []txtar.File { return fleet(fiftySet, 1, 50, 3, head) },
	fleetSet:  func(head bool) []txtar.File { return fleet(fleetSet, 200, 25, 25, head) },
}

// writeChange writes one side of a set that has a patch of its own, if the setup's is such.
func writeChange(dir string, s setup, head bool, salt uint32) (err error) {
	if changeSets[s.Set] == nil {
		return nil
	}
	for i, f := range changeSets[s.Set](head) {
		path := filepath.Join(dir, s.Set, filepath.FromSlash(f.Name))
		if strings.HasSuffix(path, ".go") {
			f.Data = fmt.Appendf(slices.Clip(f.Data), "\nvar Salt%d = uint32(%d)\n", i, salt) // so that no cache has it
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, f.Data, 0o666))
	}
	return err
}

const fleetLibrary = `package lib

import (
	"slices"
	"strconv"
	"strings"
)

var Sink int

func Changed(n int) {
	x := Sink
	for range n { x = x*31 + x>>7%s }
	Sink = x
}

func Format(n int) { Sink += len(strconv.Itoa(n*1000) + strconv.Quote("text")) }

func Split(n int) { Sink += len(strings.Fields(strings.Repeat("some words ", n/20))) }

func Sort(n int) {
	xs := make([]int, n)
	for i := range xs { xs[i] = i * 7919 %% n }
	slices.Sort(xs)
	Sink += xs[0]
}

func Index(n int) {
	m := map[int]int{}
	for i := range n / 10 { m[i] += i }
	Sink += len(m)
}

func Sum(n int) {
	for i := range n { Sink += i * i }
}
`

// fleet is packages of benchmarks that all link one changed function. Some run it, spread evenly, and the others are named Equal.
func fleet(set string, packages, each, changed int, head bool) []txtar.File {
	loss := ""
	if head {
		loss = "*x"
	}
	files := []txtar.File{{Name: "lib/lib.go", Data: fmt.Appendf(nil, fleetLibrary, loss)}}
	others := []string{"Format", "Split", "Sort", "Index", "Sum"}
	for p := range packages {
		// The function that nothing calls keeps the change in every binary.
		text := fmt.Appendf(nil, "package p\n\nimport \"testing\"\nimport \"%s/%s/lib\"\n\nfunc TestChanged(*testing.T) { lib.Changed(1) }\n", module, set)
		for b := range each {
			name, call := "Equal", others[b%len(others)]
			if i, every := p*each+b, packages*each/changed; i%every == 0 && i/every < changed {
				name, call = "Changed", "Changed"
			}
			text = fmt.Appendf(text, "func Benchmark%s%d(b *testing.B) { for b.Loop() { lib.%s(%d) } }\n", name, b, call, 100+10*b)
		}
		files = append(files, txtar.File{Name: fmt.Sprintf("p%d/p_test.go", p), Data: text})
	}
	return files
}

// runUsualOnce stands for the usual procedure where that would take hours: its twenty runs are all as long as one.
func (l *lab) runUsualOnce(ctx context.Context, t *trial) error {
	t.scale = 20
	_, err := l.command(ctx, l.head, "go", "test", "-run=^$", "-bench=.", "-timeout=0", "./"+t.Set+"/...")
	return err
}

// changeTargets are those of a set with a patch of its own.
func changeTargets(s setup, trials, usual []trial) []target {
	rows := rowsOf(trials)
	equal := func(r row) bool { return plants.IsEqual(r.Name) }
	wrong := count(rows, func(r row) bool {
		return r.Verdict != string(map[bool]compare.Verdict{true: compare.Same, false: compare.Worse}[equal(r)])
	})
	targets := []target{{"rows that are not right", float64(wrong), 0, 0}}
	switch s.Set {
	case plantsSet:
		losses := count(rows, func(r row) bool { return !equal(r) })
		right := count(rows, func(r row) bool { return plants.Blames(r.Name, r.Cause) })
		return append(targets,
			target{"% of first causes right", 100 * float64(right) / float64(losses), 95, 100},
			target{"equal rows with a cause", float64(count(rows, func(r row) bool { return equal(r) && r.Cause != "" })), 0, 0},
			target{"time to explain, over time to measure", trials[0].Explaining / (trials[0].Seconds - trials[0].Explaining), 0, 1})
	case fiftySet:
		return append(targets, target{"times faster than the usual procedure", medianSeconds(usual) / medianSeconds(trials), 50, math.Inf(1)})
	}
	return append(targets, target{"seconds", medianSeconds(trials), 0, 300})
}
