package gobuild

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// ErrResources marks a failure that says nothing about the code, and so must not be held against any side.
var ErrResources = errors.New("the go command ran out of disk space or memory")

var outOfResources = regexp.MustCompile(`(?m)(no space left on device|disk quota exceeded|not enough space on the disk\.|cannot allocate memory|signal: killed)\r?$`)

// run returns the go command's output, or an error that holds what it complained of.
func (t *Toolchain) run(ctx context.Context, args ...string) ([]byte, error) {
	out, _, err := t.execute(ctx, nil, t.goCommand, args...)
	return out, err
}

// command is a tool as the go command would run it, with env added.
func (t *Toolchain) command(ctx context.Context, env []string, tool string, args ...string) *exec.Cmd {
	cmd := proc.Command(ctx, tool, args...)
	cmd.Dir, cmd.Env = t.Dir, slices.Concat(t.env, env, []string{"PWD=" + t.Dir, "GOTMPDIR=" + t.workDir})
	return cmd
}

func (t *Toolchain) execute(ctx context.Context, env []string, tool string, args ...string) (out []byte, log string, err error) {
	var stdout, stderr bytes.Buffer
	cmd := t.command(ctx, env, tool, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = proc.Run(cmd)
	switch {
	case ctx.Err() != nil:
		return nil, "", context.Cause(ctx)
	case err != nil && outOfResources.Match(stderr.Bytes()):
		return nil, "", fmt.Errorf("%w: %s; free some, or point BENCHRUN_CACHE and GOCACHE at a larger disk", ErrResources, outOfResources.Find(stderr.Bytes()))
	case err != nil && stderr.Len() > 0:
		return nil, "", errors.New(record.Redact(strings.TrimSpace(stderr.String())))
	case err != nil:
		return nil, "", fmt.Errorf("%s %s: %w", filepath.Base(tool), args[0], err)
	}
	return stdout.Bytes(), stderr.String(), nil
}

// GoTest runs a plain go test on the package in dir, with the user's build flags and none of ours.
// The error is the test's failure, if the context has not ended.
func (t *Toolchain) GoTest(ctx context.Context, dir string, output io.Writer, args ...string) error {
	flags := slices.Clone(t.flags.plain)
	for _, value := range t.flags.ldflags {
		flags = append(flags, "-ldflags="+value)
	}
	if t.flags.overlay != "" {
		flag, err := t.overlayFlag()
		if err != nil {
			return err
		}
		flags = append(flags, flag)
	}
	if t.exec != "" {
		flags = append(flags, "-exec="+t.exec)
	}
	cmd := proc.Command(ctx, t.goCommand, slices.Concat([]string{"test", "-vet=off"}, flags, []string{"."}, args)...)
	cmd.Dir, cmd.Env = dir, slices.Concat(t.env, t.runEnv, []string{"PWD=" + dir})
	cmd.Stdout, cmd.Stderr = output, output
	return proc.Run(cmd)
}
