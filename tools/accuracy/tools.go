package main

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func (l *lab) runBenchrun(ctx context.Context, t *trial) error {
	out := filepath.Join(l.dir, "run")
	args := []string{"compare", "-base", "HEAD", "-out", out, "./" + t.Set + "/..."}
	switch t.Set {
	case plantsSet:
		args = append(args, "-profile=.")
	case fleetSet:
		args[0] = "gate"
	case fiftySet:
	default:
		args = append(args, "-no-profile")
	}
	if t.Threshold != "" {
		args = append(args, "-threshold", t.Threshold)
	}
	_, err := l.command(ctx, l.head, l.binary, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) { // which is a gate's finding
		return err
	}
	return t.read(out)
}

// read takes in a run folder.
func (t *trial) read(dir string) error {
	run, err := record.Load(dir)
	if err != nil {
		return err
	}
	t.Explaining = run.Seconds["profile"]
	for _, table := range compare.Judge(run).Tables {
		for _, r := range table.Rows {
			if r.Verdict.Changed() {
				t.Alarms++
			}
			if r.Unit == metric.Time {
				t.Rows = append(t.Rows, rowOf(table.Group, r))
			}
		}
	}
	return nil
}

func rowOf(g *record.Group, r *compare.Row) row {
	out := row{Name: r.Benchmark, Verdict: string(r.Verdict), Method: string(r.Method)}
	if r.Interval != nil && r.Low != nil {
		out.Ratio, out.Low, out.High = r.Ratio, *r.Low, *r.High
	}
	if len(r.Causes) > 0 {
		out.Cause = r.Causes[0].Function
	}
	for _, e := range g.Entries {
		for _, s := range e.Samples {
			nanos, _ := s.Value(metric.Time)
			out.Seconds += nanos * float64(s.N) / 1e9
		}
	}
	out.Noise = compare.Rounds(g.Entries[0], g.Entries[1], g.Regime())
	return out
}

// timings is each benchmark's ns/op, for base and for head.
type timings [2]map[string][]float64

func newTimings() timings { return timings{{}, {}} }

func (ts timings) add(side int, output []byte) error {
	reader := benchfmt.NewReader(bytes.NewReader(output), "output")
	for reader.Scan() {
		if result, ok := reader.Result().(*benchfmt.Result); ok {
			name := result.GetConfig("pkg") + " " + result.Name.String()
			seconds, _ := result.Value("sec/op")
			ts[side][name] = append(ts[side][name], seconds)
		}
	}
	return reader.Err()
}

// judge does what benchstat does: medians, and a U test at 5%.
func (ts timings) judge(name string) row {
	test := benchmath.AssumeNothing
	base, head := benchmath.NewSample(ts[0][name], &benchmath.DefaultThresholds), benchmath.NewSample(ts[1][name], &benchmath.DefaultThresholds)
	r := row{Name: name, Verdict: string(compare.Same), Ratio: test.Summary(head, 0.95).Center / test.Summary(base, 0.95).Center}
	if c := test.Compare(base, head); c.P < c.Alpha && r.Ratio > 1 {
		r.Verdict = string(compare.Worse)
	} else if c.P < c.Alpha {
		r.Verdict = string(compare.Better)
	}
	return r
}

func (t *trial) addRival(r row) {
	t.Rows = append(t.Rows, r)
	if compare.Verdict(r.Verdict).Changed() {
		t.Alarms++
	}
}

// runUsual is go test -count 10 on one side and then on the other.
func (l *lab) runUsual(ctx context.Context, t *trial) error {
	ts := newTimings()
	for side, dir := range []string{l.base, l.head} {
		output, err := l.command(ctx, dir, "go", "test", "-run=^$", "-bench=.", "-count=10", "-timeout=0", "./"+t.Set+"/...")
		if err == nil {
			err = ts.add(side, output)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(ts[0])) {
		t.addRival(ts.judge(name))
	}
	return nil
}

// runInTurns alternates prebuilt binaries for 10 rounds of 300 ms, and keeps a
// flagged row only if fresh samples flag it the same way.
func (l *lab) runInTurns(ctx context.Context, t *trial) error {
	dirs := []string{l.base, l.head}
	for _, dir := range dirs {
		if _, err := l.command(ctx, dir, "go", "test", "-c", "-o", dir+".test", "./"+t.Set); err != nil {
			return err
		}
	}
	listing, err := l.command(ctx, l.base, l.base+".test", "-test.list=Benchmark")
	if err != nil {
		return err
	}
	for name := range bytes.FieldsSeq(listing) {
		measure := func() (row, error) {
			ts := newTimings()
			for turn := range 20 {
				side := (turn + turn/2) % 2
				output, err := l.command(ctx, dirs[side], dirs[side]+".test", "-test.run=^$", "-test.benchtime=300ms", "-test.bench=^"+string(name)+"$")
				if err == nil {
					err = ts.add(side, output)
				}
				if err != nil {
					return row{}, err
				}
			}
			return ts.judge(slices.Collect(maps.Keys(ts[0]))[0]), nil
		}
		r, err := measure()
		if first := r.Verdict; err == nil && compare.Verdict(first).Changed() {
			if r, err = measure(); r.Verdict != first {
				r.Verdict = string(compare.Same)
			}
		}
		if err != nil {
			return err
		}
		t.addRival(r)
	}
	return nil
}
