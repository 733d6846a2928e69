package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// asBenchrun makes the test binary behave as the real command.
const asBenchrun = "BENCHRUN_TEST_AS_COMMAND"

// linkers is the one folder that all projects' caches share, since each would take half a second to fill it.
var linkers string

func TestMain(m *testing.M) {
	if os.Getenv(asBenchrun) != "" {
		main()
	}
	var err error
	if linkers, err = os.MkdirTemp("", "linkers"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(linkers)
	m.Run()
}

// project is a folder of the user's, with a cache of its own.
type project struct {
	t *testing.T
	// dir is the top of the project, and where commands start.
	dir string
	// env is given to benchrun and git. Later entries win.
	env []string
}

// outerSetting matches what would let the machine that runs the tests change their outcome.
var outerSetting = regexp.MustCompile(`^(GITHUB_\w+|GITLAB_CI|CI|CI_\w+|GIT_\w+|BENCHRUN_\w+|GOFLAGS|GOWORK|GOMAXPROCS)=`)

// newModule writes a txtar archive into a new folder that is no repository.
// Unless the archive has a go.mod, the folder is the module example.com/m.
func newModule(t *testing.T, archive string) *project {
	t.Helper()
	if testing.Short() {
		t.Skip("builds and runs real benchmarks")
	}
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, dir: filepath.Join(top, "project")}
	p.env = append(slices.DeleteFunc(os.Environ(), outerSetting.MatchString),
		asBenchrun+"=1", "BENCHRUN_CACHE="+filepath.Join(top, "cache"), "GOPROXY=off",
		"GIT_CEILING_DIRECTORIES="+top, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	if err := errors.Join(os.Mkdir(p.path("../cache"), 0o700), os.Symlink(linkers, p.path("../cache/linkers"))); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(archive, "go.mod --") {
		p.writeFile("go.mod", "module example.com/m\n\ngo 1.27\n")
	}
	p.write(archive)
	return p
}

// newRepo is newModule, committed on the branch main.
func newRepo(t *testing.T, archive string) *project {
	t.Helper()
	p := newModule(t, archive)
	p.git("init", "-q", "-b", "main")
	p.commit("first")
	return p
}

// path is the full path of a name that has slashes. "../x" is a temporary place outside the project.
func (p *project) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

// write adds or replaces the files of a txtar archive.
func (p *project) write(archive string) {
	p.t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		p.writeFile(file.Name, string(file.Data))
	}
}

func (p *project) writeFile(name, text string) {
	p.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(p.path(name)), 0o777), os.WriteFile(p.path(name), []byte(text), 0o666)); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(data)
}

// replace edits a file, which must hold old.
func (p *project) replace(name, old, with string) {
	p.t.Helper()
	text := p.read(name)
	if !strings.Contains(text, old) {
		p.t.Fatalf("%s does not hold %q", name, old)
	}
	p.writeFile(name, strings.ReplaceAll(text, old, with))
}

// git returns git's trimmed output.
func (p *project) git(args ...string) string {
	p.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = p.dir, p.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// commit commits everything, and returns the hash.
func (p *project) commit(subject string) string {
	p.t.Helper()
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", subject)
	return p.git("rev-parse", "HEAD")
}

// with returns the project with more environment variables.
func (p *project) with(env ...string) *project {
	return &project{t: p.t, dir: p.dir, env: slices.Concat(p.env, env)}
}

// result is one invocation of benchrun. The exported fields are its JSON, if it printed any.
type result struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr string
	exit           int

	Outcome          compare.Outcome
	Culprit          string
	Reasons, Notices []string
	Changed          []record.Change
	Rows             []compare.Row
}

// start starts benchrun. Call wait on the result.
func (p *project) start(args ...string) *result {
	p.t.Helper()
	self, err := os.Executable()
	if err != nil {
		p.t.Fatal(err)
	}
	cmd := exec.CommandContext(p.t.Context(), self, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, new(bytes.Buffer), new(bytes.Buffer)
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	return &result{t: p.t, cmd: cmd}
}

func (r *result) wait() *result {
	r.t.Helper()
	if err := r.cmd.Wait(); r.cmd.ProcessState == nil {
		r.t.Fatal(err)
	}
	r.stdout, r.stderr = r.cmd.Stdout.(*bytes.Buffer).String(), r.cmd.Stderr.(*bytes.Buffer).String()
	r.exit = r.cmd.ProcessState.ExitCode()
	if strings.HasPrefix(r.stdout, "{") {
		if err := json.Unmarshal([]byte(r.stdout), r); err != nil {
			r.t.Fatalf("%v\n%s", err, r)
		}
	}
	return r
}

// benchrun runs benchrun with exactly these arguments.
func (p *project) benchrun(args ...string) *result {
	p.t.Helper()
	return p.start(args...).wait()
}

// quickly adds the flags that make a measuring command brief and print JSON. Those in args win.
// With so wide a threshold, only a change of several times gets a verdict that a test can rely on.
func quickly(command string, args ...string) []string {
	words := []string{command}
	for _, flag := range []string{"-format=json", "-threshold=50%", "-benchtime=2ms", "-no-profile=true"} {
		name, _, _ := strings.Cut(flag, "=")
		if !slices.ContainsFunc(args, func(arg string) bool { return arg == name || strings.HasPrefix(arg, name+"=") }) {
			words = append(words, flag)
		}
	}
	return append(words, args...)
}

// quick runs a measuring command quickly.
func (p *project) quick(command string, args ...string) *result {
	p.t.Helper()
	return p.benchrun(quickly(command, args...)...)
}
