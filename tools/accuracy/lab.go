package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/system/proc"
)

//go:embed workloads
var workloads embed.FS

const (
	module = "github.com/benchrun/benchrun/tools/accuracy/workloads"
	goMod  = "module " + module + "\n\ngo 1.27\n"
)

// lab is a scratch folder with two copies of the workloads. head is a git
// repository, whose last commit is the same as base.
type lab struct {
	binary, dir, base, head string
	port                    int
}

func newLab(ctx context.Context, binary string) (*lab, error) {
	binary, errPath := filepath.Abs(binary)
	dir, errDir := os.MkdirTemp("", "accuracy")
	source, errSource := fs.Sub(workloads, "workloads")
	listener, errPort := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(errPath, errDir, errSource, errPort); err != nil {
		return nil, err
	}
	l := &lab{binary: binary, dir: dir, base: filepath.Join(dir, "base"), head: filepath.Join(dir, "head"), port: listener.Addr().(*net.TCPAddr).Port}
	goroot, err := l.command(ctx, dir, "go", "env", "GOROOT")
	err = errors.Join(err, listener.Close())
	for _, side := range []string{l.base, l.head} {
		err = errors.Join(err, os.CopyFS(side, source), os.WriteFile(filepath.Join(side, "go.mod"), []byte(goMod), 0o666), copyStd(strings.TrimSpace(string(goroot)), side))
	}
	if err == nil {
		_, err = l.command(ctx, l.head, "git", "init", "-q")
	}
	return l, err
}

// plant gives both sides new code of random size, which moves all the rest, and
// head the change. No two trials share a binary, so none finds one in a cache.
func (l *lab) plant(ctx context.Context, s setup) error {
	base, salt := l.knob(100, false), rand.Uint32()
	if err := errors.Join(writeKnob(l.base, base), writeKnob(l.head, base), writeChange(l.head, s, false, salt)); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"add", "-A"},
		{"-c", "user.name=accuracy", "-c", "user.email=accuracy@example.com", "-c", "commit.gpgsign=false", "commit", "-q", "--no-verify", "-m", "base"},
	} {
		if _, err := l.command(ctx, l.head, "git", args...); err != nil {
			return err
		}
	}
	for {
		// With as many functions on both sides, a seed would give both the same order.
		if head := l.knob(100+s.Percent, s.Set == blindSet); strings.Count(head, "func") != strings.Count(base, "func") {
			return errors.Join(writeKnob(l.head, head), writeChange(l.head, s, true, salt))
		}
	}
}

func (l *lab) knob(units int, changed bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "package knob\n\nvar Units, Changed, Port, File = %d, %t, %d, %q\n\nvar Filler uint\n", units, changed, l.port, filepath.Join(l.dir, "fixed"))
	for range 1 + rand.IntN(12) {
		b.WriteString("\nfunc init() {\n")
		for range 1 + rand.IntN(40) {
			fmt.Fprintf(&b, "\tFiller = Filler*%d + Filler>>3\n", rand.Uint32())
		}
		b.WriteString("}\n")
	}
	return b.String()
}

func writeKnob(side, text string) error {
	return os.WriteFile(filepath.Join(side, "knob", "knob.go"), []byte(text), 0o666)
}

// try runs one trial, and times the whole of it.
func (l *lab) try(ctx context.Context, s setup) (trial, error) {
	if _, ok := commandSets[s.Set]; ok {
		return l.tryCommands(ctx, s)
	}
	t := trial{setup: s}
	if err := l.plant(ctx, s); err != nil {
		return t, err
	}
	if s.Hog {
		defer startHog()()
	}
	tool := map[string]func(context.Context, *trial) error{benchrun: l.runBenchrun, usual: l.runUsual, inTurns: l.runInTurns, usualOnce: l.runUsualOnce}[s.Tool]
	start := time.Now()
	err := tool(ctx, &t)
	t.Seconds = time.Since(start).Seconds() * max(1, t.scale)
	return t, err
}

func (l *lab) command(ctx context.Context, dir, name string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := proc.Command(ctx, name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "BENCHRUN_CACHE="+filepath.Join(l.dir, "cache"), "GOWORK=off")
	if err := proc.Run(cmd); err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s%s", name, strings.Join(args, " "), err, &stdout, &stderr)
	}
	return stdout.Bytes(), nil
}
