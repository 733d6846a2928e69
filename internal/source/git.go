package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// leaked are the variables by which a hook or a shell would point git at
// another repository than the one that holds the folder we were given.
var leaked = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// passive stops git from running hooks and from doing housekeeping in the
// user's repository on our account.
var passive = []string{
	"--no-optional-locks",
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.fsmonitor=",
	"-c", "core.splitIndex=false",
	"-c", "gc.auto=0",
	"-c", "maintenance.auto=false",
}

// git says where and how to run the user's git.
type git struct {
	dir   string
	env   []string
	stdin []byte
}

func (g git) withInput(stdin []byte) git {
	g.stdin = stdin
	return g
}

// A gitError is git's own refusal, as opposed to a failure to run it.
type gitError struct{ message string }

func (e *gitError) Error() string { return e.message }

func refused(err error) bool {
	_, ok := errors.AsType[*gitError](err)
	return ok
}

// environ is this process's environment, without what would lead git from a copy to the user's repository.
func environ() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(leaked, name)
	})
}

func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(passive, args)...)
	cmd.Dir = g.dir
	cmd.Env = slices.Concat(environ(), []string{"GIT_TERMINAL_PROMPT=0"}, g.env)
	cmd.Stdin = bytes.NewReader(g.stdin)
	cmd.WaitDelay = 5 * time.Second // a filter that git started may outlive it
	return cmd
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	out, err := g.command(ctx, args...).Output()
	for args[0] == "-c" {
		args = args[2:]
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return "", &gitError{fmt.Sprintf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))}
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

// line runs a command that prints one line.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// lookup is line for a question that may have no answer, which it gives as "".
func (g git) lookup(ctx context.Context, args ...string) (string, error) {
	out, err := g.line(ctx, args...)
	if refused(err) {
		return "", nil
	}
	return out, err
}

// records runs a command whose output is ended or separated by NUL bytes.
func (g git) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// commit returns the hash of the commit that rev names, or "" if there is none.
func (g git) commit(ctx context.Context, rev string) (string, error) {
	if rev == "" || rev[0] == '-' || rev[0] == '^' {
		return "", nil
	}
	return g.lookup(ctx, "rev-parse", "--quiet", "--verify", rev+"^{commit}")
}
