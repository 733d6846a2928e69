package source

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/benchrun/benchrun/internal/system/cache"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// mostNeighbours is the largest folder above the checkout whose entries a copy can reach.
const mostNeighbours = 4096

// placeOf is where a slot keeps what stands for one of the user's folders.
func placeOf(slot *cache.Slot, dir string) string {
	return filepath.Join(slot.Dir, "src", strings.TrimPrefix(dir, filepath.VolumeName(dir)))
}

// surround links all that lies beside and above the checkout into the same
// places around the copy, so that a relative path that leaves it finds what it would for the user.
func (t *Tree) surround() error {
	for dir := t.repo.Root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		users, ours := filepath.Dir(dir), placeOf(t.slot, filepath.Dir(dir))
		wanted := map[string]bool{}
		// What cannot be listed or linked makes a benchmark fail here alone, which a gate reports.
		if neighbours, _ := os.ReadDir(users); len(neighbours) <= mostNeighbours {
			for _, entry := range neighbours {
				wanted[entry.Name()] = entry.Name() != ".git" && entry.Name() != filepath.Base(dir)
			}
		}
		present, err := os.ReadDir(ours)
		if err != nil {
			return err
		}
		for _, entry := range present {
			if wanted[entry.Name()] && entry.Type() == os.ModeSymlink || entry.Name() == filepath.Base(dir) {
				delete(wanted, entry.Name())
			} else if err := cache.RemoveAll(filepath.Join(ours, entry.Name())); err != nil {
				return err
			}
		}
		for name, link := range wanted {
			if link {
				_ = os.Symlink(filepath.Join(users, name), filepath.Join(ours, name))
			}
		}
	}
	return nil
}

// Resolve returns what a path of the user's means for this side: its copy if it lies in the repository.
func (t *Tree) Resolve(file string) string {
	if filepath.IsAbs(file) {
		if name, inside := paths.Below(t.repo.Root, filepath.Join(resolved(filepath.Dir(file)), filepath.Base(file))); inside {
			return t.path(name)
		}
	}
	return paths.From(t.Dir, file)
}

// Name returns a full path as Changed spells it, if it lies in the tree.
func (t *Tree) Name(file string) (name string, inside bool) { return paths.Below(t.Root, file) }

// Original returns the place in the user's checkout that a name stands for.
func (t *Tree) Original(name string) string { return filepath.Join(t.repo.Root, name) }
