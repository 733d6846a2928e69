package testbin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/proc"
	"github.com/benchrun/benchrun/internal/record"
)

// process is a started test binary.
type process struct {
	spec    Spec
	out     *transcript
	started time.Time
	tempDir string
	// release lets a process in hook.Share mode open its timed window.
	release io.Closer
	done    chan struct{}

	// These are set when done closes.
	wall time.Duration
	exit error
}

// ErrTimeout is wrapped by the Failure of a benchmark that outlived its Timeout.
var ErrTimeout = errors.New("timed out")

func (r *Runner) start(ctx context.Context, spec Spec, selection []string) (*process, error) {
	r.processes++
	p := &process{spec: spec, tempDir: filepath.Join(r.scratch, strconv.Itoa(r.processes)), done: make(chan struct{})}
	if err := os.Mkdir(p.tempDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w; free some space or set TMPDIR", err)
	}
	procs := strconv.Itoa(spec.Procs)
	args := slices.Concat(spec.Exec, []string{
		spec.Path, "-test.run=^$", "-test.paniconexit0", "-test.v", "-test.benchmem",
		"-test.cpu=" + procs, "-test.benchtime=" + strconv.Itoa(spec.N) + "x",
	}, selection, spec.Flags, r.Flags)
	limited, stop := context.WithCancelCause(ctx)
	deadline := time.AfterFunc(spec.Timeout, func() { stop(ErrTimeout) })
	cancel := func() { deadline.Stop(); stop(nil) }
	cmd := proc.Command(limited, args[0], args[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = append(slices.Clip(spec.Env), "GOMAXPROCS="+procs, "TMPDIR="+p.tempDir, "TMP="+p.tempDir, "TEMP="+p.tempDir)
	config := spec.Hook
	config.Token, config.Target, config.Twin = "benchrun-"+rand.Text(), spec.Name, spec.Twin
	if config.Mode != "" {
		cmd.Env = append(cmd.Env, hook.Env+"="+config.String())
	}
	p.out = newTranscript(config.Token, spec.Procs)
	// The timeout is for one benchmark, and discovery runs many in a process.
	p.out.began = func() { deadline.Reset(spec.Timeout) }
	cmd.Stdout, cmd.Stderr = p.out, p.out
	var wait func() error
	var err error
	if config.Mode == hook.Share {
		p.release, err = cmd.StdinPipe()
	}
	p.started = time.Now()
	if err == nil {
		wait, err = proc.Start(cmd)
	}
	if err != nil {
		cancel()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, fmt.Errorf("cannot start the benchmark: %w; check -exec, GOOS and GOARCH", err)
	}
	go func() {
		defer close(p.done)
		defer cancel()
		p.exit, p.wall = wait(), time.Since(p.started)
		if p.exit != nil && errors.Is(context.Cause(limited), ErrTimeout) {
			p.exit = fmt.Errorf("%w after %v; it hangs, or needs a longer -timeout", ErrTimeout, spec.Timeout)
		}
		p.out.flush()
		_ = os.RemoveAll(p.tempDir) // Close sweeps up what is left
	}()
	return p, nil
}

// result waits for the process, and accepts its figures only if all went well.
func (p *process) result(ctx context.Context) (Result, error) {
	<-p.done
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	calls := p.out.calls()
	i := slices.IndexFunc(calls, func(c *call) bool { return c.name == p.spec.Name })
	switch {
	case p.exit != nil || slices.ContainsFunc(calls, func(c *call) bool { return c.state == failed }):
		return Result{}, p.failure(p.out.tail.String())
	case i >= 0 && calls[i].state == leaf && calls[i].result.N == p.spec.N:
		result := calls[i].result
		result.Wall = p.wall
		return result, nil
	case slices.ContainsFunc(calls, func(c *call) bool { return c.state == skipped }):
		return Result{}, &Failure{State: record.Skipped, Output: record.Redact(p.out.tail.String())}
	}
	return Result{}, p.failure(p.out.tail.String() + "\nthe process ended without a result for " + p.spec.Name)
}

func (p *process) failure(output string) *Failure {
	if p.exit != nil {
		output += "\n" + p.exit.Error()
	}
	return &Failure{State: record.Failed, Output: record.Redact(strings.TrimSpace(output)), Exit: p.exit}
}
