package outline

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// A Place names the blocks of one kind that start on a line.
type Place struct {
	File string
	Line int
	Loop bool
}

// In returns the block's place in the file of that name.
func (b Block) In(file string) Place { return Place{file, b.First, b.Loop} }

// Counting returns the file with a counter at the start of each block, and every line where it was.
// It hands the counters to the hook in package testing, under the given name.
func (f *File) Counting(name string) []byte {
	if len(f.Blocks) == 0 {
		return f.text
	}
	counters := fmt.Sprintf("benchrunCounts%.6x", sha256.Sum256([]byte(name)))
	out := slices.Concat(f.text[:f.imports], []byte(`; import benchruntesting "testing"`))
	copied := f.imports
	var places []byte
	// A closure in a loop's header starts after the loop, but its body comes first.
	for i, b := range slices.SortedFunc(slices.Values(f.Blocks), func(a, b Block) int { return a.inside - b.inside }) {
		out = fmt.Appendf(append(out, f.text[copied:b.inside]...), "%s[%d]++;", counters, i)
		copied, places = b.inside, fmt.Appendf(places, "%d %t,", b.First, b.Loop)
	}
	// The file may have its own meaning for any predeclared name, so this uses none.
	const tail = `
var %[1]s [%[2]d]benchruntesting.BenchrunCounter

func init() { benchruntesting.BenchrunCount(%[3]q, %[4]q, %[1]s[:]) }
`
	return fmt.Appendf(append(out, f.text[copied:]...), tail, counters, len(f.Blocks), name, places)
}

// A Count is how often a place ran while the timer of one call was on, and how often since the process began.
type Count struct{ Timed, Ever uint64 }

// Counts has the places that ran at all.
type Counts map[Place]Count

// ParseCounts reads what the hook wrote: a line for each block that ran.
func ParseCounts(text string) (Counts, error) {
	counts := Counts{}
	for line := range strings.Lines(text) {
		var p Place
		var c Count
		if _, err := fmt.Sscanf(line, "%q %d %t %d %d", &p.File, &p.Line, &p.Loop, &c.Timed, &c.Ever); err != nil {
			return nil, fmt.Errorf("cannot read the count %q: %w", line, err)
		}
		counts[p] = Count{counts[p].Timed + c.Timed, counts[p].Ever + c.Ever}
	}
	return counts, nil
}
