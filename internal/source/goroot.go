package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/benchrun/benchrun/internal/system/cache"
)

// builtTools are the folders that make.bash leaves in a checkout of Go itself.
var builtTools = []string{"bin", "pkg"}

// isGoroot reports whether root holds the source of Go itself.
func isGoroot(root string) bool {
	data, _ := os.ReadFile(filepath.Join(root, "src", "go.mod")) // most have none
	return modfile.ModulePath(data) == "std"
}

// becomeGoroot lets a copy of Go's own source build its own standard library.
// Otherwise every side would link the same one, and no change would show.
func (t *Tree) becomeGoroot() error {
	for _, name := range builtTools {
		built := filepath.Join(t.repo.Root, name)
		if !exists(built) {
			return fmt.Errorf("%s is the source of Go itself, and has not been built; run src/make.bash first", t.repo.Root)
		}
		if err := errors.Join(cache.RemoveAll(t.path(name)), os.Symlink(built, t.path(name))); err != nil {
			return err
		}
	}
	t.GOROOT = t.Root
	t.Notes = append(t.Notes, "every side has its own standard library, but the compiler and linker that make.bash last built, so changes to those are not measured")
	return nil
}
