package testbin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Files is what a process touched through package os.
type Files struct {
	// Paths maps each full path to whether it was opened, not only looked at.
	Paths map[string]bool
	// Written is a file outside its temporary folder that it changed, if any.
	Written string
}

func (f *Files) add(path string, opened bool) {
	if f.Paths == nil {
		f.Paths = map[string]bool{}
	}
	f.Paths[path] = f.Paths[path] || opened
	// Any folder on the way may be a link, which a change can point elsewhere.
	dir := filepath.Dir(path)
	if _, known := f.Paths[dir]; !known {
		f.add(dir, false)
	}
}

// clockLag is how far a file's time stamp may trail the real clock.
const clockLag = 10 * time.Millisecond

// inspect looks at the files just after the process that began at start has ended.
func (f *Files) inspect(start time.Time, tempDir string) {
	ignored := []string{tempDir, "/proc/", "/sys/", "/dev/null", "/dev/zero", "/dev/urandom"}
	// Removing a temporary folder opens the one above it.
	delete(f.Paths, filepath.Dir(tempDir))
	for path, opened := range f.Paths {
		if slices.ContainsFunc(ignored, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			delete(f.Paths, path)
			continue
		}
		if !opened {
			continue
		}
		if target, err := filepath.EvalSymlinks(path); err == nil {
			f.Paths[target] = true
		}
		info, err := os.Stat(path)
		switch {
		case err != nil:
			// A file that was made and removed leaves its mark on the folder.
			info, err = os.Stat(filepath.Dir(path))
		case !info.Mode().IsRegular():
			continue
		}
		if err == nil && info.ModTime().After(start.Add(-clockLag)) {
			f.Written = path
		}
	}
}
