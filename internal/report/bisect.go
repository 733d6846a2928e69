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
	d.addTimelines()
}

// confirms reports whether m is a bisection's second look at a benchmark, between neighbouring commits.
func (d *document) confirms(m *match) bool {
	g, groups := m.table.Group, d.res.Run.Groups
	return g == groups[len(groups)-1] && slices.ContainsFunc(groups[:len(groups)-1], func(searched *record.Group) bool {
		return searched.Package == g.Package && searched.Name == g.Name
	})
}
