package cache

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func open(t *testing.T) *Cache {
	t.Helper()
	t.Setenv("BENCHRUN_CACHE", t.TempDir())
	c, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func lease(t *testing.T, c *Cache, key string) *Slot {
	t.Helper()
	slot, err := c.Lease(key)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(slot.Release)
	return slot
}

// fill leases key, stores size bytes in it and dates its use age ago.
func fill(t *testing.T, c *Cache, key string, size int, age time.Duration) *Slot {
	t.Helper()
	slot := lease(t, c, key)
	if err := os.WriteFile(filepath.Join(slot.Dir, "data"), make([]byte, size), 0o600); err != nil {
		t.Fatal(err)
	}
	used := time.Now().Add(-age)
	if err := os.Chtimes(slot.lock.Path(), used, used); err != nil {
		t.Fatal(err)
	}
	return slot
}

func trimAndExpect(t *testing.T, c *Cache, kept map[*Slot]bool) {
	t.Helper()
	if err := c.Trim(); err != nil {
		t.Fatal(err)
	}
	for slot, want := range kept {
		if _, err := os.Stat(slot.Dir); (err == nil) != want {
			t.Errorf("%s kept = %v, want %v", slot.Dir, err == nil, want)
		}
	}
}

func TestLeaseIsStableAndExclusive(t *testing.T) {
	c := open(t)
	first, second, other := lease(t, c, "a/../key"), lease(t, c, "a/../key"), lease(t, c, "other")
	if first.Dir == second.Dir || first.Dir == other.Dir || len(first.Dir) != len(other.Dir) {
		t.Errorf("want three paths of one length, got %s, %s, %s", first.Dir, second.Dir, other.Dir)
	}
	first.Release()
	if again := lease(t, c, "a/../key"); again.Dir != first.Dir {
		t.Errorf("the path moved from %s to %s", first.Dir, again.Dir)
	}
}

func TestTrimEvictsOldestIdleSlots(t *testing.T) {
	c := open(t)
	c.limit = 250_000
	held := fill(t, c, "held", 100_000, 4*time.Hour)
	old := fill(t, c, "old", 100_000, 3*time.Hour)
	middle := fill(t, c, "middle", 100_000, 2*time.Hour)
	recent := fill(t, c, "recent", 100_000, time.Hour)
	for _, slot := range []*Slot{old, middle, recent} {
		slot.Release()
	}
	trimAndExpect(t, c, map[*Slot]bool{held: true, old: false, middle: true, recent: true})

	fill(t, c, "middle", 200_000, 0).Release()
	trimAndExpect(t, c, map[*Slot]bool{held: true, middle: true, recent: false})
}

func TestTrimNeverTakesAHeldSlot(t *testing.T) {
	c := open(t)
	c.limit = 0
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 50 {
				slot, err := c.Lease("key")
				if err != nil {
					t.Error(err)
					return
				}
				mark := filepath.Join(slot.Dir, "mine")
				for _, err := range []error{os.Mkdir(mark, 0o700), c.Trim(), os.Remove(mark)} {
					if err != nil {
						t.Error(err)
					}
				}
				slot.Release()
			}
		})
	}
	wg.Wait()
}

func TestOpenNamesTheRemedy(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenDir(file); err == nil || !strings.Contains(err.Error(), "BENCHRUN_CACHE") {
		t.Errorf("got %v", err)
	}
}
