package report

import (
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// Annotation is a message for a CI service to show beside the code. Its text
// has no control characters but the newlines of Message, and is not yet escaped
// for any service.
type Annotation struct {
	// Level is "error" or "warning".
	Level string
	Title string
	// File and Line are those of the likeliest cause, where one is known.
	File    string
	Line    int
	Message string
}

// mostAnnotations is how many of one level GitHub shows for a step.
const mostAnnotations = 10

// Annotations returns the run's bad news, worst first: errors for what blocks
// the change, and warnings for other losses and for what could not be judged.
func Annotations(res *compare.Result) []Annotation {
	var all []Annotation
	for _, reason := range res.Errors {
		all = append(all, Annotation{Level: "error", Title: "benchrun", Message: plain(reason)})
	}
	names := newNamer(res)
	for _, r := range res.Waived {
		all = append(all, Annotation{Level: "warning", Title: "the change loosens the policy", Message: waiver(names, r).text()})
	}
	for _, m := range sortedWorstFirst(matchesOf(res)) {
		if m.lead.Blocks == "" && (!judgesChange(res.Run) || m.news() > unclear) {
			continue
		}
		a := Annotation{Level: "warning", Title: m.label.text() + ": " + newsStyle[m.news()].label}
		if m.lead.Blocks != "" {
			a.Level = "error"
		}
		var lines []string
		var causes []record.Cause
		for _, r := range m.rowsWith(m.news()) {
			lines, causes = append(lines, rowDetails(r)...), append(causes, r.Causes...)
		}
		a.Message = clip(strings.Join(distinct(lines), "\n"), 2000)
		if causes != nil {
			// A touched function is in the diff, where a reviewer will see the note.
			c := causes[max(0, slices.IndexFunc(causes, func(c record.Cause) bool { return c.Touched }))]
			a.File, a.Line = plain(c.File), c.Line
		}
		all = append(all, a)
	}
	for _, reason := range res.Missing {
		all = append(all, Annotation{Level: "error", Title: "no evidence", Message: plain(reason)})
	}
	all = append(all, unmeasuredAnnotations(res.Run)...)
	var kept []Annotation
	for _, level := range partition(all, func(a Annotation) string { return a.Level }) {
		kept = append(kept, level[:min(len(level), mostAnnotations)]...)
	}
	return kept
}

// rowDetails says all about one row in plain lines, its verdict first.
func rowDetails(r *compare.Row) []string {
	figures := optionalAmount(r.HeadValue, r.Unit)
	if r.BaseValue != nil && r.HeadValue != nil {
		figures = movement(r)
	}
	if hasBounds(r) {
		figures += ", interval " + interval(r)
	}
	lines := []phrase{join(filter([]phrase{verdict(r), figures}, func(p phrase) bool { return p != "" }), ": ")}
	for i, c := range leadingCauses(r, 3) {
		lines = append(lines, join(append([]phrase{causeLine(r, c, i == 0)}, reasonsFor(c)...), "; "))
	}
	if r.Accepted != "" {
		lines = append(lines, "accepted: "+prose(r.Accepted))
	}
	if r.Missing != "" {
		lines = append(lines, sayf("%s; %s", r.Missing, r.Remedy))
	}
	return slices.Concat(mapped(lines, phrase.text), mapped(r.Notes, plain), plainLines(r.Output))
}
