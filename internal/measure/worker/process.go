package worker

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// process is a started test binary.
type process struct {
	runner  *Runner
	spec    Spec
	tempDir string
	started time.Time
	input   io.WriteCloser
	kill    context.CancelCauseFunc
	// messages are the hook's. It is closed when the process has ended, and exit is set by then.
	messages chan message
	exit     error

	token   []byte
	partial []byte
	// plain, if set, reads the output of a binary without the hook.
	plain *plainReader
	// mu guards output, which is what was printed since takeOutput.
	mu     sync.Mutex
	output excerpt
}

// start starts a binary as go test would. With a plain reader the hook stays idle.
func (r *Runner) start(spec Spec, mode string, plain *plainReader, flags ...string) (*process, error) {
	p := &process{
		runner: r, spec: spec, plain: plain, started: time.Now(), messages: make(chan message, 16),
		token: []byte("benchrun-" + rand.Text()),
	}
	var err error
	if p.tempDir, err = r.newTempDir(); err != nil {
		return nil, err
	}
	args := slices.Concat(spec.Exec, []string{spec.Path, "-test.paniconexit0", "-test.run=^$"}, flags, spec.Args, spec.Flags, r.Flags)
	life, kill := context.WithCancelCause(context.Background())
	cmd := proc.Command(life, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, p.kill = spec.Dir, p, p, kill
	cmd.Env = append(slices.Clip(spec.Env), "GOMAXPROCS="+strconv.Itoa(spec.procs()))
	cmd.Env = append(cmd.Env, tempSettings(p.tempDir)...)
	if spec.Godebug != "" {
		cmd.Env = append(cmd.Env, "GODEBUG="+spec.Godebug+","+proc.Getenv(spec.Env, "GODEBUG"))
	}
	var wait func() error
	if plain == nil {
		cmd.Env = append(cmd.Env, hook.Env+"="+string(p.token)+" "+mode)
		p.input, err = cmd.StdinPipe()
	}
	if err == nil {
		wait, err = proc.Start(cmd)
	}
	if err != nil {
		kill(nil)
		return nil, fmt.Errorf("cannot start the benchmark: %w; check -exec, GOOS and GOARCH", err)
	}
	go func() {
		if p.exit = wait(); p.exit != nil && life.Err() != nil {
			p.exit = context.Cause(life)
		}
		kill(nil)
		p.readLine()
		_ = os.RemoveAll(p.tempDir) // the runner's Close sweeps up what is left
		close(p.messages)
	}()
	return p, nil
}

// newTempDir makes a folder for one process's temporary files.
func (r *Runner) newTempDir() (string, error) {
	dir := filepath.Join(r.scratch, strconv.FormatInt(r.processes.Add(1), 10))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w; free some space or set TMPDIR", err)
	}
	return dir, nil
}

func tempSettings(dir string) []string { return []string{"TMPDIR=" + dir, "TMP=" + dir, "TEMP=" + dir} }

// longestLine bounds memory when a benchmark prints without end.
const longestLine = 64 << 10

// Write takes the process's output as it comes.
func (p *process) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		var piece []byte
		var ended bool
		piece, rest, ended = bytes.Cut(rest, []byte("\n"))
		if p.partial = append(p.partial, piece...); len(p.partial) > 2*longestLine {
			// A result may still follow on this line, so its end is what matters.
			p.partial = append(p.partial[:0], p.partial[len(p.partial)-longestLine:]...)
		}
		if ended {
			p.readLine()
		}
	}
	return len(data), nil
}

// unitMetadata is the benchmark format's way to say which way a unit improves.
var unitMetadata = regexp.MustCompile(`^Unit\s+(\S+)\s.*\bbetter=(higher|lower)\b`)

func (r *Runner) noteDirection(line []byte) {
	if m := unitMetadata.FindSubmatch(line); m != nil {
		r.betterLock.Lock()
		defer r.betterLock.Unlock()
		if len(r.Better) < MostBenchmarks {
			r.Better[metric.Unit(m[1])] = metric.Direction(m[2])
		}
	}
}

// rateComplaint is the runtime's answer to the hook's faster CPU profile. It is never why a benchmark failed.
var rateComplaint = []byte("runtime: cannot set cpu profile rate")

func (p *process) readLine() {
	line := bytes.TrimRight(p.partial, "\r")
	p.partial = p.partial[:0]
	if text, ok := bytes.CutPrefix(line, p.token); ok {
		p.messages <- parseMessage(string(text))
		return
	}
	if len(line) == 0 || bytes.HasPrefix(line, rateComplaint) {
		return
	}
	p.mu.Lock()
	p.output.add(line)
	p.mu.Unlock()
	p.runner.noteDirection(line)
	if p.plain != nil && p.plain.read(line) {
		p.messages <- message{"": "at"}
	}
}

// next returns the next message, or nil once the process has ended. It ends one that is silent for too long.
func (p *process) next(ctx context.Context) message {
	ctx, cancel := WithTimeout(ctx, p.spec.Timeout)
	defer cancel()
	select {
	case m := <-p.messages:
		if m[""] == "hello" {
			p.say(message{"": "hello"})
			return p.next(ctx)
		}
		return m
	case <-ctx.Done():
		p.kill(context.Cause(ctx))
	}
	for range p.messages {
	}
	return nil
}

func (p *process) say(m message) {
	_, _ = io.WriteString(p.input, m.String()) // if it has died, the next message says so
}

// end hangs up, and waits until the process has gone.
func (p *process) end(ctx context.Context) {
	if p.input != nil {
		_ = p.input.Close() // it may be closed already
	}
	for count := 0; p.next(ctx) != nil; count++ {
		if count > MostBenchmarks {
			p.kill(ErrTooMany)
		}
	}
}

// takeOutput returns what was printed since the last call.
func (p *process) takeOutput() excerpt {
	p.mu.Lock()
	defer p.mu.Unlock()
	output := p.output
	p.output = excerpt{}
	return output
}

func (p *process) quote(output string) string { return quote(output, p.tempDir, p.spec.Root) }

// quote makes output fit to be saved: without secrets, or folders that mean nothing on another machine.
func quote(output, tempDir, root string) string {
	output = strings.ReplaceAll(output, tempDir, "$TMPDIR")
	return record.Redact(strings.TrimSpace(WithoutFolder(output, root)))
}

// failure quotes what was printed for a benchmark that ended in the given state.
func (p *process) failure(state record.State) *Failure {
	output := p.takeOutput()
	return &Failure{State: state, Output: p.quote(output.String())}
}

// death is the failure of a process that has ended. If it exited well, missing is what it should have given first.
func (p *process) death(missing string) *Failure {
	f := p.failure(record.Failed)
	if f.Exit = p.exit; p.exit == nil {
		p.exit = errors.New("the process ended without a result for " + record.Redact(missing))
	}
	f.Output = strings.TrimSpace(f.Output + "\n" + p.exit.Error())
	return f
}

// WithoutFolder makes the paths in a message relative to dir.
func WithoutFolder(text, dir string) string {
	if filepath.Dir(dir) == dir || dir == "" {
		return text
	}
	// Stack traces have slashes on every system.
	return strings.NewReplacer(dir+string(os.PathSeparator), "", filepath.ToSlash(dir)+"/", "").Replace(text)
}
