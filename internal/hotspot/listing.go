package hotspot

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
)

const (
	// around is how many lines are shown before and after what matters, and mostInstructions bounds one side's assembly.
	around           = 4
	mostInstructions = 120
)

func numbered(lines []record.Line) string {
	var b strings.Builder
	for i, l := range lines {
		if i == mostInstructions {
			fmt.Fprintf(&b, "      and %d more\n", len(lines)-i)
			break
		}
		fmt.Fprintf(&b, "%4d  %s\n", l.Number, clip(l.Text))
	}
	return b.String()
}

// excerpt is the source around a line.
func excerpt(source []string, line int) string {
	var lines []record.Line
	for i := max(1, line-around); i <= min(len(source), line+around); i++ {
		lines = append(lines, record.Line{Number: i, Text: strings.ReplaceAll(strings.TrimRight(source[i-1], "\r"), "\t", "    ")})
	}
	return numbered(lines)
}

// shifting matches what any edit moves all through a function: a jump's target, and the size and slots of the frame.
var shifting = regexp.MustCompile(` \d+$|\d*\(SP\)|\$-?\d+, SP$|\$\d+-\d+$`)

// differingParts leaves out the assembly that two sides begin and end with.
func differingParts(base, head []record.Line) (before, after string) {
	equal := func(i, k int) bool {
		return shifting.ReplaceAllString(base[i].Text, "") == shifting.ReplaceAllString(head[k].Text, "")
	}
	first, last, shorter := 0, 0, min(len(base), len(head))
	for first < shorter && equal(first, first) {
		first++
	}
	if first == len(base) && first == len(head) {
		return "", ""
	}
	for first+last < shorter && equal(len(base)-1-last, len(head)-1-last) {
		last++
	}
	first, last = max(0, first-around), max(0, last-around)
	return numbered(base[first : len(base)-last]), numbered(head[first : len(head)-last])
}
