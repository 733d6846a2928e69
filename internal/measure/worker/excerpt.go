package worker

import (
	"bytes"
	"regexp"
	"strings"
)

// excerpt keeps the start and the end of any amount of output. A panic says
// what happened first, and a failing benchmark last.
type excerpt struct {
	head, tail []byte
	cut        bool
}

const excerptHalf = 2 << 10

// routine matches what every benchmark process prints.
var routine = regexp.MustCompile(`^((goos|goarch|pkg|cpu): .*|PASS|FAIL|Benchmark\S*(\s+\d+\t.*)?)$`)

func (e *excerpt) add(line []byte) {
	line = line[:min(len(line), excerptHalf/2)]
	if bytes.HasPrefix(line, []byte("panic: ")) && len(e.head) > excerptHalf/2 {
		e.head, e.tail, e.cut = e.head[:0], e.tail[:0], false
	}
	if len(e.head) < excerptHalf {
		if !routine.Match(line) {
			e.head = append(append(e.head, line...), '\n')
		}
		return
	}
	e.tail = append(append(e.tail, line...), '\n')
	if len(e.tail) > 2*excerptHalf {
		_, kept, _ := bytes.Cut(e.tail[len(e.tail)-excerptHalf:], []byte("\n"))
		e.tail, e.cut = append(e.tail[:0], kept...), true
	}
}

// Excerpt is the start and the end of some output.
func Excerpt(output []byte) string {
	var e excerpt
	for line := range bytes.Lines(output) {
		e.add(bytes.TrimRight(line, "\r\n"))
	}
	return e.String()
}

func (e *excerpt) String() string {
	gap := ""
	if e.cut {
		gap = "...\n"
	}
	return strings.ToValidUTF8(strings.TrimSpace(string(e.head)+gap+string(e.tail)), "?")
}
