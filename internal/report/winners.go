package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// win is a table that one side leads alone.
type win struct {
	table *compare.Table
	side  string
}

// rows are the winner's rows in one unit: none for the baseline.
func (w win) rows(unit metric.Unit) []*compare.Row {
	return filter(w.table.Rows, func(r *compare.Row) bool { return r.Head == w.side && r.Unit == unit })
}

// winsOf groups the outright wins by side, most first.
func winsOf(tables []*compare.Table) [][]win {
	var wins []win
	for _, t := range tables {
		if winners := t.Winners(); len(winners) == 1 {
			wins = append(wins, win{t, winners[0].Entry.Side})
		}
	}
	bySide := partition(wins, func(w win) string { return w.side })
	slices.SortStableFunc(bySide, func(a, b []win) int { return len(b) - len(a) })
	return bySide
}

// findWinners says what wins where, by how much and at what cost in memory.
func (d *document) findWinners(tables []*compare.Table, family phrase) {
	tables = filter(tables, func(t *compare.Table) bool { return t.Standings != nil })
	wins := winsOf(tables)
	for _, won := range wins[:min(len(wins), mostNamed)] {
		places := mapped(won, func(w win) *compare.Table { return w.table })
		d.find("%s%s is fastest%s%s.%s", family, literal(won[0].side), d.where(places, tables), margin(won), d.memoryCost(won))
	}
	leaders := func(t *compare.Table) phrase {
		sides := mapped(t.Winners(), func(s compare.Standing) phrase { return literal(s.Entry.Side) })
		slices.Sort(sides)
		if t.Unordered(1) {
			return list(sides, mostNamed) + " lead, and are not yet ordered"
		}
		return list(sides, mostNamed) + " tie for first place"
	}
	shared := partition(filter(tables, func(t *compare.Table) bool { return len(t.Winners()) > 1 }), leaders)
	slices.SortStableFunc(shared, func(a, b []*compare.Table) int { return len(b) - len(a) })
	const mostShared = 2
	for _, alike := range shared[:min(len(shared), mostShared)] {
		d.find("%s%s%s.", family, leaders(alike[0]), d.where(alike, tables))
	}
	if len(shared) > mostShared {
		d.find("%sThere is also no single winner%s.", family, d.where(slices.Concat(shared[mostShared:]...), tables))
	}
}

// where names some of all the tables, leaving out sizes where it holds at every one.
func (d *document) where(some, all []*compare.Table) phrase {
	switch {
	case d.res.Run.Kind == record.Exec && len(d.res.Tables) == 1:
		return ""
	case len(all) == 1:
		return " in " + literal(d.nameOf(all[0]))
	case len(some) == len(all):
		return sayf(" in all %d benchmarks", len(all))
	}
	oneFamily := len(partition(all, d.familyOf)) == 1
	split := func(t *compare.Table) (stem, sizes string) {
		var words, numbers []string
		for _, element := range strings.Split(t.Group.Name, "/")[1:] {
			if _, _, numeric := compare.SizeOf(element); numeric {
				numbers = append(numbers, element)
			} else {
				words = append(words, element)
			}
		}
		if !oneFamily || words == nil {
			words = slices.Insert(words, 0, d.familyOf(t))
		}
		return strings.Join(words, "/"), strings.Join(numbers, "/")
	}
	stemOf := func(t *compare.Table) string { stem, _ := split(t); return stem }
	total := map[string]int{}
	for _, t := range all {
		total[stemOf(t)]++
	}
	places := mapped(partition(some, stemOf), func(tables []*compare.Table) phrase {
		stem := stemOf(tables[0])
		if len(tables) == total[stem] {
			return literal(stem)
		}
		sizes := mapped(tables, func(t *compare.Table) phrase { _, sizes := split(t); return prose(clip(cmp.Or(sizes, "no size"), 60)) })
		return sayf("%s at %s", literal(stem), list(sizes, 3))
	})
	return sayf(" in %d of %d benchmarks (%s)", len(some), len(all), join(limited(places, mostNamed), "; "))
}

// margin says how far a winner is ahead of the runner-up.
func margin(won []win) phrase {
	margins := mapped(won, func(w win) compare.Interval { return w.table.Margin(w.table.Standings[1], w.table.Standings[0]) })
	ratios := mapped(margins, func(m compare.Interval) float64 { return m.Ratio })
	if slices.ContainsFunc(ratios, func(x float64) bool { return finite(&x) == nil }) {
		return ""
	}
	size := join(distinct([]phrase{times(slices.Min(ratios)), times(slices.Max(ratios))}), " to ")
	if only := (&compare.Row{Interval: &margins[0]}); len(won) == 1 && hasBounds(only) {
		size += " " + bounds(only, multiple)
	}
	rivals := distinct(mapped(won, func(w win) phrase { return literal(w.table.Standings[1].Entry.Side) }))
	return sayf(", %s as fast as the runner-up (%s)", size, join(limited(rivals, 3), ", "))
}

// memoryCost says what a winner allocates beside the baseline.
func (d *document) memoryCost(won []win) phrase {
	var rows []*compare.Row
	for _, w := range won {
		rows = append(rows, w.rows(metric.Bytes)...)
	}
	with := func(v compare.Verdict) []*compare.Row {
		return filter(rows, func(r *compare.Row) bool { return r.Verdict == v })
	}
	losses, gains := with(compare.Worse), with(compare.Better)
	gap := func(a, b *compare.Row) int { return cmp.Compare(*a.HeadValue-*a.BaseValue, *b.HeadValue-*b.BaseValue) }
	figures := func(r *compare.Row) phrase {
		return sayf("%s/op against %s/op", amount(*r.HeadValue, r.Unit), amount(*r.BaseValue, r.Unit))
	}
	switch {
	case len(losses) > 0 && len(won) == 1:
		return sayf(" It costs memory: %s.", figures(losses[0]))
	case len(losses) > 0:
		r := slices.MaxFunc(losses, gap)
		return sayf(" It allocates more in %d of them, most in %s: %s.", len(losses), literal(d.names.of(r.Package, r.Benchmark)), figures(r))
	case len(rows) == 0 || len(gains)+len(with(compare.Same)) < len(rows):
		return ""
	case len(gains) == 0:
		return " It allocates the same."
	case len(won) == 1:
		return sayf(" It also allocates less: %s.", figures(gains[0]))
	}
	return sayf(" It allocates less in %d of them, and more in none.", len(gains))
}

func (d *document) findCrossovers() {
	var changes []phrase
	for _, s := range d.sweeps {
		for _, c := range s.Crossovers {
			size := func(x float64) phrase { return sayf("%s=%s", clip(s.Key, 60), short(x, 6)) }
			changes = append(changes, sayf("The winner changes in %s near %s: %s leads at %s, and %s at %s.",
				literal(d.names.of(s.Package, s.Name)), size(rounded(c.At.Size)), literal(c.Before), size(c.From), literal(c.After), size(c.To)))
		}
	}
	d.findings = append(d.findings, changes[:min(len(changes), mostNamed)]...)
	if rest := len(changes) - mostNamed; rest > 0 {
		d.find("It changes in %s more.", count(rest, "place"))
	}
}
