package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// namer has the shortest ending of each package's path that no other package shares.
type namer map[string]string

// majorVersion is an ending that says nothing of what the package is.
var majorVersion = regexp.MustCompile(`^v\d+$`)

func newNamer(res *compare.Result) namer {
	affected := filter(res.Tables, func(t *compare.Table) bool { return t.Group.Scope != record.Unaffected })
	packages := distinct(mapped(affected, func(t *compare.Table) string { return t.Group.Package }))
	endings := func(pkg string) []string {
		elements := strings.Split(pkg, "/")
		var all []string
		for i := range slices.Backward(elements) {
			if ending := strings.Join(elements[i:], "/"); i == 0 || !majorVersion.MatchString(ending) {
				all = append(all, ending)
			}
		}
		return all
	}
	sharers := map[string]int{}
	for _, pkg := range packages {
		for _, ending := range endings(pkg) {
			sharers[ending]++
		}
	}
	names := namer{}
	for _, pkg := range packages {
		for _, ending := range endings(pkg) {
			if names[pkg] = ending; sharers[ending] == 1 {
				break
			}
		}
	}
	return names
}

// of names a benchmark, with its package if the run has several.
func (n namer) of(pkg, benchmark string) string {
	switch {
	case benchmark == "":
		return pkg
	case len(n) == 1 || n[pkg] == "" || pkg == benchmark:
		return benchmark
	}
	return n[pkg] + "." + benchmark
}
