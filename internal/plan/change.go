package plan

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source"
)

// change is what differs between base and one head.
type change struct {
	base, head *Code
	files      []string
	isChanged  map[string]bool
	// inputs and generators remember answers, since many packages ask the same.
	inputs     map[[2]*gobuild.Input]bool
	generators map[string]bool
}

func newChange(base, head *Code) *change {
	c := &change{
		base: base, head: head, files: source.Changed(base.Tree, head.Tree),
		isChanged: map[string]bool{}, inputs: map[[2]*gobuild.Input]bool{}, generators: map[string]bool{},
	}
	for _, file := range c.files {
		c.isChanged[file] = true
	}
	return c
}

// product reports whether the code under test may differ, and whether that
// is by a -config, or by the version of Go or of a dependency, which it then names.
func (c *change) product(base, head *testPackage, run *record.Run) (differs, versions bool) {
	if base == nil || head == nil || base.Toolchain == nil || head.Toolchain == nil {
		return true, false
	}
	version := func(format string, args ...any) {
		versions = true
		run.Notice(format, args...)
	}
	if c.head.Config != nil {
		return true, true
	}
	if from, to := base.Toolchain.Version, head.Toolchain.Version; from != to {
		version("%s is built with %s, and %s with %s", c.base.Label, from, c.head.Label, to)
	}
	// Only a test binary has the setting.
	if base.Godebug != head.Godebug && len(base.TestFiles) > 0 && len(head.TestFiles) > 0 {
		version("the go line or a godebug setting differs in %s, and with it the runtime's defaults", c.head.Label)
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
			version("%s changes %s from %s to %s", c.head.Label, to.Module, orLocal(from.Version), orLocal(to.Version))
		case from.GoVersion != to.GoVersion:
			version("%s changes the go line of %s from %s to %s", c.head.Label, to.Module, from.GoVersion, to.GoVersion)
		default:
			differs = differs || c.inputDiffers(from, to)
		}
	}
	return differs || versions, versions
}

func orLocal(version string) string {
	if version == "" {
		return "a local copy"
	}
	return version
}

func (c *change) inputDiffers(from, to *gobuild.Input) bool {
	differs, known := c.inputs[[2]*gobuild.Input{from, to}]
	if !known {
		differs = from.Includes != to.Includes || c.filesDiffer(from.Files, to.Files)
		c.inputs[[2]*gobuild.Input{from, to}] = differs
	}
	return differs
}

// filesDiffer compares two lists of full paths, one from each side.
func (c *change) filesDiffer(inBase, inHead []string) bool {
	return !slices.EqualFunc(inBase, inHead, func(from, to string) bool {
		was, _ := c.base.inTree(from)
		is, inside := c.head.inTree(to)
		if !inside {
			return from == to
		}
		return was == is && !slices.ContainsFunc(c.head.namesOnTheWayTo(to), func(name string) bool { return c.isChanged[name] })
	})
}

// namesOnTheWayTo returns what in the tree decides where a path leads: the file, and the
// folders above it, any of which may be a link. It gives them both as written and as resolved.
func (c *Code) namesOnTheWayTo(file string) (names []string) {
	resolved, _ := filepath.EvalSymlinks(file) // a path that leads nowhere counts as written
	if resolved == "" {
		dir, _ := filepath.EvalSymlinks(filepath.Dir(file))
		resolved = filepath.Join(dir, filepath.Base(file))
	}
	for _, way := range slices.Compact([]string{filepath.Clean(file), resolved}) {
		for name, inside := c.inTree(way); inside && name != "."; name = path.Dir(name) {
			names = append(names, name)
		}
	}
	return names
}

// tests reports whether anything in the test files differs.
func (c *change) tests(base, head *testPackage) bool {
	return c.filesDiffer(base.TestSources(), head.TestSources())
}
