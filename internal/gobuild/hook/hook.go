// Package hook makes the build overlay that lets benchrun see a benchmark's
// timed window from inside, and defines what the two say to each other.
//
// The overlay renames a few methods of testing.B and adds wrappers under the
// old names. The wrappers do nothing unless the variable Env is set. Files in
// src are compiled as part of the user's standard library, so they keep to Go 1.20.
package hook

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed src
var sources embed.FS

// added maps each file under GOROOT/src that the overlay adds to its source.
var added = map[string]string{
	"testing/benchrun.go":                   "src/window.go.in",
	"testing/benchrun_settle.go":            "src/settle.go.in",
	"testing/benchrun_report.go":            "src/report.go.in",
	"testing/benchrun_serve.go":             "src/serve.go.in",
	"testing/benchrun_linux.go":             "src/linux.go.in",
	"testing/benchrun_other.go":             "src/other.go.in",
	"testing/internal/testdeps/benchrun.go": "src/profile.go.in",
	"internal/benchrun/benchrun.go":         "src/channel.go.in",
}

// Probe is a package that compiles only if the whole overlay does.
const Probe = "testing/internal/testdeps"

var wrapped = regexp.MustCompile(`(?m)^func \(b \*B\) (runN|StartTimer|StopTimer|ResetTimer|Elapsed|RunParallel)\(`)

const wrappedCount = 6

// Files returns the overlay for the toolchain at goroot: contents by full path.
func Files(goroot string) (map[string][]byte, error) {
	src := filepath.Join(goroot, "src")
	original := filepath.Join(src, "testing", "benchmark.go")
	text, err := os.ReadFile(original)
	if err != nil {
		return nil, err
	}
	if len(wrapped.FindAll(text, -1)) != wrappedCount {
		return nil, fmt.Errorf("%s lacks the methods that benchrun wraps", original)
	}
	text = wrapped.ReplaceAll(text, []byte("func (b *B) benchrun_${1}("))
	files := map[string][]byte{original: bytes.Replace(text, []byte("\truntime.GC()\n"), []byte("\tbenchrunCollect()\n"), 1)}
	for name, source := range added {
		if files[filepath.Join(src, filepath.FromSlash(name))], err = sources.ReadFile(source); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Env is the variable that carries a Config to the benchmark process.
const Env = "BENCHRUN_HOOK"

// Mode is what the hook does when the timed window opens.
type Mode string

// The modes.
const (
	// Discover reports every benchmark and every file opened, and does nothing else.
	Discover Mode = "discover"
	// Solo settles the heap and then leaves the benchmark alone.
	Solo Mode = "solo"
	// Inspect turns the collector off and counts the CPU time of other threads.
	Inspect Mode = "inspect"
	// Share pins the benchmark to a core, waits for a byte on standard input,
	// and times it by the CPU clock.
	Share Mode = "share"
	// CPUProfile and HeapProfile profile the timed window alone.
	CPUProfile  Mode = "cpu"
	HeapProfile Mode = "heap"
)

// Config is the runner's request to one process.
type Config struct {
	// Token starts each line from the hook, so that no output can pass for one.
	Token  string
	Mode   Mode
	Target string
	// Twin picks between a package's benchmark and its external test's of the same name.
	Twin int
	// Call and Edge say where the window opens: in which call of the benchmark
	// function, at which start or reset of the timer. Both count from 1; 0 is nowhere.
	Call, Edge int
	Core       int
	// Prefault is how many bytes of heap to touch first, as a long run would have.
	Prefault int64
	// OpNanos sizes RunParallel's batches, as an earlier call would have.
	OpNanos float64
	// Serve, if set, is the N to run Target with. The process then waits for
	// the next Config on standard input, ended by a zero byte.
	Serve int
	// Among, if set, is the N to run Target with, in a process that runs its other benchmarks once.
	Among   int
	Profile string
}

// String encodes the config as the hook reads it.
func (c Config) String() string {
	return strings.Join([]string{
		c.Token, string(c.Mode), c.Target,
		fmt.Sprint(c.Twin, c.Call, c.Edge, c.Core, c.Prefault, c.OpNanos, c.Serve, c.Among), c.Profile,
	}, "\n")
}
