package proc

import (
	"io"
	"slices"
	"strings"
	"time"
)

// Timed is a whole program to run and to account for. Its standard input is empty.
type Timed struct {
	Args, Env []string
	Dir       string
	// Output takes its standard error, and unless it is Quiet its standard output.
	Output io.Writer
	Quiet  bool
	// Core, if set, is the one that it is kept on. Only Linux can do that.
	Core *int
	// Ready, if set, is called just before it starts, and holds it back until it returns.
	Ready func()
}

// Usage is what a program took, with its children.
type Usage struct {
	Wall, CPU time.Duration
	// Peak is the most bytes that any one of its processes had resident, or 0 where the system does not say.
	Peak int64
}

// Getenv returns a variable's value in an environment, where the last setting wins.
func Getenv(env []string, name string) string {
	for _, setting := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}

// Output keeps the first 16 MiB that are written to it, and the last few KiB.
type Output struct{ head, tail []byte }

// Full reports whether some may have been dropped.
func (o *Output) Full() bool { return len(o.head) > 16<<20 }

func (o *Output) Write(data []byte) (int, error) {
	const kept = 64 << 10
	if !o.Full() {
		o.head = append(o.head, data...)
	} else if o.tail = append(o.tail, data...); len(o.tail) > 2*kept {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-kept:]...)
	}
	return len(data), nil
}

// Bytes returns what was kept.
func (o *Output) Bytes() []byte { return append(o.head, o.tail...) }
