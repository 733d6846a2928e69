package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/benchrun/benchrun/internal/system/paths"
)

// relocate mends the paths that would mean something else in a copy: symbolic
// links, replace and use directives, and the place of go.work. Those that lead
// into the repository must stay inside the tree, or this side would build the
// user's working tree; those that leave it must reach what they reach for the user.
func (t *Tree) relocate() error {
	for name, e := range t.files {
		var err error
		switch {
		case e.Stamp.Kind == linkKind:
			err = t.relocateLink(name)
		case isModuleFile(name) && !strings.Contains("/"+name, "/testdata/"):
			err = t.relocateModuleFile(name)
		}
		if err != nil {
			return err
		}
	}
	var err error
	t.workspace, err = t.placeWorkspace()
	return err
}

// Environ is the whole environment for the go command, and for benchmarks, in one of the tree's folders.
func (t *Tree) Environ(dir string) []string {
	workspace := t.workspace
	if file := os.Getenv("GOWORK"); file == "" || file == "auto" {
		for ; len(dir) >= len(t.Root); dir = filepath.Dir(dir) {
			if exists(filepath.Join(dir, "go.work")) {
				workspace = filepath.Join(dir, "go.work")
				break
			}
		}
	}
	return append(environ(), "GOWORK="+workspace)
}

func isModuleFile(name string) bool {
	return path.Base(name) == "go.mod" || path.Base(name) == "go.work"
}

// A move is a file's folder for the user, and its folder in the slot.
type move struct {
	tree     *Tree
	from, to string
}

func (t *Tree) moveOf(name string) move {
	return move{t, filepath.Join(t.repo.Root, path.Dir(name)), t.path(path.Dir(name))}
}

// retarget returns what to write in the moved file in place of target. Paths
// into the tree are relative, so that they read the same on every side.
func (m move) retarget(target string) string {
	original := paths.From(m.from, target)
	name, inside := paths.Below(m.tree.repo.Root, original)
	if !inside {
		name, inside = paths.Below(m.tree.repo.Root, resolved(original))
	}
	if !inside {
		return original
	}
	rel, _ := filepath.Rel(m.to, m.tree.path(name)) // both lie in the slot
	if rel == filepath.Clean(target) {
		return target
	}
	return "./" + filepath.ToSlash(rel)
}

func (t *Tree) relocateLink(name string) error {
	old, err := os.Readlink(t.path(name))
	if err != nil {
		return err
	}
	target := t.moveOf(name).retarget(old)
	if target == old {
		return nil
	}
	if err := errors.Join(os.Remove(t.path(name)), os.Symlink(target, t.path(name))); err != nil {
		return err
	}
	return t.record(name, "")
}

func (t *Tree) relocateModuleFile(name string) error {
	if exists(t.path(path.Join(path.Dir(name), "vendor", "modules.txt"))) {
		return nil // the build reads vendor, which must agree with this file to the letter
	}
	data, err := os.ReadFile(t.path(name))
	if err != nil {
		return err
	}
	data, changed := t.moveOf(name).rewrite(path.Base(name), data)
	if !changed {
		return nil
	}
	if err := os.WriteFile(t.path(name), data, 0o644); err != nil {
		return err
	}
	return t.record(name, "")
}

// rewrite retargets the folders in a go.mod or go.work file. It works on the
// bare syntax, so that directives from a newer Go pass through. A file that
// does not parse is left for the go command to explain.
func (m move) rewrite(name string, data []byte) (_ []byte, changed bool) {
	file, err := modfile.ParseLax(name, data, nil)
	if err != nil {
		return data, false
	}
	for _, statement := range file.Syntax.Stmt {
		switch s := statement.(type) {
		case *modfile.Line:
			changed = m.rewriteLine(s.Token[0], s) || changed
		case *modfile.LineBlock:
			for _, line := range s.Line {
				changed = m.rewriteLine(s.Token[0], line) || changed
			}
		}
	}
	file.Syntax.Cleanup()
	return modfile.Format(file.Syntax), changed
}

func (m move) rewriteLine(verb string, line *modfile.Line) (changed bool) {
	last := &line.Token[len(line.Token)-1]
	old := unquote(*last)
	if verb != "use" && (verb != "replace" || !modfile.IsDirectoryPath(old)) {
		return false
	}
	target := m.retarget(old)
	if verb == "use" && !exists(filepath.Join(paths.From(m.to, target), "go.mod")) {
		line.Token = nil // a workspace that git does not track may name a module that this side lacks
		return true
	}
	*last = modfile.AutoQuote(target)
	return target != old
}

func unquote(token string) string {
	if text, err := strconv.Unquote(token); err == nil {
		return text
	}
	return token
}

// placeWorkspace returns the value of GOWORK that gives this tree the workspace that
// the user's own go command has, and none that merely lies above the cache.
func (t *Tree) placeWorkspace() (string, error) {
	file := os.Getenv("GOWORK")
	if file == "" || file == "auto" {
		file = t.findWorkspace()
	}
	if !filepath.IsAbs(file) {
		return file, nil // "off", or something for the go command to refuse
	}
	file = filepath.Join(resolved(filepath.Dir(file)), filepath.Base(file))
	if name, inside := paths.Below(t.repo.Root, file); inside && exists(t.path(name)) {
		return t.path(name), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	data, _ = move{t, filepath.Dir(file), t.slot.Dir}.rewrite("go.work", data)
	moved := filepath.Join(t.slot.Dir, "go.work")
	if err := errors.Join(os.WriteFile(moved, data, 0o644), os.RemoveAll(moved+".sum")); err != nil {
		return "", err
	}
	if err := CopyFile(resolved(file+".sum"), moved+".sum"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return moved, nil
}

// findWorkspace searches upwards as the go command does, but sees this side's
// files while it is inside the repository. It returns the user's path, or "off".
func (t *Tree) findWorkspace() string {
	for dir := filepath.Join(t.repo.Root, t.repo.Prefix); ; dir = filepath.Dir(dir) {
		file := filepath.Join(dir, "go.work")
		seen := file
		if name, inside := paths.Below(t.repo.Root, file); inside {
			seen = t.path(name)
		}
		if exists(seen) {
			return file
		}
		if dir == filepath.Dir(dir) {
			return "off"
		}
	}
}
