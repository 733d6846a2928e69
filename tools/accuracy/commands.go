package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// commandSets are whole programs that run for about so long, each with the time that either tool gets.
var commandSets = map[string]struct{ length, budget time.Duration }{
	"exec 5ms":   {5 * time.Millisecond, 8 * time.Second},
	"exec 100ms": {100 * time.Millisecond, 15 * time.Second},
	"exec 1s":    {time.Second, 40 * time.Second},
}

// commandPair builds the program, and returns two lines that run it. The second does more
// pieces of work, as many as make the whole process, with its start, take that much longer.
func (l *lab) commandPair(ctx context.Context, s setup) (lines [2]string, _ error) {
	program := filepath.Join(l.dir, "command")
	if _, err := l.command(ctx, l.base, "go", "build", "-o", program, "./command"); err != nil {
		return lines, err
	}
	const probe = 5000
	var cpu [2]stats.Sample
	for i := range 200 {
		usage, err := proc.Timed{Args: []string{program, fmt.Sprint(i % 2 * probe)}, Core: new(0)}.Run(ctx)
		if err != nil {
			return lines, err
		}
		cpu[i%2].Xs = append(cpu[i%2].Xs, float64(usage.CPU))
	}
	start := cpu[0].Quantile(0.5)
	piece := (cpu[1].Quantile(0.5) - start) / probe
	for i, scale := range []float64{1, s.truth()} {
		lines[i] = fmt.Sprintf("%s %.0f", program, (scale*float64(commandSets[s.Set].length)-start)/piece)
	}
	return lines, nil
}

// tryCommands runs benchrun exec, and where there is a change to size, hyperfine for as long.
func (l *lab) tryCommands(ctx context.Context, s setup) (trial, error) {
	t, set, out := trial{setup: s}, commandSets[s.Set], filepath.Join(l.dir, "run")
	lines, err := l.commandPair(ctx, s)
	if err != nil {
		return t, err
	}
	args := []string{"exec", "-out", out, lines[0], lines[1]}
	if s.Percent > 0 {
		args = append(args, "-precision=0.01%", "-budget="+set.budget.String())
	}
	began := time.Now()
	if _, err := l.command(ctx, l.head, l.binary, args...); err != nil {
		return t, err
	}
	t.Seconds = time.Since(began).Seconds()
	if err := t.read(out); err != nil || s.Percent == 0 {
		return t, err
	}
	t.Rival, err = l.runHyperfine(ctx, lines, t.Seconds)
	return t, err
}

// runHyperfine gives the ratio of hyperfine's means a 95% interval, from their standard errors.
// That is many times narrower than the spread that hyperfine itself prints.
func (l *lab) runHyperfine(ctx context.Context, lines [2]string, seconds float64) (*row, error) {
	var report struct{ Results []struct{ Times []float64 } }
	path := filepath.Join(l.dir, "hyperfine.json")
	// All but the last try only find how many fit in the time.
	for runs := 2; ; {
		began := time.Now()
		if _, err := l.command(ctx, l.dir, "hyperfine", "-N", "--export-json", path, "--runs", fmt.Sprint(runs), lines[0], lines[1]); err != nil {
			return nil, fmt.Errorf("%w; this part needs hyperfine on PATH", err)
		}
		took := time.Since(began).Seconds()
		if took > seconds*0.9 {
			break
		}
		runs = int(math.Ceil(float64(runs) * min(seconds/took, 50)))
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		return nil, err
	}
	base, head := stats.Sample{Xs: report.Results[0].Times}, stats.Sample{Xs: report.Results[1].Times}
	runs, ratio := float64(len(base.Xs)), head.Mean()/base.Mean()
	margin := stats.InvCDF(stats.TDist{V: 2*runs - 2})(0.975) * math.Hypot(base.StdDev()/base.Mean(), head.StdDev()/head.Mean()) / math.Sqrt(runs)
	return &row{Ratio: ratio, Low: ratio * (1 - margin), High: ratio * (1 + margin)}, nil
}

func commandTargets(s setup, trials []trial) []target {
	if s.Percent == 0 {
		return []target{{"runs with an alarm", float64(count(trials, trial.alarmed)), 0, 0}}
	}
	t := trials[0]
	ours := t.Rows[0]
	return []target{
		{"rows that are not worse", float64(count(t.Rows, func(r row) bool { return r.Verdict != string(compare.Worse) })), 0, 0},
		{"intervals that miss the truth", float64(len(t.Rows) - count(t.Rows, s.covers)), 0, 0},
		{fmt.Sprintf("width of %s, over hyperfine's %s", ours.interval(), t.Rival.interval()), (ours.High - ours.Low) / (t.Rival.High - t.Rival.Low), 0, 1.0 / 3},
	}
}

func (r row) interval() string {
	return fmt.Sprintf("[%+.2f%%, %+.2f%%]", 100*(r.Low-1), 100*(r.High-1))
}
