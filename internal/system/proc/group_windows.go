package proc

import (
	"os"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

func isolate(*exec.Cmd) { joinJob() }

func killGroup(p *os.Process) error { return p.Kill() }

func watch(int) (forget func()) { return func() {} }

// joinJob puts benchrun in a job that its descendants inherit, and that kills
// them when its only handle closes, as it does when benchrun ends.
var joinJob = sync.OnceFunc(func() {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		_ = windows.AssignProcessToJobObject(job, windows.CurrentProcess()) // an outer job may forbid it
	}
})

// removeAtExit leaves the folder of a killed run to the system's own tidying.
func removeAtExit(string) {}
