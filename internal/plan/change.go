package plan

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/source/benchcode"
)

// change is what differs between base and one head.
type change struct {
	base, head *Code
	files      []string
	isChanged  map[string]bool
	// everything is set for a change that reaches all binaries.
	everything bool
	// native is set when a file that C or assembly could include changed.
	native bool
	// versions is set once the version of Go or of a dependency is known to differ.
	versions bool
}

func newChange(base, head *Code, run *record.Run) *change {
	c := &change{base: base, head: head, files: source.Changed(base.Tree, head.Tree), isChanged: map[string]bool{}}
	for _, file := range c.files {
		c.isChanged[file] = true
		switch path.Ext(file) {
		case ".pgo":
			c.everything = true
		case ".h", ".hh", ".hpp", ".inc", ".c", ".cc", ".cpp", ".s", ".S", ".a", ".o", ".so":
			c.native = true
		}
	}
	if from, to := base.Toolchain.Version, head.Toolchain.Version; from != to {
		c.everything, c.versions = true, true
		run.Notice("%s is built with %s, and %s with %s", base.Label, from, head.Label, to)
	}
	return c
}

// product reports whether the code under test differs, and names a new version of Go or of a dependency.
func (c *change) product(base, head *unit, run *record.Run) bool {
	differs := c.everything || base.Toolchain.Version != head.Toolchain.Version
	// Only a test binary has the setting.
	if base.Godebug != head.Godebug && len(base.TestFiles) > 0 && len(head.TestFiles) > 0 {
		differs, c.versions = true, true
		run.Notice("the go line or a godebug setting differs in %s, and with it the runtime's defaults", c.head.Label)
	}
	// A package that only one side imports came with a change to its importer: product or test.
	for _, name := range slices.Sorted(maps.Keys(head.Inputs)) {
		to, from := head.Inputs[name], base.Inputs[name]
		switch {
		case from == nil:
			differs = differs || name == head.ImportPath
		case from.Module != to.Module && (from.Module == "" || to.Module == ""):
			differs = true // one side could not find the package, and so knows no version
		case from.Version != to.Version:
			differs, c.versions = true, true
			run.Notice("%s changes %s from %s to %s", c.head.Label, to.Module, orLocal(from.Version), orLocal(to.Version))
		case from.GoVersion != to.GoVersion:
			differs, c.versions = true, true
			run.Notice("%s changes the go line of %s from %s to %s", c.head.Label, to.Module, from.GoVersion, to.GoVersion)
		default:
			differs = differs || c.inputDiffers(from, to)
		}
	}
	return differs
}

func orLocal(version string) string {
	if version == "" {
		return "a local copy"
	}
	return version
}

func (c *change) inputDiffers(from, to *gobuild.Input) bool {
	return to.Native && c.native || c.filesDiffer(from.Files, to.Files)
}

// filesDiffer compares two lists of full paths, one from each side.
func (c *change) filesDiffer(inBase, inHead []string) bool {
	return !slices.EqualFunc(inBase, inHead, func(from, to string) bool {
		was, _ := c.base.inTree(from)
		is, inside := c.head.inTree(to)
		if !inside {
			return from == to
		}
		return was == is && !c.isChanged[is]
	})
}

// tests reports whether anything in the test files differs.
func (c *change) tests(base, head *unit) bool {
	return c.filesDiffer(base.TestSources(), head.TestSources())
}

// data says which kinds of changed file a benchmark reads when it runs on u.
func (c *change) data(u *unit, leaves []*testbin.Leaf) (testdata, other bool) {
	if len(leaves) == 0 || leaves[0].Files == nil {
		return false, false
	}
	files := leaves[0].Files
	for _, name := range c.files {
		full := filepath.Join(u.code.Tree.Root, filepath.FromSlash(name))
		isTestdata := benchcode.IsTestdata(name)
		if files.Reads(full) || slices.Contains(u.TestEmbeds, full) || files.Unknown && (isTestdata || !neverData(name)) {
			testdata, other = testdata || isTestdata, other || !isTestdata
		}
	}
	return testdata, other
}

// neverData reports whether a file can be taken as unread when nobody saw what was read.
func neverData(name string) bool {
	return slices.Contains([]string{".go", ".md", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
}
