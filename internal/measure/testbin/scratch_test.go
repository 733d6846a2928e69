package testbin

import (
	"os"
	"testing"
)

func TestScratchOfAKilledRunIsRemovedAndOfALiveOneKept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	open := func() *Runner {
		r, err := NewRunner(nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = r.Close() })
		return r
	}
	live, killed := open(), open()
	if err := killed.scratchLock.Close(); err != nil {
		t.Fatal(err)
	}
	open()
	if _, err := os.Stat(live.Scratch()); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(killed.Scratch()); err == nil {
		t.Error("the killed run's folder is still there")
	}
}
