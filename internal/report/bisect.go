package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/record"
)

func (d *document) describeBisect() {
	run := d.res.Run
	d.headline, d.tone = "No single commit was confirmed as the cause", doubt
	if run.Culprit != "" {
		d.headline, d.tone = "The culprit is "+literal(run.Culprit), bad
	}
	if i := slices.IndexFunc(run.Revisions, func(rev record.Revision) bool { return rev.Commit == run.Culprit }); i >= 0 && run.Culprit != "" {
		culprit := run.Revisions[i]
		if culprit.Subject != "" {
			d.headline += ": " + prose(clip(culprit.Subject, longestName))
		}
		// Its confirmation, against its parent, is the run's last table.
		at := filter(d.matches, func(m *match) bool {
			return m.entry.Side == culprit.Side && m.table == d.res.Tables[len(d.res.Tables)-1]
		})
		if having(at, better) != nil {
			d.tone = good
		}
		d.findChanges(having(at, worse, accepted), "worse")
		d.findChanges(having(at, better), "better")
	}
	// The benchmarks that were only compared at the ends share one table.
	confirmed := hasConfirmation(run.Groups)
	followed := func(m *match) bool {
		g := m.table.Group
		return len(g.Entries) > 2 || len(run.Groups) == 1 || confirmed && sameBenchmark(g, run.Groups[len(run.Groups)-1])
	}
	if run.Culprit != "" {
		d.advise("Read the commit with %s", literal("git show "+shortHash(run.Culprit)))
	}
	d.addTimelines(filter(d.matches, followed))
	others := sortedWorstFirst(filter(d.matches, func(m *match) bool { return !followed(m) }))
	ends := changeTable(filter(others, isCompared))
	ends.title = "Between the ends"
	d.sections = append(d.sections, ends)
	d.steppedOver(others, record.Failed, " did not build or run a benchmark that was not followed")
}

// confirms reports whether m is a bisection's second look at a benchmark, between neighbouring commits.
func (d *document) confirms(m *match) bool {
	return m.table == d.res.Tables[len(d.res.Tables)-1] && hasConfirmation(d.res.Run.Groups)
}

// hasConfirmation reports whether the last group repeats an earlier one's benchmark.
func hasConfirmation(groups []*record.Group) bool {
	return len(groups) > 1 && slices.ContainsFunc(groups[:len(groups)-1], func(g *record.Group) bool { return sameBenchmark(g, groups[len(groups)-1]) })
}

func sameBenchmark(a, b *record.Group) bool { return a.Package == b.Package && a.Name == b.Name }
