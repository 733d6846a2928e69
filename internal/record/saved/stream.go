package saved

import (
	"bufio"
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const prefix = "Benchmark"

// stream follows the text that go test printed, and puts together the results
// that a benchmark's own output has split.
//
// Without -v, go test prints the name and a tab, runs the benchmark, and then
// prints the figures. With or without, the name may follow output that had no newline.
type stream struct {
	file    *file
	pkg     string
	machine *machine
	// partial is the unfinished line of a -json stream.
	partial []byte
	// waiting is the line, numbered waitingAt, of a name whose figures are still to come.
	waiting   []byte
	waitingAt int
}

func newStream(f *file, pkg string) *stream {
	return &stream{file: f, pkg: pkg, machine: &machine{}}
}

// write takes a piece of output that need not be whole lines.
func (s *stream) write(text string, number int) {
	for piece := range strings.Lines(text) {
		s.partial = append(s.partial, piece...)
		if line, whole := bytes.CutSuffix(s.partial, []byte("\n")); whole {
			s.read(line, number)
			s.partial = s.partial[:0]
		}
	}
}

var (
	// figures is the end of a result. Pasting may have turned its tabs into spaces.
	figures = regexp.MustCompile(`\d+(?:\t\s*` + amount + ` \S+|\s+` + amount + `\s+ns/op)(?:\s+` + amount + `\s+\S+)*$`)
	// splitNumber is what precedes them in "100 1 234 ns/op", where digits were grouped.
	splitNumber = regexp.MustCompile(`^\s*\d[\d\s.,']*$`)
	// buried is a result behind other output, on a line that is no b.Log message or comment.
	buried  = regexp.MustCompile(`^[^\s#/].*?(` + prefix + `\S* *\t.*)`)
	ending  = regexp.MustCompile(`--- (FAIL|SKIP): ` + prefix + `(\S+)`)
	failure = regexp.MustCompile(`^FAIL\s+(\S+)\s+(?:[\d.]+s|\[\w+ failed\])$`)
)

const (
	amount = `[-+]?(?:[\d.]+(?:e[-+]?\d+)?|NaN|Inf)`
	// logIndent starts the later lines of a b.Log message, which may hold anything.
	logIndent = "        "
)

// read takes a line. A carriage return, as from a progress bar, also ends one.
func (s *stream) read(line []byte, number int) {
	for part := range bytes.SplitSeq(line, []byte("\r")) {
		s.readPart(part, number)
	}
}

func (s *stream) readPart(raw []byte, number int) {
	if !bytes.HasPrefix(raw, []byte(prefix)) && bytes.Contains(raw, []byte(prefix)) {
		if m := buried.FindSubmatch(raw); m != nil {
			raw = m[1]
		}
	}
	line := bytes.TrimSpace(raw)
	name, rest := cutName(line)
	if name != nil && !bytes.HasPrefix(raw, []byte(logIndent)) {
		if len(rest) > 0 && s.file.take(line, s) {
			return
		}
		// A log line may start with a name too, but lacks go test's padding.
		padding := raw[bytes.Index(raw, name)+len(name):]
		tabbed := bytes.HasPrefix(bytes.TrimLeft(padding, " "), []byte("\t"))
		if tabbed || len(s.waiting) == 0 && len(rest) > 0 && (bytes.HasPrefix(rest, []byte("  ")) || bytes.Contains(rest, []byte(metric.Time))) {
			s.await(line, number)
		}
		line = rest
	} else if s.readHeader(line) {
		return
	}
	// No result is longer, and the output before it may be of any length.
	line = line[max(0, len(line)-bufio.MaxScanTokenSize/2):]
	if !s.readEnding(line) {
		s.readFigures(line)
	}
}

// cutName splits a line that starts with a benchmark's name.
func cutName(line []byte) (name, rest []byte) {
	if !bytes.HasPrefix(line, []byte(prefix)) {
		return nil, nil
	}
	if next, _ := utf8.DecodeRune(line[len(prefix):]); unicode.IsLower(next) {
		return nil, nil
	}
	if end := bytes.IndexFunc(line, unicode.IsSpace); end >= 0 {
		return line[:end], line[end:]
	}
	return line, nil
}

func (s *stream) await(line []byte, number int) {
	s.abandon()
	s.waiting, s.waitingAt = append(s.waiting, line[:min(len(line), bufio.MaxScanTokenSize)]...), number
}

// abandon gives up on figures that never came.
func (s *stream) abandon() {
	if len(s.waiting) > 0 {
		if s.file.unreadable++; s.file.unreadable == 1 {
			s.file.example = fmt.Sprintf("line %d reads %.120q", s.waitingAt, bytes.Join(bytes.Fields(s.waiting), []byte(" ")))
		}
	}
	s.waiting = s.waiting[:0]
}

// readHeader takes the lines that describe results. Any other "key: value" may be a log line.
func (s *stream) readHeader(line []byte) bool {
	if bytes.HasPrefix(line, []byte("Unit ")) && bytes.Contains(line, []byte("=")) && len(line) < bufio.MaxScanTokenSize-1 {
		s.file.unitLines = append(append(s.file.unitLines, line...), '\n')
		return true
	}
	key, text, found := bytes.Cut(line, []byte(":"))
	if !found || !slices.Contains([]string{"goos", "goarch", "pkg", "cpu"}, string(key)) {
		return false
	}
	// A header starts with goos. In the middle of a result, the others are the benchmark's output.
	if string(key) != "goos" && len(s.waiting) > 0 {
		return false
	}
	s.abandon()
	value := strings.ToValidUTF8(string(bytes.Join(bytes.Fields(text), []byte(" "))), "\uFFFD")
	m := *s.machine
	switch string(key) {
	case "pkg":
		s.pkg = value
	case "goos":
		m.os = value
	case "goarch":
		m.arch = value
	case "cpu":
		m.cpu = value
	}
	if m != *s.machine {
		s.machine = &m
	}
	return true
}

// readEnding takes the lines that say a benchmark or a package failed or was skipped.
func (s *stream) readEnding(line []byte) bool {
	if bytes.HasPrefix(line, []byte("FAIL")) {
		if m := failure.FindSubmatch(line); m != nil {
			s.file.failedPackages[string(m[1])] = true
			s.abandon()
			return true
		}
	}
	m := ending.FindSubmatch(line)
	if m == nil {
		return false
	}
	key := benchmark{s.pkg, string(m[2])}
	if string(m[1]) == "FAIL" {
		s.file.states[key] = record.Failed
	} else if s.file.states[key] == "" {
		s.file.states[key] = record.Skipped
	}
	s.waiting = s.waiting[:0]
	return true
}

// readFigures finishes a result whose figures follow other output.
func (s *stream) readFigures(line []byte) {
	if len(s.waiting) == 0 || !bytes.Contains(line, []byte("\t")) && !bytes.Contains(line, []byte(metric.Time)) {
		return
	}
	name, _ := cutName(s.waiting)
	if at := figures.FindIndex(line); at != nil && !splitNumber.Match(line[:at[0]]) && !bytes.Contains(line[:at[0]], []byte(prefix)) &&
		s.file.take(slices.Concat(name, []byte(" "), line[at[0]:]), s) {
		s.waiting = s.waiting[:0]
	}
}
