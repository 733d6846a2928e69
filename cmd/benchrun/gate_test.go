package main

import (
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

func TestThePolicyFile(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- more_test.go --
package m

import "testing"

func BenchmarkLoose(b *testing.B)    { BenchmarkWork(b) }
func BenchmarkAccepted(b *testing.B) { BenchmarkWork(b) }
func BenchmarkExcluded(b *testing.B) { panic("it ran") }

func BenchmarkScore(b *testing.B) {
	BenchmarkWork(b)
	b.ReportMetric(Cost, "points")
}

func BenchmarkSkips(b *testing.B) {
	if Cost > 1 {
		b.Skip()
	}
	BenchmarkWork(b)
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p.writeFile(".benchrun.toml", `
[better]
points = "higher"

[[rule]]
benchmark = 'Loose|Score'
unit = "cost/op"
threshold = "500%"

[[exclude]]
benchmark = 'Excluded'

[[accept]]
benchmark = 'Accepted'
reason = "worth it"

[[accept]]
benchmark = 'Misspelt'
reason = "stale"
`)
	r := p.quick("gate").wantExit(1).wantText("edits the policy file", "Misspelt")
	r.wantBenchmarks("Work", "Loose", "Accepted", "Score", "Skips")
	r.wantVerdict("Loose", "cost/op", compare.Same)
	r.wantVerdict("Score", "points", compare.Better)
	if row := r.wantVerdict("Accepted", "cost/op", compare.Worse); row.Accepted != "worth it" || row.Blocks != "" {
		t.Errorf("the acceptance did not apply: %+v", row)
	}
	p.quick("gate", "-bench=Accepted").wantExit(0)
	p.quick("gate", "-bench=Accepted|Skips").wantExit(2).wantText("skips at head", "[[accept]]")
	p.quick("gate", "-bench=Accepted|Skips", "-strict").wantExit(1)
	p.quick("gate", "-bench=Excluded").wantExit(2).wantText("leaves out every benchmark")
	p.writeFile(".benchrun.toml", "\ntreshold = \"5%\"\n")
	p.quick("gate").wantExit(2).wantText(".benchrun.toml:2", "treshold")
}

func TestGitHubActions(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark)
	first := p.git("rev-parse", "HEAD")
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p.commit("slower")
	last := p.commit("nothing")
	p = p.with("GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH="+p.path("../event.json"), "GITHUB_STEP_SUMMARY="+p.path("../summary.md"))

	// A push of two commits to the default branch, with no token to comment with.
	p.writeFile("../event.json", `{"before": "`+first+`", "repository": {"default_branch": "main"}}`)
	p.quick("gate").wantExit(1).wantText("::error ", first[:12]).wantValues("Work", "cost/op", 1, 4)
	if summary := p.read("../summary.md"); !strings.Contains(summary, "Work") || !strings.Contains(summary, "worse") {
		t.Errorf("the step summary lacks the regression:\n%s", summary)
	}

	p.writeFile("../event.json", `{"pull_request": {"base": {"sha": "`+first+`"}, "head": {"sha": "`+last+`"}}}`)
	p.with("GITHUB_STEP_SUMMARY=" + p.path("../no/such/folder")).quick("gate").wantExit(1).wantText("cannot write the step summary")

	p.with("GITHUB_ACTIONS=").quick("gate").wantExit(0).wantText("parent").wantUnsampled("Work")
}
