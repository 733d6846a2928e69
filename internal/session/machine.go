package session

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
)

var modelName = regexp.MustCompile(`(?m)^model name\s*:\s*(.+)$`)

func thisMachine() record.Machine {
	m := record.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU()}
	// The model is a courtesy to the reader, so it may stay empty.
	switch runtime.GOOS {
	case "linux":
		info, _ := os.ReadFile("/proc/cpuinfo")
		if match := modelName.FindSubmatch(info); match != nil {
			m.CPU = string(match[1])
		}
	case "darwin":
		name, _ := exec.Command("sysctl", "-n", "machdep.cpu.brand_string").Output()
		m.CPU = string(name)
	case "windows":
		m.CPU = os.Getenv("PROCESSOR_IDENTIFIER")
	}
	m.CPU = strings.TrimSpace(m.CPU)
	return m
}
