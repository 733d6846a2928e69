package plan

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/source"
)

// noticeNestedModules names the modules whose code changed and whose benchmarks
// ./... does not reach, where silence would read as a pass.
func (p *Planner) noticeNestedModules(base, head *Code) {
	if !slices.Contains(p.Packages, "./...") {
		return
	}
	changed := source.Changed(base.Tree, head.Tree)
	for _, dir := range head.Toolchain.ModulesBelow() {
		name, _ := head.inTree(dir)
		edited := slices.ContainsFunc(changed, func(file string) bool {
			return strings.HasPrefix(file, name+"/") && (strings.HasSuffix(file, ".go") || file == name+"/go.mod")
		})
		if edited && !slices.ContainsFunc(head.units, func(u *unit) bool { return u.Root == dir }) && hasBenchmarks(dir) {
			typed, _ := filepath.Rel(head.dir, dir)
			p.Run.Notice("the folder %s changed, but is a module of its own, so its benchmarks were not measured; run again with -C %s", name, filepath.ToSlash(typed))
		}
	}
}

func hasBenchmarks(dir string) (found bool) {
	// What cannot be read cannot be measured either.
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if !found && strings.HasSuffix(path, "_test.go") {
			text, _ := os.ReadFile(path)
			found = bytes.Contains(text, []byte("\nfunc Benchmark"))
		}
		return nil
	})
	return found
}
