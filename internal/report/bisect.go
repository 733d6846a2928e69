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
		at := sortedWorstFirst(filter(d.matches, func(m *match) bool { return m.entry.Side == culprit.Side }))
		d.findChanges(having(at, worse, accepted), "worse")
		d.findChanges(having(at, better), "better")
	}
	d.addTimelines()
}
