//go:build unix

package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type step struct {
	ID, If, Run, Uses string
	Env, With         map[string]string
}

// A runner plays action.yml as GitHub would for pull request 7, with the
// stand-ins in testdata for go, gh and benchrun.
type runner struct {
	t    *testing.T
	fake string // the stand-ins' state, which outlives a job
}

type job struct {
	values map[string]string // by expression, such as inputs.name
	failed bool
	log    string
}

func newRunner(t *testing.T, comments string) runner {
	for _, tool := range []string{"bash", "jq"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	t.Parallel()
	r := runner{t, t.TempDir()}
	write(t, filepath.Join(r.fake, "comments.json"), comments)
	return r
}

// play runs the action, with benchrun exiting with status. The settings are
// pairs of an expression and its value.
func (r runner) play(status int, settings ...string) *job {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	if err := yaml.Unmarshal([]byte(read(r.t, "../../../action.yml")), &action); err != nil {
		r.t.Fatal(err)
	}
	j := &job{values: map[string]string{"github.server_url": "https://github.com", "github.token": "writer", "github.event.pull_request.number": "7"}}
	for name, input := range action.Inputs {
		j.values["inputs."+name] = j.expand(input.Default)
	}
	for i := 0; i < len(settings); i += 2 {
		j.values[settings[i]] = settings[i+1]
	}
	for _, s := range action.Runs.Steps {
		switch {
		case !j.reaches(s):
		case s.Uses != "":
			r.transfer(j, s)
		default:
			r.shell(j, s, status)
		}
	}
	return j
}

var (
	expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)
	comparison = regexp.MustCompile(`(\S+) ([!=])= '(\w*)'`)
)

func (j *job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(e string) string { return j.values[strings.Fields(e)[1]] })
}

// reaches evaluates a condition made of comparisons joined by &&.
func (j *job) reaches(s step) bool {
	for _, m := range comparison.FindAllStringSubmatch(s.If, -1) {
		if (j.values[m[1]] == m[3]) != (m[2] == "=") {
			return false
		}
	}
	return !j.failed || strings.Contains(s.If, "!cancelled()")
}

func (r runner) shell(j *job, s step, status int) {
	if strings.Contains(s.Run, "${{") {
		r.t.Errorf("an expression is pasted into the script %q", s.Run)
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		r.t.Fatal(err)
	}
	outputs := filepath.Join(r.fake, "outputs")
	write(r.t, outputs, "")
	cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", s.Run)
	cmd.Dir = r.fake
	cmd.Env = []string{
		"PATH=" + filepath.Join(root, "internal/system/ci/testdata/bin") + ":" + os.Getenv("PATH"),
		"FAKE=" + r.fake, fmt.Sprint("STATUS=", status), "RUNNER_TEMP=" + r.fake,
		"GITHUB_ACTION_PATH=" + root, "GITHUB_OUTPUT=" + outputs,
		"GITHUB_SERVER_URL=" + j.values["github.server_url"], "GITHUB_REPOSITORY=o/r", "GITHUB_RUN_ID=1",
	}
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	log, err := cmd.CombinedOutput()
	j.log += string(log)
	j.failed = j.failed || err != nil
	for line := range strings.Lines(read(r.t, outputs)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		j.values["steps."+s.ID+".outputs."+name] = value
	}
}

// transfer stands in for the actions that upload and download artifacts.
func (r runner) transfer(j *job, s step) {
	path := j.expand(s.With["path"])
	if strings.HasPrefix(s.Uses, "actions/upload-artifact@") {
		if _, err := os.Stat(path); err == nil {
			r.copy(path, filepath.Join(r.fake, "artifacts", j.expand(s.With["name"])))
		}
		return
	}
	for _, dir := range r.artifacts(j.expand(s.With["pattern"])) {
		r.copy(dir, filepath.Join(path, filepath.Base(dir)))
	}
}

func (r runner) copy(from, to string) {
	if err := errors.Join(os.RemoveAll(to), os.CopyFS(to, os.DirFS(from))); err != nil {
		r.t.Fatal(err)
	}
}

func (r runner) artifacts(pattern string) []string {
	dirs, err := filepath.Glob(filepath.Join(r.fake, "artifacts", pattern))
	if err != nil {
		r.t.Fatal(err)
	}
	return dirs
}

// args returns what benchrun was last given, apart from -out.
func (r runner) args() []string {
	return strings.Split(strings.TrimSuffix(read(r.t, filepath.Join(r.fake, "args")), "\n"), "\n")
}

func (r runner) comments() (comments []struct{ Body string }) {
	if err := json.Unmarshal([]byte(read(r.t, filepath.Join(r.fake, "comments.json"))), &comments); err != nil {
		r.t.Fatal(err)
	}
	return comments
}
