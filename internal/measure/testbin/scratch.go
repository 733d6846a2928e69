package testbin

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// scratchMark is locked for as long as its folder is in use.
const scratchMark = "benchrun.lock"

// newScratch makes a scratch folder, and removes those that killed runs left behind.
func newScratch() (string, *flock.Flock, error) {
	marks, _ := filepath.Glob(filepath.Join(os.TempDir(), "br*", scratchMark)) // tidying is a courtesy
	for _, mark := range marks {
		lock := flock.New(mark, flock.SetFlag(os.O_RDONLY))
		// An empty mark is one that its owner has yet to lock.
		if info, err := os.Stat(mark); err == nil && info.Size() > 0 {
			if free, _ := lock.TryLock(); free && lock.Close() == nil {
				_ = os.RemoveAll(filepath.Dir(mark))
			}
		}
	}
	// Short, because benchmarks put Unix sockets in their temporary folder.
	dir, err := os.MkdirTemp("", "br")
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, scratchMark))
	if err := lock.Lock(); err != nil {
		return "", nil, err
	}
	_ = os.Truncate(lock.Path(), 1) // where this fails, the folder is only never tidied
	return dir, lock, nil
}
