package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// The tools that are measured.
const (
	benchrun  = "benchrun"
	usual     = "go test -count 10, benchstat"
	inTurns   = "binaries in turns, confirmed"
	usualOnce = "go test -count 1, times 20"
)

// The sets of workloads, each a folder.
const (
	serialSet  = "serial"
	specialSet = "special"
	costlySet  = "costly"
	blindSet   = "blind"
	stdSet     = "std"
	tuningSet  = "tuning"
	plantsSet  = "plants"
	fiftySet   = "fifty"
	fleetSet   = "fleet"
)

// setup is the conditions of a trial.
type setup struct {
	Tool, Set string
	// Percent is the planted change. Head's code is moved about even at 0.
	Percent int
	// Threshold is benchrun's -threshold, or "" for the default.
	Threshold string
	Hog       bool
}

// series is some trials under the same conditions.
type series struct {
	setup
	times int
}

type part struct {
	name, about string
	series      []series
}

func ours(set string, percent, times int) series {
	return series{setup{Tool: benchrun, Set: set, Percent: percent}, times}
}

func rival(tool, set string, percent int) series {
	return series{setup{Tool: tool, Set: set, Percent: percent}, 1}
}

func (s series) fine() series      { s.Threshold = "1%"; return s }
func (s series) besideHog() series { s.Hog = true; return s }

var parts = []part{
	{"null", "false alarms on patches that only move code", []series{ours(serialSet, 0, 30), rival(usual, serialSet, 0)}},
	{"curve", "detection of 1 to 100%", []series{
		ours(serialSet, 5, 5), ours(serialSet, 1, 2), ours(serialSet, 2, 2), ours(serialSet, 10, 2), ours(serialSet, 100, 2),
	}},
	{"fine", "-threshold 1%", []series{ours(serialSet, 2, 3).fine(), ours(serialSet, 0, 2).fine()}},
	{"hog", "beside a bursty CPU hog", []series{ours(serialSet, 0, 30).besideHog(), ours(serialSet, 10, 2).besideHog()}},
	{"blind", "the changes that a shared core would misjudge", []series{ours(blindSet, 0, 2)}},
	{"special", "parallel, channel and HTTP benchmarks", []series{ours(specialSet, 10, 10), ours(specialSet, 0, 1), rival(usual, specialSet, 10)}},
	{"costly", "a waiting and a collector-bound benchmark", []series{ours(costlySet, 10, 3), ours(costlySet, 0, 1)}},
	{"tuning", "standard library benchmarks to tune on", []series{ours(tuningSet, 0, 1), ours(tuningSet, 5, 1)}},
	{"std", "standard library benchmarks to report on", []series{ours(stdSet, 0, 2), ours(stdSet, 5, 2), rival(usual, stdSet, 0)}},
	{"plants", "losses of many kinds, and their causes", []series{ours(plantsSet, 0, 1)}},
	{"fifty", "50 benchmarks, of which 3 run the change", []series{ours(fiftySet, 0, 3), rival(usualOnce, fiftySet, 0)}},
	{"fleet", "a gate on 5,000 benchmarks, of which 25 run the change", []series{ours(fleetSet, 0, 1)}},
	{"exec", "whole commands, beside hyperfine", []series{
		ours("exec 5ms", 5, 1), ours("exec 100ms", 5, 1), ours("exec 1s", 5, 1), ours("exec 5ms", 0, 10), ours("exec 100ms", 0, 5), ours("exec 1s", 0, 1),
	}},
	{"rivals", "the usual procedure, and binaries in turns", []series{
		rival(inTurns, serialSet, 0), rival(usual, serialSet, 5), rival(inTurns, serialSet, 5),
	}},
}

var quickPart = part{name: "quick", series: []series{ours(serialSet, 0, 1), ours(serialSet, 5, 1), ours(blindSet, 0, 1)}}

// trial is one whole run of one tool.
type trial struct {
	setup
	// Explaining is the part of Seconds that profiles took.
	Seconds, Explaining float64
	Rows                []row
	// Alarms counts rows in any unit that were called worse or better.
	Alarms int
	// Rival is hyperfine's answer in the same time.
	Rival *row `json:",omitempty"`
	// scale, if set, is how many such runs Seconds stands for.
	scale float64
}

// row is one benchmark's time.
type row struct {
	Name, Verdict, Method string
	// Cause is the function that it blames first.
	Cause string
	// Low and High are 0 for a tool that gives no interval.
	Ratio, Low, High float64
	// Seconds is the time that its samples measured.
	Seconds float64
	// Noise is the log ratio of each round.
	Noise []float64
}

// runPart replaces the part's earlier trials, so that a summary never picks among batches.
func (l *lab) runPart(ctx context.Context, p part, most int, out string) error {
	file, err := os.Create(filepath.Join(out, p.name+".jsonl"))
	if err != nil {
		return err
	}
	defer file.Close()
	for _, s := range p.series {
		s.times = min(s.times, most)
		for i := range s.times {
			t, err := l.try(ctx, s.setup)
			if err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
			fmt.Fprintf(os.Stderr, "%s %d/%d: %s, %s +%d%%: %.1f s, %s\n", p.name, i+1, s.times, s.Tool, s.Set, s.Percent, t.Seconds, tally(t.Rows))
			if err := json.NewEncoder(file).Encode(t); err != nil {
				return err
			}
		}
	}
	return file.Close()
}

func loadTrials(dir string) ([]trial, error) {
	var trials []trial
	for _, p := range append(parts, quickPart) {
		data, err := os.ReadFile(filepath.Join(dir, p.name+".jsonl"))
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
			var t trial
			if err := decoder.Decode(&t); err != nil {
				return nil, fmt.Errorf("part %s: %w; run it again", p.name, err)
			}
			trials = append(trials, t)
		}
	}
	return trials, nil
}
