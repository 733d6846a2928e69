package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/system/cache"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// sync makes the tree hold exactly what l lists, writing only what differs.
func (t *Tree) sync(ctx context.Context, l *listing) error {
	if err := t.prune(l, loadManifest(t.manifestFile())); err != nil {
		return err
	}
	blobs := map[*store][]string{}
	for name, from := range l.files {
		if _, kept := t.files[name]; kept {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if from.store != nil {
			blobs[from.store] = append(blobs[from.store], name)
		} else if err := t.copyIn(name, from); err != nil {
			return err
		}
	}
	for _, c := range l.checkedOut {
		if err := t.checkOut(ctx, c, blobs[c.store], l); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes all but the listed folders and the files that are already
// right, and starts t.files with the latter.
func (t *Tree) prune(l *listing, old manifest) error {
	t.files = manifest{}
	if err := os.MkdirAll(t.Root, 0o755); err != nil {
		return err
	}
	return filepath.WalkDir(t.Root, func(file string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := paths.Below(t.Root, file)
		if found.IsDir() && l.dirs[name] {
			return os.Chmod(file, 0o755) // a benchmark may have changed it
		}
		if e := old[name]; e.Version != "" && e.Version == l.files[name].version && e.describes(file) {
			t.files[name] = e
			return nil
		}
		if err := cache.RemoveAll(file); err != nil || !found.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

func (t *Tree) record(name, version string) error {
	e, err := seal(t.path(name), version)
	if err == nil {
		t.files[name] = e
	}
	return err
}

func (t *Tree) copyIn(name string, from origin) error {
	err := CopyFile(from.file, t.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // deleted since it was listed
	}
	if err != nil {
		return err
	}
	return t.record(name, from.version)
}

// CopyFile copies a file with its executable bit, or a symbolic link as a link,
// making folders as needed. The destination must not exist.
func CopyFile(from, to string) error {
	s, err := stampOf(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if s.Kind == linkKind {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	mode := fs.FileMode(0o644)
	if s.Kind == executableKind {
		mode = 0o755
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// checkOut has git write blobs through an index of our own. Unlike git archive
// this keeps export-ignore files, and unlike cat-file it converts line endings
// and runs filters such as LFS just as it did for the user's working tree.
func (t *Tree) checkOut(ctx context.Context, c checkedOut, names []string, l *listing) error {
	if len(names) == 0 {
		return nil
	}
	index, dir := filepath.Join(t.slot.Dir, "index"), t.path(c.prefix)
	if err := errors.Join(os.RemoveAll(index), os.RemoveAll(index+".lock"), os.MkdirAll(dir, 0o755), t.repo.prefetch(ctx, c)); err != nil {
		return err
	}
	g := c.git(dir)
	g.env = append(g.env, "GIT_INDEX_FILE="+index, "GIT_LFS_SKIP_SMUDGE=0")
	if _, err := g.withInput(c.index).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	wanted := map[bool][]byte{}
	for _, name := range names {
		raw := l.files[name].unsmudged
		wanted[raw] = append(append(wanted[raw], strings.TrimPrefix(name, c.prefix)...), 0)
	}
	for raw, input := range wanted {
		args := []string{"checkout-index", "--force", "-z", "--stdin"}
		if raw {
			args = slices.Concat(unsmudged, args)
		}
		if _, err := g.withInput(input).run(ctx, args...); err != nil {
			return err
		}
	}
	for _, name := range names {
		if l.files[name].lfsData {
			if err := t.fillPointer(name); err != nil {
				return err
			}
		}
		if err := t.record(name, l.files[name].version); err != nil {
			return err
		}
	}
	return nil
}

// walk calls visit with the name of everything in the tree but folders and git's metadata.
func (t *Tree) walk(visit func(name string) error) error {
	return filepath.WalkDir(t.Root, func(file string, found fs.DirEntry, err error) error {
		if err == nil && found.IsDir() && found.Name() == ".git" {
			return fs.SkipDir
		} else if err != nil || found.IsDir() {
			return err
		}
		name, _ := paths.Below(t.Root, file)
		return visit(name)
	})
}

// rescan brings t.files up to date after something else wrote to the tree.
func (t *Tree) rescan() error {
	old := t.files
	t.files = manifest{}
	return t.walk(func(name string) error {
		if e := old[name]; e.describes(t.path(name)) {
			t.files[name] = e
			return nil
		}
		return t.record(name, "")
	})
}
