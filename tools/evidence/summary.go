package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
)

// ownDesigns are ours. Every other variant is a rival.
var ownDesigns = []string{"bitmap", "flat", "dense", "watch", "incremental"}

// floor is the one rival that cannot replace the others, since it holds only two resource types.
const floor = "fixed"

// contest is our design against the strongest other of one row.
type contest struct {
	row, ours, rival string
	// speedup is the rival's time over ours.
	speedup compare.Interval
}

func (c contest) lost() bool { return *c.speedup.High < 1 }

// isSized reports whether the samples bound the speed-up. Two rounds give an interval of many powers of ten.
func (c contest) isSized() bool {
	return c.speedup.Low != nil && *c.speedup.High < 10**c.speedup.Low
}

func sized(contests []contest) []contest {
	return slices.DeleteFunc(slices.Clone(contests), func(c contest) bool { return !c.isSized() })
}

// isWhole reports whether every side of a row was measured.
func isWhole(t *compare.Table) bool { return len(t.Standings) == len(t.Group.Entries) }

// racesOurs is false for the cycle's row that races resource tables.
func racesOurs(t *compare.Table) bool { return !strings.HasPrefix(rowName(t), "op=tables") }

// contestOf leaves out the sides that skip picks.
func contestOf(t *compare.Table, skip func(side string) bool) contest {
	if !isWhole(t) {
		return contest{row: rowName(t)}
	}
	sides := slices.DeleteFunc(slices.Clone(t.Standings), func(s compare.Standing) bool { return skip(s.Entry.Side) })
	isOurs := func(s compare.Standing) bool { return slices.Contains(ownDesigns, s.Entry.Side) }
	ours := sides[slices.IndexFunc(sides, isOurs)]
	rival := slices.DeleteFunc(sides, isOurs)[0]
	return contest{rowName(t), ours.Entry.Side, rival.Entry.Side, t.Margin(rival, ours)}
}

func rowName(t *compare.Table) string {
	_, name, _ := strings.Cut(t.Group.Name, "/")
	return name
}

// isAblation picks the stacks that have some of our designs in them.
func isAblation(side string) bool {
	return strings.HasPrefix(side, "only-") || strings.HasPrefix(side, "without-")
}

// contests has the rows that race our design.
func (s study) contests(skip func(side string) bool) (all []contest) {
	for _, t := range s.Tables {
		if racesOurs(t) {
			all = append(all, contestOf(t, skip))
		}
	}
	return all
}

// figure has three significant digits and no exponent.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func times(i compare.Interval) string {
	return fmt.Sprintf("%s× [%s, %s]", figure(i.Ratio), figure(*i.Low), figure(*i.High))
}

func meanOf(contests []contest) string {
	var speedups []compare.Interval
	for _, c := range sized(contests) {
		speedups = append(speedups, c.speedup)
	}
	return times(compare.MeanOf(speedups))
}

const preface = `# Results

Written by ` + "`make evidence` with `BENCH_SEED=%s`" + `, a seed that no design was tuned on, on %s (%d cores) with %s.
Each study's folder has its samples and its report. [docs/tickets.md](../docs/tickets.md) holds the tickets' claims against them.

A speed-up is the time of the strongest other design in a row, over that of ours, with its 95%% interval.
A study's figure is the geometric mean of its rows, those written to make our design lose included. A row that the budget left with too few samples for an interval is named and left out.
Ours loses a row if the whole interval is below 1.

| Study | Our design | Rows | Speed-up | Rows that it loses |
|---|---|--:|--:|--:|
`

func summary(studies []study, seed string) string {
	var overview, notes, details strings.Builder
	run := studies[0].Run
	fmt.Fprintf(&overview, preface, seed, run.Machine.CPU, run.Machine.Cores, run.Revisions[0].GoVersion)
	for _, s := range studies {
		contests := s.contests(isAblation)
		ours, losses := sized(contests)[0].ours, 0
		fmt.Fprintf(&details, "\n## %s\n\n| Row | Strongest rival | Speed-up of `%s` | |\n|---|---|--:|---|\n", s.name, ours)
		for _, c := range contests {
			if !c.isSized() {
				fmt.Fprintf(&details, "| `%s` | | | too few samples |\n", c.row)
				continue
			}
			mark := ""
			if c.lost() {
				mark, losses = "loses", losses+1
			}
			fmt.Fprintf(&details, "| `%s` | `%s` | %s | %s |\n", c.row, c.rival, times(c.speedup), mark)
		}
		fmt.Fprintf(&overview, "| [%s](%[1]s/report.md) | `%s` | %d of %d | **%s** | %d |\n", s.name, ours, len(sized(contests)), len(contests), meanOf(contests), losses)
		if slices.ContainsFunc(contests, func(c contest) bool { return c.rival == floor }) {
			fmt.Fprintf(&notes, "\n`%s` holds only memory and cores. Against the designs that hold any type, `%s` has %s.\n",
				floor, ours, meanOf(s.contests(func(side string) bool { return side == floor })))
		}
		if s.name == "cycle" {
			cycleTables(&details, s)
		}
	}
	return overview.String() + notes.String() + details.String()
}

// stacks are the cycle's, in the order of docs/suite.md.
var stacks = []string{"baseline", "shipped", "small-fixes", "tickets", "rivals", "incremental"}

func cycleTables(w *strings.Builder, s study) {
	var gains, worth strings.Builder
	for _, t := range s.Tables {
		if !racesOurs(t) || !contestOf(t, isAblation).isSized() {
			continue
		}
		sides := map[string]compare.Standing{}
		for _, standing := range t.Standings {
			sides[standing.Entry.Side] = standing
		}
		gain := func(from, to string) string { return figure(t.Margin(sides[from], sides[to]).Ratio) + "×" }
		fmt.Fprintf(&gains, "| `%s` |", rowName(t))
		for _, stack := range stacks {
			if stack != "shipped" {
				fmt.Fprintf(&gains, " %s |", gain("shipped", stack))
			}
		}
		gains.WriteString("\n")
		for _, side := range slices.Sorted(maps.Keys(sides)) {
			if family, ok := strings.CutPrefix(side, "only-"); ok {
				fmt.Fprintf(&worth, "| `%s` | %s | %s | %s |\n", rowName(t), family, gain("baseline", side), gain("without-"+family, "incremental"))
			}
		}
	}
	fmt.Fprintf(w, "\nEach stack's speed, as a multiple of `shipped`'s. The cycle is a model, so these are not YuniKorn's gains.\n\n"+
		"| Scenario | `baseline` | `small-fixes` | `tickets` | `rivals` | `incremental` |\n|---|--:|--:|--:|--:|--:|\n%s\n"+
		"What our design of each family is worth, against that family's baseline:\n\n"+
		"| Scenario | Family | Added to `baseline`, faster by | Taken from `incremental`, slower by |\n|---|---|--:|--:|\n%s", &gains, &worth)
}
