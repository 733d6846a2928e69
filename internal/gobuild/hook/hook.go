// Package hook makes the build overlay that lets benchrun drive a test binary from inside.
//
// The overlay renames a few methods of testing.B and adds wrappers under the old names, which do
// nothing unless the variable Env is set. The binary then walks its benchmarks as under go test, and
// stops at each to be told what to do. Both ways a message is one line: a verb, then keys and values,
// all separated by tabs. The hook's lines start with a token, so that no output can pass for one.
//
//	hook: hello                the runner answers with any line, to show that it can be heard
//	hook: at name=NAME         the runner answers with next, or with call
//	hook: ready                only if the call asked to meet; the runner answers with go
//	hook: turn ...             the figures of each call but the last, if it asked for repeats
//	hook: result name=NAME ... for a leaf, the runner again answers with next or call
//
// A parent's result comes after all that its children say. Once the runner closes
// standard input, every answer is next, so that the process ends as it would by itself.
//
// The files in src are compiled as part of the user's standard library. They keep to
// Go 1.20, and those in package testing import only what it already does.
package hook

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// Env is the variable that carries the token, and after a space any of "files" and "heap":
// to report the files that are opened, and to leave the heap unprofiled until a call asks.
const Env = "BENCHRUN_HOOK"

// Probe is a package that compiles only if the whole overlay does.
const Probe = "testing/internal/testdeps"

//go:embed src
var sources embed.FS

// added maps each file under GOROOT/src that the overlay adds to its source.
var added = map[string]string{
	"testing/benchrun_serve.go":                  "src/serve.go.in",
	"testing/benchrun_window.go":                 "src/window.go.in",
	"testing/benchrun_count.go":                  "src/count.go.in",
	"testing/benchrun_linux.go":                  "src/linux.go.in",
	"testing/benchrun_other.go":                  "src/other.go.in",
	"testing/internal/testdeps/benchrun.go":      "src/profile.go.in",
	"testing/internal/testdeps/benchrun_live.go": "src/live.go.in",
}

var wrapped = regexp.MustCompile(`(?m)^func \(b \*B\) (run1|StartTimer|StopTimer|ResetTimer|Elapsed|RunParallel)\(`)

const wrappedCount = 6

// loopCount finds the field that only b.Loop sets, which has had two names.
var loopCount = regexp.MustCompile(`b\.(loop\.n|loopN)\b`)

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
	loops := "false"
	if field := loopCount.Find(text); field != nil {
		loops = string(field) + " > 0"
	}
	text = wrapped.ReplaceAll(text, []byte("func (b *B) benchrun_${1}("))
	text = bytes.Replace(text, []byte("\truntime.GC()\n"), []byte("\tif benchrunCollects(b) { runtime.GC() }\n"), 1)
	files := map[string][]byte{original: fmt.Appendf(text, "\nfunc (b *B) benchrunLoops() bool { return %s }\n", loops)}
	for name, source := range added {
		if files[filepath.Join(src, filepath.FromSlash(name))], err = sources.ReadFile(source); err != nil {
			return nil, err
		}
	}
	return files, nil
}
