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
	// findings are the conclusion, a sentence or two each.
	findings []phrase
	alerts   []alert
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
		if gap := remark("no evidence", doubt, reason); res.Outcome == compare.Regression {
			d.alerts = append(d.alerts, gap) // the loss comes first
		} else {
			d.errors = append(d.errors, gap)
		}
	}
	for _, notice := range res.Run.Notices {
		d.alerts = append(d.alerts, remark("note", "", notice))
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
	if res.Outcome == compare.Error && res.Run.Kind == record.Gate && having(d.matches, broken) == nil {
		d.headline, d.tone = "Inconclusive: "+d.headline, doubt
	} else if res.Outcome == compare.Error {
		d.headline, d.tone = "Error: "+d.headline, bad
	}
	d.sections = slices.DeleteFunc(d.sections, func(s *section) bool { return len(s.items) == 0 })
	return d
}

func (d *document) find(format string, args ...any) {
	d.findings = append(d.findings, sayf(format, args...))
}
