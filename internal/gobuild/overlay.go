package gobuild

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/system/cache"
)

func (t *Toolchain) installHook(c *cache.Cache) error {
	if os.Getenv(noHookEnv) != "" {
		return nil
	}
	if within(t.modCache, t.GOROOT) {
		// The go command refuses overlays on a downloaded toolchain, but not on a link to one.
		link := filepath.Join(c.Dir, fmt.Sprintf("goroot-%.6x", sha256.Sum256([]byte(t.GOROOT))))
		if err := os.Symlink(t.GOROOT, link); err == nil || errors.Is(err, os.ErrExist) {
			t.GOROOT, t.goCommand = link, filepath.Join(link, "bin", "go")
			t.env = append(t.env, "GOROOT="+link, "GOTOOLCHAIN=local")
		}
	}
	user, err := readOverlay(t.flags.overlay, t.Dir)
	if err != nil {
		return err
	}
	// Without the hook benchrun takes turns, and each row says so.
	t.overlay, _ = hook.Write(t.slot.Dir, t.GOROOT, user)
	return nil
}

// dropBrokenHook reports whether a build with overlay failed because of the
// overlay, and if so stops using it.
func (t *Toolchain) dropBrokenHook(ctx context.Context, overlay string) bool {
	if overlay == "" {
		return false
	}
	if _, err := t.run(ctx, "build", "-overlay="+overlay, hook.Probe); err == nil || ctx.Err() != nil || errors.Is(err, ErrResources) {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.overlay = ""
	return true
}

func (t *Toolchain) currentOverlay() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.overlay
}

// readOverlay returns the replacements in the user's own -overlay file.
func readOverlay(path, dir string) (map[string]string, error) {
	if path == "" {
		return nil, nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	var overlay struct{ Replace map[string]string }
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &overlay)
	}
	if err != nil {
		return nil, fmt.Errorf("-overlay: %w", err)
	}
	return overlay.Replace, nil
}
