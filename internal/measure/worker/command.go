package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/saved"
	"github.com/benchrun/benchrun/internal/system/proc"
	"github.com/benchrun/benchrun/internal/system/watch"
)

// A Command is one side's whole program. One run of it is one operation, or if it prints
// Go benchmark lines, one sample of each of those. It is safe for concurrent use.
type Command struct {
	Args, Env []string
	// Dir is where it runs, and Root the folder that its output gives paths relative to.
	Dir, Root string
	Timeout   time.Duration
	// Procs is the GOMAXPROCS suffix that its lines' names may have.
	Procs int

	mu sync.Mutex
	// unread has, by name, the printed results that no call has taken yet. So one run serves all its rows.
	unread map[string][]Result
}

// Whole is the name of the one leaf of a command that prints no results.
const Whole = ""

// Prepare runs a command that is not measured, such as a build.
func (r *Runner) Prepare(ctx context.Context, c *Command) error {
	_, _, err := c.run(ctx, r, Request{}, true)
	return err
}

// DiscoverCommand runs a command, and returns its leaves. One that fails has the leaf Whole, with the failure.
func (r *Runner) DiscoverCommand(ctx context.Context, c *Command) ([]*Leaf, error) {
	usage, output, err := c.run(ctx, r, Request{}, true)
	whole := &Leaf{Command: c, First: resultOf(usage, false)}
	if errors.As(err, &whole.Failure) {
		return []*Leaf{whole}, nil
	} else if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(output) {
		r.noteDirection(line)
	}
	names, results := c.printed(output, usage)
	if len(names) > MostBenchmarks {
		return nil, ErrTooMany
	} else if names == nil {
		whole.Writes = r.writes(ctx, c)
		return []*Leaf{whole}, context.Cause(ctx)
	}
	leaves := make([]*Leaf, len(names))
	for i, name := range names {
		leaves[i] = &Leaf{Name: name, Command: c, First: results[i], Place: i}
	}
	return leaves, nil
}

// writes reports whether a command changes a file outside its temporary folder, or could not be watched.
func (r *Runner) writes(ctx context.Context, c *Command) bool {
	tempDir, err := r.newTempDir()
	if err != nil {
		return true
	}
	defer os.RemoveAll(tempDir)
	ctx, cancel := WithTimeout(ctx, c.Timeout)
	defer cancel()
	cmd := proc.Command(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Err = c.Dir, slices.Concat(c.Env, tempSettings(tempDir)), nil
	defer proc.Mark(cmd)()
	files, started, unseen := map[string]bool{}, time.Now(), false
	err = watch.Run(cmd, func(access watch.Access, file string) {
		unseen = unseen || access == watch.Unseen
		files[filepath.Clean(file)] = true
	})
	return err != nil || unseen || r.wroteOutside(slices.Collect(maps.Keys(files)), started)
}

// run runs the command once. It keeps standard output only if asked, since a pipe slows a program that prints much.
func (c *Command) run(ctx context.Context, r *Runner, q Request, listen bool) (proc.Usage, []byte, error) {
	tempDir, err := r.newTempDir()
	if err != nil {
		return proc.Usage{}, nil, err
	}
	defer os.RemoveAll(tempDir)
	limited, cancel := WithTimeout(ctx, c.Timeout)
	defer cancel()
	var output proc.Output
	t := proc.Timed{Args: c.Args, Dir: c.Dir, Env: slices.Concat(c.Env, tempSettings(tempDir)), Output: &output, Quiet: !listen, Ready: q.Meet}
	if q.Pin {
		t.Core = &q.Core
	}
	usage, err := t.Run(limited)
	if err == nil || interrupted(ctx) != nil {
		return usage, output.Bytes(), interrupted(ctx)
	}
	err = cmp.Or(context.Cause(limited), err)
	return usage, nil, &Failure{State: record.Failed, Exit: err, Output: quote(Excerpt(output.Bytes())+"\n"+err.Error(), tempDir, c.Root)}
}

// resultOf is a whole run as one operation. On a shared core its time is its CPU time.
func resultOf(u proc.Usage, pinned bool) Result {
	r := Result{N: 1, Timed: max(1, u.Wall), Wall: u.Wall, Window: &Window{Pinned: pinned, Own: u.CPU}}
	if pinned {
		r.Timed = max(1, u.CPU)
	}
	r.Values = append([]record.Value{{Unit: metric.Time, Amount: float64(r.Timed)}, {Unit: metric.CPUTime, Amount: float64(u.CPU)}}, peakOf(u)...)
	return r
}

func peakOf(u proc.Usage) []record.Value {
	if u.Peak == 0 {
		return nil
	}
	return []record.Value{{Unit: metric.Peak, Amount: float64(u.Peak)}}
}

// printed reads the benchmark lines of a run. Each gets the run's peak memory, and an equal part of its time.
func (c *Command) printed(output []byte, u proc.Usage) (names []string, results []Result) {
	lines, taken := saved.Results(bytes.NewReader(output)), map[string]bool{}
	for _, line := range lines {
		name := strings.TrimSuffix(line.Name, "-"+strconv.Itoa(c.Procs))
		if taken[name] {
			name += "/pkg=" + path.Base(line.Package)
		}
		part := max(1, u.Wall/time.Duration(len(lines)))
		r := Result{N: 1, Timed: part, Wall: part, Values: line.Values}
		if r.Value(metric.Peak) == 0 {
			r.Values = append(r.Values, peakOf(u)...)
		}
		names, results, taken[name] = append(names, name), append(results, r), true
	}
	return names, results
}

func (c *Command) call(ctx context.Context, r *Runner, name string, q Request) (Result, error) {
	if name == Whole {
		usage, _, err := c.run(ctx, r, q, false)
		return resultOf(usage, q.Pin), err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unread[name]) == 0 {
		usage, output, err := c.run(ctx, r, q, true)
		if err != nil {
			return Result{}, err
		}
		if c.unread == nil {
			c.unread = map[string][]Result{}
		}
		names, results := c.printed(output, usage)
		for i, printed := range names {
			c.unread[printed] = append(c.unread[printed], results[i])
		}
		if len(c.unread[name]) == 0 {
			why := fmt.Sprintf("%s\nthe command ended without a result for %s", Excerpt(output), name)
			return Result{}, &Failure{State: record.Failed, Output: quote(why, r.scratch, c.Root)}
		}
	}
	first := c.unread[name][0]
	c.unread[name] = c.unread[name][1:]
	return first, nil
}
