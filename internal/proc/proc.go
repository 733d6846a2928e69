// Package proc starts child processes that never outlive their use: they and
// their own children end with the context, and with benchrun however it dies.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// Command is exec.CommandContext for a process that leads its own group.
// Run it with Start or Run.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	// A grandchild may hold the output pipe open after the child has gone.
	cmd.WaitDelay = 200 * time.Millisecond
	isolate(cmd)
	return cmd
}

// Start starts cmd. The function that it returns waits for it, then ends
// whatever it left running.
func Start(cmd *exec.Cmd) (wait func() error, err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	forget := watch(cmd.Process.Pid)
	return func() error {
		err := cmd.Wait()
		_ = killGroup(cmd.Process) // usually nothing is left to kill
		forget()
		if errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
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
