package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

const submoduleMode = "160000"

// A listing says which files a tree should hold and where each comes from.
// Names have slashes and are relative to the tree's root.
type listing struct {
	files      map[string]origin
	dirs       map[string]bool
	notes      []string
	checkedOut []checkedOut
	// ignored has the files that are the working tree's on every side.
	ignored map[string]bool
}

// An origin is a file on disk, or a blob in a store.
type origin struct {
	version string // equal versions have equal content; "" if that cannot be known
	file    string
	store   *store
	// lfsData marks a blob whose data the checkout has from Git LFS, and unsmudged one that is to stay a pointer.
	lfsData, unsmudged bool
}

// A store is the repository or one submodule, as a source of blobs.
type store struct {
	gitDir string
	prefix string // where its files go in the tree: "" or "sub/"
	index  []byte // its entries, as input for git update-index
}

func newListing() *listing {
	return &listing{files: map[string]origin{}, dirs: map[string]bool{".": true}, ignored: map[string]bool{}}
}

// add lists a file unless its place is taken, so that nothing is ever written
// through a symbolic link. It reports whether it did.
func (l *listing) add(name string, from origin) bool {
	if _, taken := l.files[name]; taken || l.dirs[name] || !filepath.IsLocal(name) {
		return false
	}
	for dir := path.Dir(name); !l.dirs[dir]; dir = path.Dir(dir) {
		if _, taken := l.files[dir]; taken {
			return false
		}
	}
	for dir := path.Dir(name); !l.dirs[dir]; dir = path.Dir(dir) {
		l.dirs[dir] = true
	}
	l.files[name] = from
	return true
}

// addFile lists root/name if it is a file or a symbolic link.
func (l *listing) addFile(root, name string) (added bool, err error) {
	file := filepath.Join(root, name)
	s, err := stampOf(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	if err != nil || s.Kind == otherKind {
		return false, err
	}
	return l.add(name, origin{version: s.version(), file: file}), nil
}

// A blob is one entry of a git tree or index.
type blob struct{ mode, id, name string }

func (l *listing) addBlobs(s *store, blobs []blob) {
	// Attributes decide line endings and filters, and so the bytes on disk.
	var attributes strings.Builder
	for _, b := range blobs {
		if path.Base(b.name) == ".gitattributes" {
			attributes.WriteString(b.name + b.id)
		}
	}
	conversion := digest([]byte(attributes.String()))
	for _, b := range blobs {
		s.index = fmt.Appendf(s.index, "%s %s\t%s\x00", b.mode, b.id, b.name)
		l.add(s.prefix+b.name, origin{version: fmt.Sprintf("%s %s %x", b.mode, b.id, conversion[:8]), store: s})
	}
}

// git runs commands on the store with workTree in place of the user's own.
func (s *store) git(workTree string) git {
	return git{dir: workTree, env: []string{"GIT_DIR=" + s.gitDir, "GIT_WORK_TREE=" + workTree}}
}

// listCommit lists a commit of s, and the commits of its submodules.
func (r *Repo) listCommit(ctx context.Context, l *listing, s *store, commit string) error {
	records, err := s.git(r.Root).records(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return err
	}
	var blobs []blob
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about) // mode, type, id
		b := blob{fields[0], fields[2], name}
		if b.mode != submoduleMode {
			blobs = append(blobs, b)
		} else if err := r.listSubmodule(ctx, l, s, commit, b); err != nil {
			return err
		}
	}
	l.addBlobs(s, blobs)
	l.checkedOut = append(l.checkedOut, checkedOut{s, commit})
	return nil
}

// list lists a commit, or the working tree if commit is "", together with the
// ignored files that every side gets.
func (r *Repo) list(ctx context.Context, commit string) (*listing, error) {
	l, clutter := newListing(), r.newClutter()
	s := &survey{sparse: map[*store][]blob{}}
	if err := r.survey(ctx, s, clutter, ""); err != nil {
		return nil, err
	}
	var err error
	if commit == "" {
		err = r.listWorkingTree(l, s)
	} else {
		err = r.listCommit(ctx, l, &store{gitDir: r.gitDir}, commit)
	}
	if err = cmp.Or(err, r.matchLFS(ctx, l)); err != nil {
		return nil, err
	}
	return l, r.listIgnored(ctx, l, clutter, s.ignored)
}

func (r *Repo) listWorkingTree(l *listing, s *survey) error {
	for _, name := range s.present {
		if _, err := l.addFile(r.Root, name); err != nil {
			return err
		}
	}
	for store, blobs := range s.sparse {
		l.addBlobs(store, blobs)
	}
	l.checkedOut = s.checkedOut
	return nil
}

func isRepository(dir string) bool { return exists(filepath.Join(dir, ".git")) }

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
