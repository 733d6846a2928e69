package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/montanaflynn/stats"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

var (
	ownDesigns = []string{"bitmap", "flat", "dense", "watch", "incremental"}
	// references are neither ours nor from a ticket.
	references = []string{"fixed", "snapshot"}
	// addedOps were written after our designs, to make them lose, and stay out of the means.
	addedOps = []string{
		"many-priorities", "load-reversed", "load-read", "replace-read", "walk-changed",
		"fit-first-lacks", "min-sparse", "shares-tied", "node-writes", "pod-writes", "opposed", "arrival-storm",
	}
)

// contest is our design against the best ticket design of one row.
type contest struct {
	row, op, ours, rival string
	speedup              float64
	allocates            bool
}

func contestOf(t *compare.Table) (c contest) {
	_, c.row, _ = strings.Cut(t.Group.Name, "/")
	c.op, _, _ = strings.Cut(strings.TrimPrefix(c.row, "op="), "/")
	var ours, best float64
	for _, s := range t.Standings {
		switch side := s.Entry.Side; {
		case slices.Contains(ownDesigns, side):
			allocs, _ := stats.Median(t.Group.Values(s.Entry, metric.Allocs))
			c.ours, ours, c.allocates = side, s.Time, allocs >= 0.01
		case !slices.Contains(references, side) && (best == 0 || s.Time < best):
			c.rival, best = side, s.Time
		}
	}
	c.speedup = best / ours
	return c
}

// figure has three significant digits and no exponent.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func summary(studies []study, seed string) string {
	var b, details strings.Builder
	run := studies[0].Run
	fmt.Fprintf(&b, "# Results\n\nWritten by `make evidence` with `BENCH_SEED=%s`, a seed that no design was tuned on, on %s (%d cores) with %s.\n",
		seed, run.Machine.CPU, run.Machine.Cores, run.Revisions[0].GoVersion)
	b.WriteString("Each study's report has every interval. [docs/tickets.md](../docs/tickets.md) holds the tickets' claims against them.\n\n" +
		"The speed-up is that of our design over whichever ticket design is fastest in each row, as a geometric mean.\n" +
		"Rows that were added later to make our designs lose are listed apart.\n\n" +
		"| Study | Our design | Rows | Speed-up | Rows where it is slower | Rows where it allocates |\n|---|---|--:|--:|--:|--:|\n")
	for _, s := range studies {
		if s.name == "cycle" {
			cycleTables(&details, s)
		} else {
			familyTables(&b, &details, s)
		}
	}
	return b.String() + details.String()
}

func familyTables(overview, details *strings.Builder, s study) {
	var speedups []float64
	var contests []contest
	slower, allocating := 0, 0
	for _, t := range s.Tables {
		c := contestOf(t)
		if contests = append(contests, c); slices.Contains(addedOps, c.op) {
			continue
		}
		if speedups = append(speedups, c.speedup); c.speedup < 1 {
			slower++
		}
		if c.allocates {
			allocating++
		}
	}
	mean, _ := stats.GeometricMean(speedups) // times are positive
	fmt.Fprintf(overview, "| [%s](%[1]s/report.md) | `%s` | %d | **%s×** | %d | %d |\n", s.name, contests[0].ours, len(speedups), figure(mean), slower, allocating)
	fmt.Fprintf(details, "\n## %s\n\n| Row | Best ticket design | Speed-up of `%s` |\n|---|---|--:|\n", s.name, contests[0].ours)
	for _, added := range []bool{false, true} {
		for _, c := range contests {
			if slices.Contains(addedOps, c.op) == added {
				fmt.Fprintf(details, "| %s`%s` | `%s` | %s× |\n", map[bool]string{true: "Added: "}[added], c.row, c.rival, figure(c.speedup))
			}
		}
	}
}

func cycleTables(w *strings.Builder, s study) {
	var rates, worth strings.Builder
	for _, t := range s.Tables {
		nanos, rate := map[string]float64{}, map[string]float64{}
		for _, standing := range t.Standings {
			nanos[standing.Entry.Side] = standing.Time
		}
		for _, r := range t.Rows {
			if r.Unit == "placements/s" && r.BaseValue != nil && r.HeadValue != nil {
				rate[r.Base], rate[r.Head] = *r.BaseValue, *r.HeadValue
			}
		}
		_, row, _ := strings.Cut(t.Group.Name, "/")
		if nanos["tickets"] > 0 {
			baseline := "not run"
			if rate["baseline"] > 0 {
				baseline = figure(rate["baseline"])
			}
			fmt.Fprintf(&rates, "| `%s` | %s | %s | %s | **%s×** |\n", row, baseline, figure(rate["tickets"]), figure(rate["incremental"]), figure(nanos["tickets"]/nanos["incremental"]))
		}
		for _, side := range slices.Sorted(maps.Keys(nanos)) {
			if family, ok := strings.CutPrefix(side, "only-"); ok {
				fmt.Fprintf(&worth, "| `%s` | %s | %s× | %s× |\n", row, family, figure(nanos["baseline"]/nanos[side]), figure(nanos["without-"+family]/nanos["incremental"]))
			}
		}
	}
	fmt.Fprintf(w, "\n## [cycle](cycle/report.md)\n\nPlacements per second in a model of the loop. They compare designs, and are not YuniKorn's rate.\n\n"+
		"| Scenario | `baseline` | `tickets` | `incremental` | Ours over `tickets` |\n|---|--:|--:|--:|--:|\n%s\n"+
		"What each family's best design is worth:\n\n"+
		"| Scenario | Family | Added to `baseline`, faster by | Taken from `incremental`, slower by |\n|---|---|--:|--:|\n%s", &rates, &worth)
}
