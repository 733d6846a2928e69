// Package plants is a module with losses of many kinds planted in it, each beside code that they leave alone.
//
// A benchmark named Equal, or Equal and more, runs nothing that changes. Any other, such as Table, gets slower,
// and the functions that are to blame have "guilty" and its name in theirs.
package plants

import (
	_ "embed"
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"
)

//go:embed plants.txtar
var archive string

// either is «what base has¦what head has».
var either = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

// Files returns the module, as base or as head has it.
func Files(head bool) []txtar.File {
	side := "$1"
	if head {
		side = "$2"
	}
	return txtar.Parse([]byte(either.ReplaceAllString(archive, side))).Files
}

// IsEqual reports whether a benchmark is one that no loss touches.
func IsEqual(benchmark string) bool { return strings.HasPrefix(benchmark, "Equal") }

// Blames reports whether a function is to blame for a benchmark's loss.
func Blames(benchmark, function string) bool {
	return regexp.MustCompile(`[gG]uilty` + regexp.QuoteMeta(benchmark) + `(\b|_)`).MatchString(function)
}
