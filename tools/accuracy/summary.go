package main

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/montanaflynn/stats"
)

// bySetup yields the trials of each setup, in a fixed order.
func bySetup(trials []trial) iter.Seq2[setup, []trial] {
	groups := map[setup][]trial{}
	for _, t := range trials {
		groups[t.setup] = append(groups[t.setup], t)
	}
	order := slices.SortedFunc(maps.Keys(groups), func(a, b setup) int {
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.conditions(), b.conditions()), a.Percent-b.Percent)
	})
	return func(yield func(setup, []trial) bool) {
		for i := 0; i < len(order) && yield(order[i], groups[order[i]]); i++ {
		}
	}
}

// summarise prints Markdown tables of all the trials.
func summarise(w io.Writer, trials []trial) {
	var blind []row
	fmt.Fprintln(w, "| Set | Tool | Conditions | True change | Runs | Seconds, median | Runs with an alarm | Time rows | Sized within 2 points | Interval covers |")
	fmt.Fprintln(w, "|---|---|---|--:|--:|--:|--:|---|--:|--:|")
	for s, trials := range bySetup(trials) {
		rows, coverage := rowsOf(trials), "no interval"
		switch {
		case s.Set == blindSet:
			blind = rows
			continue
		case changeSets[s.Set] != nil:
			fmt.Fprintf(w, "| %s | %s | %s | its own | %d | %.1f | | %s | | |\n", s.Set, s.Tool, s.conditions(), len(trials), medianSeconds(trials), tally(rows))
			continue
		case s.Tool == benchrun:
			coverage = fmt.Sprintf("%d/%d", count(rows, s.covers), len(rows))
		}
		sized := count(rows, func(r row) bool { return math.Abs(r.Ratio-s.truth()) <= 0.02 })
		fmt.Fprintf(w, "| %s | %s | %s | +%d%% | %d | %.1f | %d | %s | %d/%d | %s |\n",
			s.Set, s.Tool, s.conditions(), s.Percent, len(trials), medianSeconds(trials), count(trials, trial.alarmed), tally(rows), sized, len(rows), coverage)
	}
	if len(blind) > 0 {
		fmt.Fprintln(w, "\n| Blind spot | Verdict | Right | Ratio | Method | Seconds sampled |\n|---|---|---|---|---|--:|")
	}
	for _, r := range blind {
		fmt.Fprintf(w, "| %s | %s | %t | %.3f [%.3f, %.3f] | %s | %.1f |\n", r.Name, r.Verdict, r.rightInBlindSpot(), r.Ratio, r.Low, r.High, r.Method, r.Seconds)
	}
}

func (s setup) truth() float64 { return 1 + float64(s.Percent)/100 }

func (s setup) covers(r row) bool { return r.Low <= s.truth() && s.truth() <= r.High }

func (t trial) alarmed() bool { return t.Alarms > 0 }

func (s setup) conditions() string {
	switch {
	case s.Hog:
		return "hog"
	case s.Threshold != "":
		return "threshold " + s.Threshold
	}
	return "default"
}

func rowsOf(trials []trial) (rows []row) {
	for _, t := range trials {
		rows = append(rows, t.Rows...)
	}
	return rows
}

func count[T any](all []T, holds func(T) bool) (n int) {
	for _, one := range all {
		if holds(one) {
			n++
		}
	}
	return n
}

func medianSeconds(trials []trial) float64 {
	var seconds []float64
	for _, t := range trials {
		seconds = append(seconds, t.Seconds)
	}
	median, _ := stats.Median(seconds) // there is at least one trial
	return median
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
			if t.Tool == benchrun && t.Percent == 0 && (t.Set == serialSet || t.Set == specialSet) && t.Threshold == "" {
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
