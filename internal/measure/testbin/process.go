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
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// process is a started test binary.
type process struct {
	spec    Spec
	out     *transcript
	started time.Time
	tempDir string
	token   string
	// input starts a shared window, and takes a serving process's requests.
	input    io.WriteCloser
	deadline *time.Timer
	kill     func()
	done     chan struct{}

	// These are set when done closes.
	wall time.Duration
	exit error
}

// ErrTimeout is wrapped by the Failure of a benchmark that outlived its Timeout.
var ErrTimeout = errors.New("timed out")

func (r *Runner) start(ctx context.Context, spec Spec, selection []string) (*process, error) {
	p := &process{spec: spec, tempDir: filepath.Join(r.scratch, strconv.FormatInt(r.processes.Add(1), 10)), done: make(chan struct{})}
	if err := os.MkdirAll(p.tempDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w; free some space or set TMPDIR", err)
	}
	procs := strconv.Itoa(spec.Procs)
	n := spec.N
	if spec.serves() || spec.Among != nil {
		n = 1
	}
	args := slices.Concat(spec.Exec, []string{
		spec.Path, "-test.run=^$", "-test.paniconexit0", "-test.v", "-test.benchmem",
		"-test.cpu=" + procs, "-test.benchtime=" + strconv.Itoa(n) + "x",
	}, selection, spec.Args, spec.Flags, r.Flags)
	limited, stop := context.WithCancelCause(ctx)
	deadline := time.AfterFunc(spec.Timeout, func() { stop(ErrTimeout) })
	cancel := func() { deadline.Stop(); stop(nil) }
	p.deadline, p.kill = deadline, cancel
	cmd := proc.Command(limited, args[0], args[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = append(slices.Clip(spec.Env), "GOMAXPROCS="+procs, "TMPDIR="+p.tempDir, "TMP="+p.tempDir, "TEMP="+p.tempDir)
	p.token = "benchrun-" + rand.Text()
	config := p.config()
	if config.Mode != "" {
		cmd.Env = append(cmd.Env, hook.Env+"="+config.String())
	}
	p.out = newTranscript(config.Token, spec.Procs)
	// The timeout is for one benchmark, and discovery runs many in a process.
	if config.Mode == hook.Discover {
		p.out.began = func() {
			if deadline.Reset(spec.Timeout); len(p.out.calls()) > MostBenchmarks {
				cancel()
			}
		}
	}
	cmd.Stdout, cmd.Stderr = p.out, p.out
	var wait func() error
	var err error
	if config.Mode == hook.Share || spec.serves() {
		p.input, err = cmd.StdinPipe()
	}
	started := time.Now()
	p.started = started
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
		p.exit, p.wall = wait(), time.Since(started)
		if p.exit != nil && errors.Is(context.Cause(limited), ErrTimeout) {
			p.exit = fmt.Errorf("%w after %v; it hangs, or needs a longer -timeout", ErrTimeout, spec.Timeout)
		}
		p.out.flush()
		_ = os.RemoveAll(p.tempDir) // Close sweeps up what is left
	}()
	return p, nil
}

func (p *process) config() hook.Config {
	config := p.spec.Hook
	config.Token, config.Target, config.Twin = p.token, p.spec.Name, p.spec.Twin
	if p.spec.serves() {
		config.Serve = p.spec.N
	} else if p.spec.Among != nil {
		config.Among = p.spec.N
	}
	return config
}

// result waits for the process, and accepts its figures only if all went well.
func (p *process) result(ctx context.Context) (Result, error) {
	if p.spec.serves() {
		return p.served(ctx)
	}
	<-p.done
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	calls := p.out.calls()
	i := slices.IndexFunc(calls, func(c *call) bool {
		// The hook keeps the other twin from running at all.
		return c.name == p.spec.Name && (c.twin == p.spec.Twin || p.out.hooked != nil)
	})
	switch {
	case p.exit != nil || slices.ContainsFunc(calls, func(c *call) bool { return c.state == failed }):
		return Result{}, p.failure(p.out.tail.String(), true)
	case i >= 0 && calls[i].state == leaf && calls[i].result.N == p.spec.N:
		result := calls[i].result
		result.Wall = p.wall
		return result, nil
	case slices.ContainsFunc(calls, func(c *call) bool { return c.state == skipped }):
		return Result{}, &Failure{State: record.Skipped, Output: p.quote(p.out.tail.String())}
	}
	return Result{}, p.failure(p.out.tail.String()+"\nthe process ended without a result for "+p.spec.Name, true)
}

// failure quotes output, and with ended also says how the process ended.
func (p *process) failure(output string, ended bool) *Failure {
	if ended && p.exit != nil {
		output += "\n" + p.exit.Error()
	}
	return &Failure{State: record.Failed, Output: p.quote(output), Exit: p.exit}
}

// quote makes output fit to be saved: without secrets, or folders that mean nothing on another machine.
func (p *process) quote(output string) string {
	output = strings.ReplaceAll(output, p.tempDir, "$TMPDIR")
	return record.Redact(strings.TrimSpace(WithoutFolder(output, p.spec.Root)))
}

// WithoutFolder makes the paths in a message relative to dir.
func WithoutFolder(text, dir string) string {
	if filepath.Dir(dir) == dir || dir == "" {
		return text
	}
	// Stack traces have slashes on every system.
	return strings.NewReplacer(dir+string(os.PathSeparator), "", filepath.ToSlash(dir)+"/", "").Replace(text)
}
