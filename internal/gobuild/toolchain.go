package gobuild

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/cache"
	"github.com/benchrun/benchrun/internal/system/paths"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// Options are the user's choices that reach the go command.
type Options struct {
	// Flags are go build flags, each as one -name=value word.
	Flags []string
	// Env has NAME=value settings, beyond the user's environment.
	Env []string
	// Exec is the -exec command line.
	Exec  string
	Cache *cache.Cache
}

// noHookEnv turns the overlay off, as an unknown toolchain would.
const noHookEnv = "BENCHRUN_NO_HOOK"

// ErrNoGo says that there is no go command.
var ErrNoGo = errors.New("the go command is not on PATH; install Go from https://go.dev/dl")

// A Site is a folder to run the go command in: the user's own, or a copy.
type Site struct {
	Dir string
	// Env is the whole environment.
	Env []string
	// GOROOT is set when the standard library is part of the code under test, and picks the go command.
	GOROOT string
	// Resolve turns a path that the user typed into a full one on this side.
	Resolve func(path string) string
	// Digest, which only a copy has, identifies the contents of those of its files that pick selects.
	Digest func(pick func(path string) bool) string
}

// Toolchain is the go command as one folder selects it. It owns a cache slot for its binaries.
type Toolchain struct {
	site    Site
	Dir     string
	Version string
	GOROOT  string
	// InWorkspace is set if a go.work file applies.
	InWorkspace bool
	// Settings are the go env values that change generated code.
	Settings map[string]string
	// Tuning has GOFLAGS and the runtime's variables, fit to be saved.
	Tuning map[string]string
	// runEnv has the Options' settings for the runtime, which are not for the go command's own.
	runEnv []string

	goCommand   string
	exec        string
	userOverlay overlay
	env         []string
	flags       flagSet
	modCache    string
	slot        *cache.Slot
	workDir     string
	// shuffles and matchingLinker are found out once, on first use.
	shuffles       func() bool
	matchingLinker func() string

	// Download fetches the modules that go.mod requires, once.
	Download func() error

	mu   sync.Mutex
	hook overlay
	// listings stay open for the assembly that a report may show.
	listings []*os.File
}

var settingNames = []string{"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "CGO_ENABLED"}

var runtimeNames = []string{"GOGC", "GOMEMLIMIT", "GODEBUG", "GOMAXPROCS"}

// Open asks the go command at a site about itself.
func Open(ctx context.Context, site Site, opt Options) (*Toolchain, error) {
	t := &Toolchain{site: site, Dir: site.Dir, goCommand: "go", exec: opt.Exec, env: site.Env, Settings: map[string]string{}}
	for _, setting := range opt.Env {
		if name, _, _ := strings.Cut(setting, "="); slices.Contains(runtimeNames, name) {
			t.runEnv = append(t.runEnv, setting)
		} else {
			t.env = append(slices.Clip(t.env), setting)
		}
	}
	if site.GOROOT != "" {
		t.goCommand, t.env = filepath.Join(site.GOROOT, "bin", "go"), append(slices.Clip(t.env), "GOROOT="+site.GOROOT, "GOTOOLCHAIN=local")
	}
	out, err := t.run(ctx, append([]string{"env", "-json", "GOROOT", "GOVERSION", "GOFLAGS", "GOMODCACHE", "GOWORK"}, settingNames...)...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, ErrNoGo
	} else if err != nil {
		return nil, err
	}
	var vars map[string]string
	if err := json.Unmarshal(out, &vars); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	t.Version, t.GOROOT, t.modCache = vars["GOVERSION"], vars["GOROOT"], vars["GOMODCACHE"]
	if t.InWorkspace = filepath.IsAbs(vars["GOWORK"]); t.InWorkspace && leavesOut(vars["GOWORK"], site.Dir) {
		site.Env = append(slices.Clip(site.Env), "GOWORK=off")
		return Open(ctx, site, opt)
	}
	for _, name := range settingNames {
		if vars[name] != "" {
			t.Settings[name] = vars[name]
		}
	}
	t.Tuning = map[string]string{"GOFLAGS": record.Redact(vars["GOFLAGS"])}
	for _, name := range runtimeNames {
		t.Tuning[name] = record.Redact(proc.Getenv(slices.Concat(t.env, t.runEnv), name))
	}
	maps.DeleteFunc(t.Tuning, func(_, value string) bool { return value == "" })
	if t.flags, err = parseFlags(vars["GOFLAGS"], opt, site.Resolve); err != nil {
		return nil, err
	}
	if t.userOverlay, err = readOverlay(t.flags.overlay, site.Resolve); err != nil {
		return nil, err
	}
	if t.slot, err = opt.Cache.Lease("binaries " + site.Dir); err != nil {
		return nil, err
	}
	if err := errors.Join(t.makeWorkDir(), t.installHook(opt.Cache)); err != nil {
		t.Close()
		return nil, err
	}
	t.shuffles = sync.OnceValue(func() bool { return t.linkerShuffles(ctx) })
	t.matchingLinker = sync.OnceValue(func() string { return t.buildLinker(ctx, opt.Cache.Dir) })
	t.Download = sync.OnceValue(func() error {
		_, err := t.run(ctx, "mod", "download")
		return err
	})
	return t, nil
}

// leavesOut reports whether dir holds a module that a workspace does not use, in which the go command would refuse to work.
func leavesOut(workspace, dir string) bool {
	text, _ := os.ReadFile(workspace) // the go command explains a file that is missing or wrong
	file, err := modfile.ParseWork(workspace, text, nil)
	module, errModule := os.Stat(filepath.Join(dir, "go.mod"))
	return text != nil && err == nil && errModule == nil && !slices.ContainsFunc(file.Use, func(use *modfile.Use) bool {
		used, err := os.Stat(filepath.Join(paths.From(filepath.Dir(workspace), use.Path), "go.mod"))
		return err == nil && os.SameFile(used, module)
	})
}

// Close frees the binaries for other runs to reuse.
func (t *Toolchain) Close() {
	for _, listing := range t.listings {
		_ = listing.Close() // it was only read
	}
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
