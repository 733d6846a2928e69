//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

// reaperScript is told the live groups, a whole list a line. Its input ends
// when benchrun does, even by kill -9, and it then kills the last list.
const reaperScript = `while read -r line; do groups=$line; done; for g in $groups; do kill -9 "-$g"; done`

var reaper struct {
	sync.Mutex
	input  io.Writer
	groups map[int]bool
	// held are other scripts' inputs, which must stay open for as long as benchrun lives.
	held []io.Writer
}

// watch has the group killed if benchrun dies before forget is called.
func watch(group int) (forget func()) {
	update(func() { reaper.groups[group] = true })
	return func() { update(func() { delete(reaper.groups, group) }) }
}

func update(change func()) {
	reaper.Lock()
	defer reaper.Unlock()
	if reaper.groups == nil {
		reaper.groups, reaper.input = map[int]bool{}, startShell(reaperScript)
	}
	change()
	var line []byte
	for group := range reaper.groups {
		line = fmt.Appendf(line, "%d ", group)
	}
	_, _ = reaper.input.Write(append(line, '\n')) // without a reaper, only kill -9 leaves children behind
}

// removeAtExit waits a moment, so that the reaper has ended whatever writes there.
func removeAtExit(dir string) {
	input := startShell(`read -r line; [ -d "$0" ] && sleep 1 && rm -rf -- "$0"`, dir)
	update(func() { reaper.held = append(reaper.held, input) })
}

// startShell runs a script that outlives benchrun, and returns its input.
func startShell(script string, args ...string) io.Writer {
	cmd := exec.Command("/bin/sh", append([]string{"-c", script}, args...)...)
	cmd.Dir = "/"
	isolate(cmd)
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return io.Discard
	}
	return input
}
