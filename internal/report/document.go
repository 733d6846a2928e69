package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// document is what a report says, before it has a format.
type document struct {
	res     *compare.Result
	names   namer
	matches []*match
	sweeps  []compare.Sweep
	// dir is the run folder as seen from the report.
	dir string

	headline phrase
	tone     tone
	// tally counts the verdicts, where there are several kinds.
	tally phrase
	// errors come before the conclusion: waived losses, and why the run fell short.
	errors []alert
	// findings are the conclusion: by how much and why, a sentence or two each.
	findings []phrase
	// alerts say what was not measured, and next what to do.
	alerts   []alert
	next     []phrase
	sections []*section
	reasons  []explanation
}

func newDocument(res *compare.Result, dir string) *document {
	d := &document{res: res, dir: dir, names: newNamer(res), matches: matchesOf(res)}
	d.raiseWaived()
	for _, reason := range res.Errors {
		d.errors = append(d.errors, remark("error", bad, reason))
	}
	for _, reason := range res.Missing {
		d.alerts = append(d.alerts, remark("no evidence", doubt, reason))
	}
	switch res.Run.Kind {
	case record.Ranking, record.Exec:
		d.describeRanking()
	case record.History:
		d.describeHistory()
	case record.Bisect:
		d.describeBisect()
	case record.Selftest:
		d.describeSelftest()
	default:
		d.describeComparison()
	}
	for _, notice := range res.Run.Notices {
		d.alerts = append(d.alerts, remark("note", "", notice))
	}
	switch gate := res.Run.Kind == record.Gate; {
	case res.Outcome == compare.Error && gate && having(d.matches, broken) == nil:
		d.headline, d.tone = "Inconclusive: "+d.headline, doubt
	case res.Outcome == compare.Error:
		d.headline, d.tone = "Error: "+d.headline, bad
	case res.Outcome == compare.Regression && gate:
		d.headline = "Gate failed. " + d.headline
	}
	d.sections = slices.DeleteFunc(d.sections, func(s *section) bool { return len(s.items) == 0 })
	return d
}

func (d *document) find(format string, args ...any) {
	d.findings = append(d.findings, sayf(format, args...))
}
