//go:build !linux

package proc

import (
	"context"
	"os/exec"
	"time"
)

// Run runs the program, and ends whatever it leaves in its group.
func (t Timed) Run(ctx context.Context) (Usage, error) {
	cmd := Command(ctx, t.Args[0], t.Args[1:]...)
	if cmd.Dir, cmd.Env, cmd.Stderr = t.Dir, t.Env, t.Output; !t.Quiet {
		cmd.Stdout = t.Output
	}
	began := time.Now()
	if err := Run(cmd); err != nil {
		return Usage{}, err
	}
	state := cmd.ProcessState
	return Usage{Wall: time.Since(began), CPU: state.UserTime() + state.SystemTime(), Peak: peakOf(state)}, nil
}

// Mark does nothing, since only Linux can find the descendants that leave a group.
func Mark(*exec.Cmd) (sweep func()) { return func() {} }
