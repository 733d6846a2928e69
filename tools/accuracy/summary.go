package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/montanaflynn/stats"

	"github.com/benchrun/benchrun/internal/compare"
)

// summarise prints Markdown tables of all the trials.
func summarise(w io.Writer, trials []trial) {
	bySetup := map[setup][]trial{}
	var others []trial
	for _, t := range trials {
		if t.Set == serialSet {
			bySetup[t.setup] = append(bySetup[t.setup], t)
		} else {
			others = append(others, t)
		}
	}
	fmt.Fprintln(w, "| Tool | Conditions | True change | Runs | Seconds, median (range) | Runs with an alarm | Time rows | Sized within 2 points | Interval covers |")
	fmt.Fprintln(w, "|---|---|--:|--:|--:|--:|---|--:|--:|")
	for _, s := range slices.SortedFunc(maps.Keys(bySetup), func(a, b setup) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.conditions(), b.conditions()), a.Percent-b.Percent)
	}) {
		fmt.Fprintln(w, serialLine(s, bySetup[s]))
	}
	if len(others) == 0 {
		return
	}
	fmt.Fprintln(w, "\n| Benchmark | Right answer | Verdict | Ratio | Method | Seconds sampled |\n|---|---|---|---|---|--:|")
	for _, t := range others {
		for _, r := range t.Rows {
			truth := fmt.Sprintf("+%d%%", t.Percent)
			if t.Set == blindSet {
				truth = string(cmp.Or(blindAnswers[r.Name], compare.Worse))
			}
			fmt.Fprintf(w, "| %s | %s | %s | %.3f [%.3f, %.3f] | %s | %.1f |\n", r.Name, truth, r.Verdict, r.Ratio, r.Low, r.High, r.Method, r.Seconds)
		}
	}
}

// blindAnswers lists the blind spots whose right answer is not worse.
var blindAnswers = map[string]compare.Verdict{"TwoGoroutines": compare.Better, "FixedPort": compare.Same}

func (s setup) conditions() string {
	switch {
	case s.Hog:
		return "hog"
	case s.Threshold != "":
		return "threshold " + s.Threshold
	}
	return "default"
}

func serialLine(s setup, trials []trial) string {
	var seconds []float64
	var rows []row
	alarmed, sized, covered := 0, 0, 0
	truth := 1 + float64(s.Percent)/100
	for _, t := range trials {
		seconds, rows, alarmed = append(seconds, t.Seconds), append(rows, t.Rows...), alarmed+min(1, t.Alarms)
	}
	for _, r := range rows {
		if math.Abs(r.Ratio-truth) <= 0.02 {
			sized++
		}
		if r.Low <= truth && truth <= r.High {
			covered++
		}
	}
	coverage := "no interval"
	if s.Tool == benchrun {
		coverage = fmt.Sprintf("%d/%d", covered, len(rows))
	}
	median, _ := stats.Median(seconds) // there is at least one trial
	return fmt.Sprintf("| %s | %s | +%d%% | %d | %.1f (%.0f–%.0f) | %d | %s | %d/%d | %s |",
		s.Tool, s.conditions(), s.Percent, len(trials), median, slices.Min(seconds), slices.Max(seconds), alarmed, tally(rows), sized, len(rows), coverage)
}

func tally(rows []row) string {
	counts := map[string]int{}
	for _, r := range rows {
		counts[r.Verdict]++
	}
	var words []string
	for _, verdict := range slices.Sorted(maps.Keys(counts)) {
		words = append(words, fmt.Sprint(counts[verdict], " ", verdict))
	}
	return strings.Join(words, ", ")
}

// mostNoise bounds one line of the noise file.
const mostNoise = 300

// writeNoise saves the rounds of equal code, for the simulation in package compare to draw from.
func writeNoise(path string, trials []trial) error {
	noise := map[string][]float64{}
	for _, t := range trials {
		for _, r := range t.Rows {
			if t.Tool == benchrun && t.Percent == 0 && t.Set != blindSet && t.Threshold == "" {
				name := r.Name + "/" + t.conditions()
				noise[name] = append(noise[name], r.Noise...)
			}
		}
	}
	var b strings.Builder
	b.WriteString("# Written by make accuracy: a workload, then the log ratio of each round of equal code, in thousandths.\n")
	for _, name := range slices.Sorted(maps.Keys(noise)) {
		b.WriteString(name)
		for _, x := range noise[name][:min(len(noise[name]), mostNoise)] {
			fmt.Fprintf(&b, " %d", int(math.Round(1000*x)))
		}
		b.WriteString("\n")
	}
	return os.WriteFile(path, []byte(b.String()), 0o666)
}
