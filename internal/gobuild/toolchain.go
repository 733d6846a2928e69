// Package gobuild drives the user's go command: it lists packages and links
// their test binaries, in as many code layouts as the measuring asks for.
package gobuild

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/benchrun/benchrun/internal/system/cache"
)

// Options are the user's choices that reach the go command.
type Options struct {
	// Flags are go build flags, each as one -name=value word.
	Flags []string
	// Exec is the -exec command line.
	Exec  string
	Cache *cache.Cache
}

// noHookEnv turns the overlay off, as an unknown toolchain would.
const noHookEnv = "BENCHRUN_NO_HOOK"

// Toolchain is the go command as one folder selects it. It owns a cache slot for its binaries.
type Toolchain struct {
	Dir     string
	Version string
	GOROOT  string
	// InModule is false in a folder that belongs to no module.
	InModule bool
	// Settings are the go env values that change generated code.
	Settings map[string]string

	goCommand string
	// ownGoroot is set when the standard library is part of the code under test.
	ownGoroot bool
	env       []string
	flags     flagSet
	modCache  string
	slot      *cache.Slot
	workDir   string
	// linker is asked once, on first use.
	linker func() linker

	mu      sync.Mutex
	overlay string
}

var settingNames = []string{"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "CGO_ENABLED"}

// Open asks the go command in dir about itself. env is added to its environment,
// and a GOROOT there picks the command.
func Open(ctx context.Context, dir string, env []string, opt Options) (*Toolchain, error) {
	t := &Toolchain{Dir: dir, goCommand: "go", env: slices.Concat(os.Environ(), env), Settings: map[string]string{}}
	for _, setting := range env {
		if goroot, ok := strings.CutPrefix(setting, "GOROOT="); ok {
			t.goCommand, t.ownGoroot = filepath.Join(goroot, "bin", "go"), true
		}
	}
	out, err := t.run(ctx, append([]string{"env", "-json", "GOROOT", "GOVERSION", "GOFLAGS", "GOMODCACHE", "GOMOD"}, settingNames...)...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the go command is not on PATH; install Go from https://go.dev/dl")
	} else if err != nil {
		return nil, err
	}
	var vars map[string]string
	if err := json.Unmarshal(out, &vars); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	t.Version, t.GOROOT, t.modCache = vars["GOVERSION"], vars["GOROOT"], vars["GOMODCACHE"]
	t.InModule = vars["GOMOD"] != "" && vars["GOMOD"] != os.DevNull
	for _, name := range settingNames {
		if vars[name] != "" {
			t.Settings[name] = vars[name]
		}
	}
	if t.flags, err = parseFlags(vars["GOFLAGS"], opt); err != nil {
		return nil, err
	}
	if t.slot, err = opt.Cache.Lease("binaries " + dir); err != nil {
		return nil, err
	}
	if err := errors.Join(t.makeWorkDir(), t.installHook(opt.Cache)); err != nil {
		t.Close()
		return nil, err
	}
	t.linker = sync.OnceValue(func() linker { return t.askLinker(ctx) })
	return t, nil
}

// Close frees the binaries for other runs to reuse.
func (t *Toolchain) Close() {
	// The next run clears whatever this cannot.
	_ = os.RemoveAll(t.workDir)
	t.slot.Release()
}

// makeWorkDir has the go command work beside the binaries. It then renames each
// into place; a copy that was cut short would pass for up to date ever after.
func (t *Toolchain) makeWorkDir() error {
	t.workDir = filepath.Join(t.slot.Dir, "work")
	return errors.Join(os.RemoveAll(t.workDir), os.Mkdir(t.workDir, 0o700))
}

// linker is what the toolchain's linker can do.
type linker struct{ shuffles bool }

func (t *Toolchain) askLinker(ctx context.Context) linker {
	_, usage := t.run(ctx, "tool", "link", "-help")
	return linker{shuffles: usage != nil && strings.Contains(usage.Error(), "-randlayout")}
}

// within reports whether path is dir or lies under it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return dir != "" && err == nil && filepath.IsLocal(rel)
}
