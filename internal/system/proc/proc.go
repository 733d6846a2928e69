// Package proc starts child processes that never outlive their use: they and
// their own children end with the context, and with benchrun however it dies.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Command is exec.CommandContext for a process that leads its own group.
// Run it with Start or Run.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	isolate(cmd)
	return cmd
}

// Start starts cmd. The function that it returns waits for it, ends whatever it
// left running, and then waits for the last of its output.
func Start(cmd *exec.Cmd) (wait func() error, err error) {
	var out relay
	together := cmd.Stderr == cmd.Stdout
	cmd.Stdout = out.to(cmd.Stdout)
	if together {
		cmd.Stderr = cmd.Stdout
	} else {
		cmd.Stderr = out.to(cmd.Stderr)
	}
	if err = out.err; err == nil {
		err = cmd.Start()
	}
	closeAll(out.writeEnds)
	if err != nil {
		out.finish()
		return nil, err
	}
	forget := watch(cmd.Process.Pid)
	return func() error {
		err := cmd.Wait()
		_ = killGroup(cmd.Process) // usually nothing is left to kill
		forget()
		out.finish()
		return err
	}, nil
}

// Run starts cmd and waits for it.
func Run(cmd *exec.Cmd) error {
	wait, err := Start(cmd)
	if err != nil {
		return err
	}
	return wait()
}

// relay copies a process's output. Package exec's own copying would either wait
// for a grandchild that holds the pipe, or drop output on a busy machine.
type relay struct {
	readEnds, writeEnds []*os.File
	copies              sync.WaitGroup
	err                 error
}

func (r *relay) to(w io.Writer) io.Writer {
	if w == nil {
		return nil
	}
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		r.err = errors.Join(r.err, err)
		return nil
	}
	r.readEnds, r.writeEnds = append(r.readEnds, readEnd), append(r.writeEnds, writeEnd)
	r.copies.Go(func() { _, _ = io.Copy(w, readEnd) }) // the writers are in memory, so only finish can cut it short
	return writeEnd
}

// escapee is how long a descendant that left the group may hold the output open.
const escapee = 3 * time.Second

func (r *relay) finish() {
	timer := time.AfterFunc(escapee, func() { closeAll(r.readEnds) })
	r.copies.Wait()
	timer.Stop()
	closeAll(r.readEnds)
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close() // a pipe has nothing to flush
	}
}

// TempDir makes a temporary folder that does not outlast a benchrun that is killed.
// Only the run that made a folder ever removes it.
func TempDir(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err == nil {
		removeAtExit(dir)
	}
	return dir, err
}
