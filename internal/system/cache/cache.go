// Package cache keeps checkouts and binaries between runs, in folders that one
// process holds at a time and whose total size is bounded.
package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const defaultLimit = 4 << 30

// Each slot's folder has two files beside it. The lock's modification time is
// the slot's last use; the size note exists only while it is known to be right.
const (
	lockSuffix = ".lock"
	sizeSuffix = ".size"
)

// A Cache is a set of slots that any number of processes may share.
type Cache struct {
	Dir   string // absolute, with symbolic links resolved
	limit int64  // bytes that Trim leaves
}

// Open opens the cache in $BENCHRUN_CACHE, or else in the user's cache folder.
func Open() (*Cache, error) {
	dir := os.Getenv("BENCHRUN_CACHE")
	if dir == "" {
		parent, err := os.UserCacheDir()
		if err != nil {
			return nil, unusable(err)
		}
		dir = filepath.Join(parent, "benchrun")
	}
	return OpenDir(dir)
}

// OpenDir opens the cache in dir, creating it if need be.
func OpenDir(dir string) (*Cache, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, unusable(err)
	}
	c := &Cache{Dir: dir, limit: defaultLimit}
	// Slots hold copies of private source code.
	if err := os.MkdirAll(c.slots(), 0o700); err != nil {
		return nil, unusable(err)
	}
	if c.Dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, unusable(err)
	}
	// Some CI services can only keep a cache that lies inside the checkout.
	ignore := filepath.Join(c.slots(), ".gitignore")
	if info, err := os.Stat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
			return nil, unusable(err)
		}
	}
	return c, nil
}

func unusable(err error) error {
	return fmt.Errorf("cannot use the cache: %w; set BENCHRUN_CACHE to a writable folder with free space", err)
}

// slots is the only folder that the cache deletes from, so Dir may hold other
// things. The go command's ./... passes over names that start with "_".
func (c *Cache) slots() string { return filepath.Join(c.Dir, "_slots") }

// A Slot is a folder that its holder alone may use. It holds whatever the last
// holder left, who may have been killed while writing.
type Slot struct {
	Dir  string
	lock *flock.Flock
}

// Lease takes the folder for key. It never waits: while that folder is held,
// by this process or another, it takes a sibling, whose path is stable too.
func (c *Cache) Lease(key string) (*Slot, error) {
	sum := sha256.Sum256([]byte(key))
	for n := 0; ; n++ {
		// Paths end up in binaries and environments, so give all one length.
		slot, err := tryLock(filepath.Join(c.slots(), fmt.Sprintf("%x-%02d", sum[:8], n)))
		if err != nil {
			return nil, unusable(err)
		}
		if slot == nil {
			continue
		}
		now := time.Now()
		err = errors.Join(
			os.Chtimes(slot.lock.Path(), now, now),
			os.RemoveAll(slot.Dir+sizeSuffix),
			os.MkdirAll(slot.Dir, 0o700),
		)
		if err != nil {
			slot.Release()
			return nil, unusable(err)
		}
		return slot, nil
	}
}

// tryLock returns nil if someone else holds dir.
func tryLock(dir string) (*Slot, error) {
	for {
		slot := &Slot{Dir: dir, lock: flock.New(dir + lockSuffix)}
		if ok, err := slot.lock.TryLock(); !ok {
			return nil, err
		}
		// Eviction deletes the lock file, and a lock on a deleted file guards nothing.
		held, heldErr := slot.lock.Stat()
		named, namedErr := os.Stat(slot.lock.Path())
		err := errors.Join(heldErr, namedErr)
		if err == nil && os.SameFile(held, named) {
			return slot, nil
		}
		slot.Release()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// Release gives the folder back with its contents. A second call does nothing.
func (s *Slot) Release() {
	_ = s.lock.Unlock() // at worst the lock lasts until this process ends
}

// RemoveAll is os.RemoveAll for the contents of a slot, where a benchmark may
// have left folders that it made read-only.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	// What cannot be mended here shows in the second attempt's error.
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
