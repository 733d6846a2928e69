package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/record"
)

// unmeasuredOf lists the changed functions that no benchmark runs, those that the patch edited first.
func unmeasuredOf(run *record.Run) []record.Change {
	all := run.Unmeasured()
	return slices.Concat(filter(all, func(c record.Change) bool { return c.Touched }), filter(all, func(c record.Change) bool { return !c.Touched }))
}

func changeSite(run *record.Run, c record.Change) phrase {
	text := site(record.Cause{Function: c.Function, File: c.File, Line: c.Line})
	if len(run.Revisions) > 2 {
		text += " in " + literal(c.Side)
	}
	return text
}

// raiseUnmeasured names them, since a pass says nothing of their speed.
func (d *document) raiseUnmeasured() {
	run := d.res.Run
	if changes := unmeasuredOf(run); len(changes) > 0 {
		sites := mapped(changes, func(c record.Change) phrase { return changeSite(run, c) })
		d.alerts = append(d.alerts, alert{
			label: "not measured", tone: doubt,
			text: sayf("no benchmark of this run times %d of %s: %s", len(changes), count(len(run.Changed), "changed function"), list(sites, 10)),
		})
	}
}

func unmeasuredAnnotations(run *record.Run) []Annotation {
	return mapped(unmeasuredOf(run), func(c record.Change) Annotation {
		return Annotation{
			Level: "warning", Title: "not measured", File: plain(c.File), Line: c.Line,
			Message: (changeSite(run, c) + " changed, and no benchmark of this run times it.").text(),
		}
	})
}
