package progress

import (
	"strings"
	"testing"
	"time"
)

func TestALogGetsPlainLinesNowAndThen(t *testing.T) {
	var log strings.Builder
	d := New(&log)
	d.Show(Step{Phase: "building"})
	d.Show(Step{Phase: "measuring", Total: 3, Left: 90 * time.Second, What: "A"})
	d.last = time.Now().Add(time.Hour)
	d.Show(Step{Phase: "measuring", Done: 1, Total: 3})
	d.last = time.Now().Add(-logEvery)
	d.Show(Step{Phase: "measuring", Done: 2, Total: 3, Left: time.Millisecond})
	d.Clear()
	const want = "benchrun: building\nbenchrun: measuring 0/3, about 1m30s left: A\nbenchrun: measuring 2/3, about 1s left\n"
	if log.String() != want {
		t.Errorf("got %q, want %q", &log, want)
	}
}

func TestABarFitsItsTerminalAndGivesWayToMessages(t *testing.T) {
	var screen strings.Builder
	d := New(&screen)
	d.width = 60
	d.Show(Step{Phase: "measuring", Done: 1, Total: 2, What: strings.Repeat("é", 200)})
	d.Say("done")
	for line := range strings.SplitSeq(screen.String(), "\r") {
		if width := len([]rune(line)); width > d.width {
			t.Errorf("a line is %d wide: %q", width, line)
		}
	}
	if text := screen.String(); !strings.Contains(text, "measuring 1/2") || !strings.HasSuffix(text, "\rbenchrun: done\n") {
		t.Errorf("got %q", text)
	}
}
