package report

import "github.com/benchrun/benchrun/internal/record"

// worthNaming picks the unmeasured functions that the patch edited, or else a few of the others.
// One new field changes every function that uses its struct.
func worthNaming(unmeasured []record.Change) []record.Change {
	if edited := filter(unmeasured, func(c record.Change) bool { return c.Touched }); len(edited) > 0 {
		return edited
	}
	return unmeasured[:min(len(unmeasured), mostNamed)]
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
	if changes := run.Unmeasured(); len(changes) > 0 {
		named := worthNaming(changes)
		sites := limited(mapped(named, func(c record.Change) phrase { return changeSite(run, c) }), mostNamed)
		if others := len(changes) - len(named); others > 0 {
			sites = append(sites, sayf("%d more that changed only with something that they use", others))
		}
		d.alerts = append(d.alerts, alert{
			label: "not measured", tone: doubt,
			text: sayf("no benchmark of this run times %d of %s: %s", len(changes), count(len(run.Changed), "changed function"), list(sites, len(sites))),
		})
	}
}

func unmeasuredAnnotations(run *record.Run) []Annotation {
	return mapped(worthNaming(run.Unmeasured()), func(c record.Change) Annotation {
		return Annotation{
			Level: "warning", Title: "not measured", File: plain(c.File), Line: c.Line,
			Message: (changeSite(run, c) + " changed, and no benchmark of this run times it.").text(),
		}
	})
}
