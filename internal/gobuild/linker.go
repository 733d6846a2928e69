package gobuild

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/benchrun/benchrun/internal/gobuild/linker"
)

// linkerShuffles reports whether the toolchain's linker has -randlayout.
func (t *Toolchain) linkerShuffles(ctx context.Context) bool {
	_, usage := t.run(ctx, "tool", "link", "-help")
	return usage != nil && strings.Contains(usage.Error(), "-randlayout")
}

// buildingLinker keeps the sides, which mostly have one toolchain, from compiling the same linker at once.
var buildingLinker sync.Mutex

// buildLinker returns the path of a linker that matches the sides' layouts, or "" if this toolchain's cannot be made to.
func (t *Toolchain) buildLinker(ctx context.Context, dir string) string {
	files, err := linker.Files(t.GOROOT)
	if err != nil {
		return ""
	}
	edited, err := t.saveFiles(files)
	if err != nil {
		return ""
	}
	flag, err := t.overlayFlag(edited)
	if err != nil {
		return ""
	}
	// A -toolexec program knows the linker by its name.
	path := executable(filepath.Join(dir, "linkers", fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, t.GOROOT, t.Version, files))), "link"))
	buildingLinker.Lock()
	defer buildingLinker.Unlock()
	// The user's flags and target are for their code, not for a tool.
	env := []string{"GOFLAGS=-buildvcs=false", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}
	if _, _, err := t.execute(ctx, env, t.goCommand, "build", flag, "-ldflags=-s -w", "-o", path, linker.Command); err != nil {
		return ""
	}
	return path
}
