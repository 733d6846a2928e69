// Package ci asks the CI service what change is being built, and reports to it.
package ci

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/benchrun/benchrun/internal/source"
)

// A Service is a CI service, by its own name.
type Service string

// The services that Detect knows.
const (
	GitHub Service = "GitHub Actions"
	GitLab Service = "GitLab CI"
)

// Env is what the service says about this job. It is zero outside CI.
type Env struct {
	Service     Service
	Hint        source.Hint
	SummaryPath string // the file that GitHub shows as the step's summary
}

// Detect reads the job's environment, usually through os.Getenv.
func Detect(getenv func(string) string) (Env, error) {
	switch {
	case getenv("GITHUB_ACTIONS") == "true":
		hint, err := gitHubHint(getenv)
		return Env{Service: GitHub, Hint: hint, SummaryPath: getenv("GITHUB_STEP_SUMMARY")}, err
	case getenv("GITLAB_CI") == "true":
		return Env{Service: GitLab, Hint: gitLabHint(getenv)}, nil
	}
	return Env{}, nil
}

type gitHubEvent struct {
	Before      string
	PullRequest struct {
		Base, Head struct{ SHA string }
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	}
}

func gitHubHint(getenv func(string) string) (source.Hint, error) {
	var event gitHubEvent
	if file := getenv("GITHUB_EVENT_PATH"); file != "" {
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &event)
		}
		if err != nil {
			return source.Hint{}, fmt.Errorf("cannot read the event in GITHUB_EVENT_PATH, so name the base with -base: %w", err)
		}
	}
	hint := source.Hint{
		Base:          cmp.Or(event.PullRequest.Base.SHA, event.MergeGroup.BaseSHA, getenv("GITHUB_BASE_REF")),
		Head:          event.PullRequest.Head.SHA,
		DefaultBranch: event.Repository.DefaultBranch,
	}
	// On a pull request, "before" is only its previous version.
	if hint.Base == "" {
		hint.Before = realCommit(event.Before)
	}
	return hint, nil
}

func gitLabHint(getenv func(string) string) source.Hint {
	return source.Hint{
		// The target's commit is set only when the job builds a merged result.
		Base: cmp.Or(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
			getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")),
		Head:          getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
		Before:        realCommit(getenv("CI_COMMIT_BEFORE_SHA")),
		DefaultBranch: getenv("CI_DEFAULT_BRANCH"),
	}
}

// realCommit drops the hash of zeros by which both services say "none".
func realCommit(hash string) string {
	if strings.Trim(hash, "0") == "" {
		return ""
	}
	return hash
}
