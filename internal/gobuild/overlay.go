package gobuild

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/system/cache"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// An overlay maps the full paths of source files to the files that replace them.
type overlay map[string]string

func (t *Toolchain) installHook(c *cache.Cache) (err error) {
	if os.Getenv(noHookEnv) != "" {
		return nil
	}
	if paths.Within(t.modCache, t.GOROOT) {
		// The go command refuses overlays on a downloaded toolchain, but not on a link to one.
		link := filepath.Join(c.Dir, fmt.Sprintf("goroot-%.6x", sha256.Sum256([]byte(t.GOROOT))))
		if err := os.Symlink(t.GOROOT, link); err == nil || errors.Is(err, os.ErrExist) {
			t.GOROOT, t.goCommand = link, filepath.Join(link, "bin", "go")
			t.env = append(t.env, "GOROOT="+link, "GOTOOLCHAIN=local")
		}
	}
	// Without the hook benchrun takes turns, and each row says so.
	files, _ := hook.Files(t.GOROOT)
	t.hook, err = t.saveFiles(files)
	return err
}

// saveFiles makes an overlay that puts contents at their paths.
func (t *Toolchain) saveFiles(contents map[string][]byte) (_ overlay, err error) {
	saved := overlay{}
	for name, content := range contents {
		if saved[name], err = t.saveByContent(".go", content); err != nil {
			return nil, err
		}
	}
	return saved, nil
}

// overlayFlag saves the user's overlay together with ours, and returns the flag that names it.
func (t *Toolchain) overlayFlag(ours ...overlay) (string, error) {
	all := overlay{}
	for _, o := range append(ours, t.userOverlay) {
		maps.Copy(all, o)
	}
	text, err := json.Marshal(map[string]overlay{"Replace": all})
	if err != nil {
		return "", err
	}
	path, err := t.saveByContent(".json", text)
	return "-overlay=" + path, err
}

// saveByContent names a file for its content, so that toolchains and versions of benchrun never clash.
func (t *Toolchain) saveByContent(ext string, content []byte) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	path := filepath.Join(t.slot.Dir, fmt.Sprintf("overlay-%.8x%s", sha256.Sum256(content), ext))
	if old, _ := os.ReadFile(path); bytes.Equal(old, content) {
		return path, nil
	}
	// In Go 1.22, a standard package that only an overlay holds is not found while its files are under two seconds old.
	past := time.Now().Add(-time.Minute)
	if err := errors.Join(os.WriteFile(path, content, 0o666), os.Chtimes(path, past, past)); err != nil {
		return "", fmt.Errorf("%w: %w; free some, or point BENCHRUN_CACHE at a larger disk", ErrResources, err)
	}
	return path, nil
}

// dropBrokenHook reports whether a build failed because of the hook that it had, and if so stops using it.
func (t *Toolchain) dropBrokenHook(ctx context.Context, used overlay) bool {
	flag, err := t.overlayFlag(used)
	if len(used) == 0 || err != nil {
		return false
	}
	if _, err := t.run(ctx, "build", flag, hook.Probe); err == nil || ctx.Err() != nil || errors.Is(err, ErrResources) {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hook = nil
	return true
}

func (t *Toolchain) currentHook() overlay {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.hook
}

// readOverlay reads the user's own -overlay file, whose paths resolve turns into this side's.
func readOverlay(path string, resolve func(string) string) (overlay, error) {
	if path == "" {
		return nil, nil
	}
	var file struct{ Replace overlay }
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		return nil, fmt.Errorf("-overlay: %w", err)
	}
	resolved := overlay{}
	for name, with := range file.Replace {
		if with != "" { // which hides the file
			with = resolve(with)
		}
		resolved[resolve(name)] = with
	}
	return resolved, nil
}
