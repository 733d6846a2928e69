//go:build unix

package proc

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

// runHoldingPipe runs a script whose descendants all inherit a pipe, and checks that none keeps it open.
func runHoldingPipe(ctx context.Context, t *testing.T, script string, started func(io.Reader)) error {
	t.Helper()
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer readEnd.Close()
	cmd := Command(ctx, "sh", "-c", script)
	cmd.ExtraFiles = []*os.File{writeEnd}
	wait, err := Start(cmd)
	if writeEnd.Close(); err != nil {
		t.Fatal(err)
	}
	started(readEnd)
	exit := wait()
	if err := readEnd.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(readEnd); err != nil {
		t.Errorf("a descendant is still running: %v", err)
	}
	return exit
}

func TestWhatAProcessLeavesRunningEndsWithIt(t *testing.T) {
	if err := runHoldingPipe(t.Context(), t, "sleep 600 &", func(io.Reader) {}); err != nil {
		t.Error(err)
	}
}

func TestTheContextEndsTheWholeGroup(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := runHoldingPipe(ctx, t, "sleep 600 & echo >&3; wait", func(r io.Reader) {
		_, _ = r.Read(make([]byte, 1))
		cancel()
	})
	if err == nil {
		t.Error("a killed process reported success")
	}
}

type slowWriter struct{ text strings.Builder }

func (w *slowWriter) Write(data []byte) (int, error) {
	time.Sleep(300 * time.Millisecond)
	return w.text.Write(data)
}

func TestNoOutputIsLostToASlowReader(t *testing.T) {
	var stdout slowWriter
	var stderr bytes.Buffer
	cmd := Command(t.Context(), "sh", "-c", "echo one; sleep 0.05; echo two; echo three >&2; sleep 600 &")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := Run(cmd); err != nil || stdout.text.String() != "one\ntwo\n" || stderr.String() != "three\n" {
		t.Errorf("got %q and %q, %v", stdout.text.String(), &stderr, err)
	}
}
