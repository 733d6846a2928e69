package ci

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/source"
)

const zeros = "0000000000000000000000000000000000000000"

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func detect(env map[string]string) (Env, error) {
	return Detect(func(name string) string { return env[name] })
}

func TestDetectGitHub(t *testing.T) {
	file := filepath.Join(t.TempDir(), "event.json")
	env := map[string]string{"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": file, "GITHUB_STEP_SUMMARY": "summary"}
	for event, want := range map[string]source.Hint{
		`{"before": "old", "pull_request": {"base": {"sha": "b"}, "head": {"sha": "h"}}}`: {Base: "b", Head: "h"},
		`{"merge_group": {"base_sha": "b", "head_sha": "h"}}`:                             {Base: "b"},
		`{"before": "old", "repository": {"default_branch": "dev"}}`:                      {Before: "old", DefaultBranch: "dev"},
		`{"before": "` + zeros + `", "pull_request": null}`:                               {},
	} {
		write(t, file, event)
		if got, err := detect(env); err != nil || got != (Env{GitHub, want, "summary"}) {
			t.Errorf("%s: got %+v, %v", event, got, err)
		}
	}
	write(t, file, `{"before`)
	if _, err := detect(env); err == nil || !strings.Contains(err.Error(), "-base") {
		t.Errorf("a truncated event: got %v", err)
	}
}

func TestDetectGitLab(t *testing.T) {
	env := map[string]string{"CI_COMMIT_BEFORE_SHA": "old", "CI_DEFAULT_BRANCH": "dev"}
	expect := func(job string, want Env) {
		if got, err := detect(env); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", job, got, err)
		}
	}
	expect("outside CI", Env{})
	env["GITLAB_CI"] = "true"
	expect("push", Env{Service: GitLab, Hint: source.Hint{Before: "old", DefaultBranch: "dev"}})
	env["CI_COMMIT_BEFORE_SHA"], env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = zeros, "fork"
	expect("merge request", Env{Service: GitLab, Hint: source.Hint{Base: "fork", DefaultBranch: "dev"}})
	env["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"], env["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"] = "b", "h"
	expect("merged result", Env{Service: GitLab, Hint: source.Hint{Base: "b", Head: "h", DefaultBranch: "dev"}})
}

func TestAnnotateKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	for _, err := range []error{
		Annotate(&out, Error, "A/x=1,y::z", "a,b.go", 7, "+5%0A\r\n::warning::"),
		Annotate(&out, Warning, "t", "", 7, "m"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	want := "::error title=A/x=1%2Cy%3A%3Az,file=a%2Cb.go,line=7::+5%250A%0D%0A::warning::\n::warning title=t::m\n"
	if out.String() != want {
		t.Errorf("got  %q\nwant %q", out.String(), want)
	}
}

func TestAppendSummaryKeepsWhatIsThere(t *testing.T) {
	file := filepath.Join(t.TempDir(), "summary")
	write(t, file, "earlier\n")
	for _, env := range []Env{{SummaryPath: file}, {}} {
		if err := env.AppendSummary([]byte("report")); err != nil {
			t.Fatal(err)
		}
	}
	if got := read(t, file); got != "earlier\nreport\n" {
		t.Errorf("got %q", got)
	}
}
