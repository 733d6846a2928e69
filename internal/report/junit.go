package report

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// writeJUnit has a case for each row. A row that was not judged is skipped, never passed.
func writeJUnit(out *bytes.Buffer, res *compare.Result, _ Options) error {
	var cases []junitCase
	if reasons := mapped(res.Reasons(), plain); len(reasons) > 0 {
		cases = append(cases, junitCase{Class: "benchrun", Name: "run", Error: &junitProblem{reasons[0], strings.Join(reasons, "\n")}})
	}
	for _, m := range matchesOf(res) {
		for _, r := range m.rows {
			c := junitCase{Class: plain(cmp.Or(r.Package, "benchrun")), Name: plain(r.Benchmark)}
			if r.Head != "" && (res.Run.Kind.Ranks() || len(m.table.Group.Entries) > 2) {
				c.Name += " (" + plain(r.Head) + ")"
			}
			c.Name += " " + plain(string(r.Unit))
			lines := rowDetails(r)
			problem := &junitProblem{lines[0], strings.Join(lines, "\n")}
			switch kind := newsOf(r); {
			case r.Blocks != "":
				c.Failure = problem
			case kind >= stillBroken && kind <= unclear || kind == skipped:
				c.Skipped = problem
			default:
				c.Output = problem.Detail
			}
			cases = append(cases, c)
		}
	}
	report := junitReport{junitCounts: countCases("benchrun", cases)}
	for _, suite := range partition(cases, func(c junitCase) string { return c.Class }) {
		report.Suites = append(report.Suites, junitSuite{countCases(suite[0].Class, suite), suite})
	}
	data, err := xml.MarshalIndent(report, "", " ")
	out.WriteString(xml.Header + string(data) + "\n")
	return err
}

func countCases(name string, cases []junitCase) junitCounts {
	counts := junitCounts{Name: name, Tests: len(cases)}
	for _, c := range cases {
		switch {
		case c.Failure != nil:
			counts.Failures++
		case c.Error != nil:
			counts.Errors++
		case c.Skipped != nil:
			counts.Skipped++
		}
	}
	return counts
}
