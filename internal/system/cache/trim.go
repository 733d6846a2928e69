package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// blockSize is what even an empty file or folder is taken to cost.
const blockSize = 4096

type usage struct {
	dir  string
	used time.Time
	size int64
}

// Trim deletes the least recently used slots until those that nobody holds fit
// in 4 GiB. Call it after releasing your own. It measures only the slots that
// were leased since the last call.
func (c *Cache) Trim() error {
	entries, err := os.ReadDir(c.slots())
	if err != nil {
		return unusable(err)
	}
	var idle []usage
	var total int64
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		if !isLock {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			continue // evicted by another process
		}
		dir := filepath.Join(c.slots(), name)
		size := idleSize(dir)
		idle = append(idle, usage{dir, info.ModTime(), size})
		total += size
	}
	slices.SortFunc(idle, func(a, b usage) int { return a.used.Compare(b.used) })
	var errs []error
	for _, u := range idle {
		if total <= c.limit {
			break
		}
		errs = append(errs, evict(u.dir))
		total -= u.size
	}
	return errors.Join(errs...)
}

// idleSize returns the bytes in a slot, or 0 if it is held.
func idleSize(dir string) int64 {
	if note, err := os.ReadFile(dir + sizeSuffix); err == nil {
		if size, err := strconv.ParseInt(string(note), 10, 64); err == nil {
			return size
		}
	}
	slot, _ := tryLock(dir)
	if slot == nil {
		return 0
	}
	defer slot.Release()
	var size int64
	// An unreadable part is left uncounted, and a lost note is only slower.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += max(info.Size(), blockSize)
			}
		}
		return nil
	})
	_ = os.WriteFile(dir+sizeSuffix, strconv.AppendInt(nil, size, 10), 0o600)
	return size
}

func evict(dir string) error {
	slot, err := tryLock(dir)
	if slot == nil {
		return err
	}
	defer slot.Release()
	if err := errors.Join(os.RemoveAll(dir+sizeSuffix), RemoveAll(dir)); err != nil {
		return err
	}
	_ = os.Remove(slot.lock.Path()) // Windows keeps a file that is open
	return nil
}
