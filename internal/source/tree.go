package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/system/cache"
)

// A Spec names the code for one side of a comparison.
type Spec struct {
	Commit string // a revision, or "" for the working tree as it is
	Patch  string // a patch file to apply on top, if any
}

// A Tree is a private copy of one side's code. Its holder may write to it: the
// next checkout in its place undoes that.
type Tree struct {
	Root   string   // stands for Repo.Root
	Dir    string   // stands for the folder that the Repo was opened in
	GOROOT string   // set if the tree is the source of Go itself
	Notes  []string // what the user should know about the copy; sides often repeat them

	repo  *Repo
	slot  *cache.Slot
	files manifest
	from  *listing
	// workspace is the value of GOWORK in Dir.
	workspace string
}

// Checkout copies the code that s names into the cache. A role, such as "base",
// keeps its path from run to run, so that only what differs is written and
// compiled again. The caller must Close the tree.
func (r *Repo) Checkout(ctx context.Context, role string, s Spec) (*Tree, error) {
	var commit Commit
	if s.Commit != "" {
		var err error
		if commit, err = r.Resolve(ctx, s.Commit); err != nil {
			return nil, err
		}
	}
	l, err := r.list(ctx, commit.Hash)
	if err != nil {
		return nil, err
	}
	return r.newTree(ctx, role, l, s.Patch)
}

// Copy makes another tree, with the content that t has now.
func (t *Tree) Copy(ctx context.Context, role string) (*Tree, error) {
	l := newListing()
	l.notes, l.checkedOut, l.ignored = t.Notes, t.from.checkedOut, t.from.ignored
	err := t.walk(func(name string) error {
		_, err := l.addFile(t.Root, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t.repo.newTree(ctx, role, l, "")
}

// Close gives the tree's folder back to the cache.
func (t *Tree) Close() { t.slot.Release() }

func (r *Repo) newTree(ctx context.Context, role string, l *listing, patch string) (*Tree, error) {
	slot, err := r.cache.Lease("tree\x00" + r.Root + "\x00" + role)
	if err != nil {
		return nil, err
	}
	root := placeOf(slot, r.Root)
	t := &Tree{Root: root, Dir: filepath.Join(root, r.Prefix), Notes: l.notes, repo: r, slot: slot, from: l}
	if err := t.fill(ctx, l, patch); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tree) fill(ctx context.Context, l *listing, patch string) error {
	if err := t.sync(ctx, l); err != nil {
		return notCopied(err)
	}
	if patch != "" {
		if err := t.apply(ctx, patch); err != nil {
			return fmt.Errorf("patch %s: %w", patch, err)
		}
	}
	if err := t.relocate(); err != nil {
		return err
	}
	if isGoroot(t.Root) {
		if err := t.becomeGoroot(); err != nil {
			return err
		}
	}
	for _, c := range l.checkedOut {
		if err := t.makeRepository(ctx, c); err != nil {
			return notCopied(err)
		}
	}
	// An old commit may lack the folder. It then has no packages there.
	if err := cmp.Or(os.MkdirAll(t.Dir, 0o755), t.surround(), t.files.save(t.manifestFile())); err != nil {
		return notCopied(err)
	}
	return nil
}

func notCopied(err error) error {
	if refused(err) && strings.Contains(err.Error(), "unable to read") {
		return fmt.Errorf("this clone lacks some of the commit's files; run `git fetch --refetch`, or clone again\n%w", err)
	}
	if refused(err) && strings.Contains(err.Error(), "lfs") {
		return fmt.Errorf("cannot get this commit's files from Git LFS; `git lfs fetch --all` may mend it\n%w", err)
	}
	return fmt.Errorf("cannot copy the source to the cache: %w; free some space, or point BENCHRUN_CACHE elsewhere", err)
}

// Has reports whether the tree was made with a file of that name.
func (t *Tree) Has(name string) bool {
	_, ok := t.files[name]
	return ok
}

// Ignored reports whether git ignores a file, which is then the working tree's on every side.
func (t *Tree) Ignored(name string) bool { return t.from.ignored[name] }

// Names yields the files that the tree was made with, in no order.
func (t *Tree) Names() iter.Seq[string] { return maps.Keys(t.files) }

// Digest identifies the names and contents of some files, which need not all exist.
func (t *Tree) Digest(names []string) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(slices.Values(names)) {
		fmt.Fprintf(sum, "%q %d %x\n", name, t.files[name].Stamp.Kind, t.files[name].Sum)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (t *Tree) path(name string) string { return filepath.Join(t.Root, name) }

func (t *Tree) manifestFile() string { return filepath.Join(t.slot.Dir, "manifest") }
