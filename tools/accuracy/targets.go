package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/benchrun/benchrun/internal/compare"
)

// errMissed makes the command exit 1.
var errMissed = errors.New("a target was missed")

// A target is a figure, and the range in which it should lie.
type target struct {
	name             string
	got, least, most float64
}

// blindAnswers lists the blind spots whose right answer is not worse.
var blindAnswers = map[string]compare.Verdict{"TwoGoroutines": compare.Better, "FixedPort": compare.Same}

func (r row) rightInBlindSpot() bool {
	return r.Verdict == string(cmp.Or(blindAnswers[r.Name], compare.Worse))
}

// targetsOf lists those that apply to benchrun's trials under one setup. usual is the usual procedure's on the same set.
func targetsOf(s setup, trials, usual []trial) (targets []target) {
	rows := rowsOf(trials)
	percent := func(holds func(row) bool) float64 { return 100 * float64(count(rows, holds)) / float64(len(rows)) }
	is := func(v compare.Verdict) func(row) bool { return func(r row) bool { return r.Verdict == string(v) } }
	switch {
	case s.Threshold != "" || s.Set == tuningSet:
		return nil
	case changeSets[s.Set] != nil:
		return changeTargets(s, trials, usual)
	case commandSets[s.Set].length > 0:
		return commandTargets(s, trials)
	case s.Set == blindSet:
		return []target{{"% of rows right", percent(row.rightInBlindSpot), 100, 100}}
	case s.Percent == 0:
		targets = append(targets, target{"runs with an alarm", float64(count(trials, trial.alarmed)), 0, math.Ceil(float64(len(trials)) / 30)})
		if s.Set == stdSet {
			targets = append(targets, target{"% of rows unclear", percent(is(compare.Unclear)), 0, 3})
		}
	case s.Percent == 5 && s.Set != specialSet:
		targets = append(targets, target{"% of rows worse", percent(is(compare.Worse)), 95, 100})
	case s.Percent == 10 && (s.Set == specialSet || s.Set == costlySet):
		targets = append(targets, target{"% of rows worse", percent(is(compare.Worse)), 90, 100})
	case s.Percent >= 10:
		// Intervals that cover 95% of the time fall this far short of it by chance in one batch of 40.
		slack := 2 * math.Sqrt(95*5/float64(len(rows)))
		targets = append(targets, target{"% of intervals that cover", percent(s.covers), 95 - slack, 100})
	}
	if len(usual) > 0 && !s.Hog && s.Percent%5 == 0 {
		least := 15.0
		if s.Set == specialSet {
			least = 5
		}
		targets = append(targets, target{"times faster than the usual procedure", medianSeconds(usual) / medianSeconds(trials), least, math.Inf(1)})
	}
	return targets
}

// checkTargets prints a Markdown table of the targets that the trials bear on.
func checkTargets(w io.Writer, trials []trial) (err error) {
	usualBySet := map[string][]trial{}
	for _, t := range trials {
		if t.Tool == usual || t.Tool == usualOnce {
			usualBySet[t.Set] = append(usualBySet[t.Set], t)
		}
	}
	fmt.Fprintln(w, "\n| Set | Conditions | True change | Target | Measured | Range | |\n|---|---|--:|---|--:|--:|---|")
	for s, trials := range bySetup(trials) {
		if s.Tool != benchrun {
			continue
		}
		for _, t := range targetsOf(s, trials, usualBySet[s.Set]) {
			result := "met"
			if !(t.least <= t.got && t.got <= t.most) {
				result, err = "missed", errMissed
			}
			fmt.Fprintf(w, "| %s | %s | +%d%% | %s | %.3g | %.3g to %.3g | %s |\n", s.Set, s.conditions(), s.Percent, t.name, t.got, t.least, t.most, result)
		}
	}
	return err
}
