package proc

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// gateScript forks a small process, which says its number on descriptor 3, waits for a line there and
// then becomes the program. The kernel starts a process's peak memory at that of whatever forked it,
// so one that benchrun started itself could never read lower than benchrun. The arguments stay text.
const gateScript = `(read -r benchrun_gate _ </proc/self/stat; echo "$benchrun_gate" >&3; read -r _ <&3 && exec "$@" 3>&-); :`

// adoptOrphans makes benchrun the parent of any descendant that loses its own, so that it can account for it and end it.
var adoptOrphans = sync.OnceValue(func() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) })

// Run runs the program. Whatever that leaves running is ended, and counted in its CPU time and memory.
func (t Timed) Run(ctx context.Context) (u Usage, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err = cmp.Or(err, adoptOrphans()); err != nil {
		return u, err
	}
	gate, theirs := os.NewFile(uintptr(pair[0]), "gate"), os.NewFile(uintptr(pair[1]), "gate")
	defer gate.Close()
	var out relay
	defer out.finish()
	shell := exec.Command("/bin/sh", append([]string{"-c", gateScript, "benchrun"}, t.Args...)...)
	shell.Dir, shell.Env, shell.ExtraFiles, shell.Stderr = t.Dir, t.Env, []*os.File{theirs}, out.to(t.Output)
	if isolate(shell); !t.Quiet {
		shell.Stdout = shell.Stderr
	}
	mark := addMark(shell)
	err = cmp.Or(out.err, shell.Start())
	if closeAll(append(out.writeEnds, theirs)); err != nil {
		return u, err
	}
	group := shell.Process.Pid
	defer watch(group)()
	defer context.AfterFunc(ctx, func() { _ = unix.Kill(-group, unix.SIGKILL) })()
	defer func() {
		_ = unix.Kill(-group, unix.SIGKILL) // usually nothing is left to kill
		for u.reap(-group) != nil {
		}
		u.sweep(mark)
	}()
	var pid int
	_, err = fmt.Fscanln(gate, &pid)
	_ = shell.Process.Kill() // which leaves its child to benchrun
	if _ = shell.Wait(); err == nil && t.Core != nil {
		var one unix.CPUSet
		one.Set(*t.Core)
		err = unix.SchedSetaffinity(pid, &one)
	}
	if err != nil {
		return u, fmt.Errorf("cannot start it: %w", err)
	}
	// A program may lead a group of its own.
	defer context.AfterFunc(ctx, func() { _ = unix.Kill(pid, unix.SIGKILL) })()
	if t.Ready != nil {
		t.Ready()
	}
	waited := cpuTimeOf(pid)
	began := time.Now()
	_, _ = gate.WriteString("\n") // if it has died, its status says so
	status := u.reap(pid)
	u.Wall, u.CPU = time.Since(began), u.CPU-waited
	return u, exitError(status)
}

// cpuTimeOf is what a process has used so far, or 0 if the kernel does not say.
func cpuTimeOf(pid int) time.Duration {
	const schedulerClock = 2
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|schedulerClock), &t)
	return time.Duration(t.Nano())
}

func exitError(status *unix.WaitStatus) error {
	switch {
	case status == nil:
		return errors.New("its exit status was lost")
	case status.Signaled():
		return fmt.Errorf("signal: %v", status.Signal())
	case status.ExitStatus() != 0:
		return fmt.Errorf("exit status %d", status.ExitStatus())
	}
	return nil
}

// reap waits for a child, or with a negative number for any in that group, and adds what it took. It returns nil if there is none.
func (u *Usage) reap(pid int) *unix.WaitStatus {
	var status unix.WaitStatus
	var took unix.Rusage
	for {
		if _, err := unix.Wait4(pid, &status, 0, &took); err == nil {
			break
		} else if !errors.Is(err, unix.EINTR) {
			return nil
		}
	}
	u.CPU += time.Duration(took.Utime.Nano() + took.Stime.Nano())
	u.Peak = max(u.Peak, int64(took.Maxrss)<<10) //nolint:unconvert // it has 32 bits on some systems
	return &status
}

// Mark returns what ends those of a command's descendants that have left its group, as a daemon does.
func Mark(cmd *exec.Cmd) (sweep func()) {
	_ = adoptOrphans() // without it there are none to find
	mark := addMark(cmd)
	return func() { new(Usage).sweep(mark) }
}

func addMark(cmd *exec.Cmd) []byte {
	mark := "BENCHRUN_COMMAND=" + rand.Text()
	cmd.Env = append(cmd.Environ(), mark)
	return []byte(mark)
}

// sweep ends the adopted processes that have a mark in their environment, and then those that they leave.
func (u *Usage) sweep(mark []byte) {
	for found := true; found; {
		found = false
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list) // its thread may have ended
			for word := range strings.FieldsSeq(string(children)) {
				env, _ := os.ReadFile("/proc/" + word + "/environ")
				if pid, _ := strconv.Atoi(word); bytes.Contains(env, mark) && unix.Kill(pid, unix.SIGKILL) == nil {
					found = u.reap(pid) != nil || found
				}
			}
		}
	}
}
