package source

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/system/brief"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// Ignored files that a build plainly needs are always copied. A benchmark may
// read any of the others, but most are build output, so they share an allowance
// in which even an empty file has a cost: 64 MiB or 2,048 files.
const (
	ignoredAllowance = 64 << 20
	leastFileCost    = 32 << 10
)

var buildExtensions = []string{".sum", ".s", ".S", ".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".syso", ".a", ".pgo"}

// An ignoredSet is an ignored file, or an ignored folder taken as a whole:
// half of a folder would be a smaller input, with no error to show for it.
type ignoredSet struct {
	name   string
	files  []string
	cost   int64
	needed bool
}

// listIgnored adds the working tree's ignored files. They are in no commit, so
// every side gets the same ones.
func (r *Repo) listIgnored(ctx context.Context, l *listing, clutter *clutter, names []string) error {
	sets := make([]ignoredSet, len(names))
	for i, name := range names {
		sets[i] = r.walkIgnored(clutter, name, ignoredAllowance)
	}
	slices.SortStableFunc(sets, func(a, b ignoredSet) int { return cmp.Compare(a.cost, b.cost) })

	var files []string
	var over []ignoredSet
	allowance := int64(ignoredAllowance)
	for _, set := range sets {
		switch {
		case set.needed:
			files = append(files, set.files...)
		case set.cost <= allowance:
			allowance -= set.cost
			files = append(files, set.files...)
		default:
			over = append(over, set)
		}
	}
	embedded, omitted, err := r.embeddedAmong(ctx, clutter, over)
	if err != nil {
		return err
	}
	var code []string
	for _, name := range slices.Concat(files, embedded) {
		// One that cannot be read is no use to the user's own build either.
		if l.ignored[name], _ = l.addFile(r.Root, name); l.ignored[name] && path.Ext(name) == ".go" {
			code = append(code, name)
		}
	}
	if len(code) > 0 {
		l.notes = append(l.notes, "git-ignored Go code is the working tree's on every side, so changes to it are not measured: "+few(code))
	}
	if len(omitted) > 0 {
		l.notes = append(l.notes, "large git-ignored files were not copied; put any that a benchmark reads under testdata: "+few(omitted))
	}
	return nil
}

// walkIgnored gives up once the cost passes limit, unless the set is needed.
func (r *Repo) walkIgnored(clutter *clutter, top string, limit int64) ignoredSet {
	set := ignoredSet{name: top}
	// The callback skips what it cannot read, so the walk returns no error.
	_ = filepath.WalkDir(filepath.Join(r.Root, top), func(file string, entry fs.DirEntry, err error) error {
		name, _ := paths.Below(r.Root, file)
		if err == nil && !clutter.holds(name) {
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
				set.files = append(set.files, name)
				set.cost += max(info.Size(), leastFileCost)
				set.needed = set.needed || neededToBuild(name, name == top)
			}
		} else if entry != nil && entry.IsDir() {
			return fs.SkipDir
		}
		if set.cost > limit && !set.needed {
			return fs.SkipAll
		}
		return nil
	})
	return set
}

// neededToBuild counts other languages' files only if ignored one by one, since
// a folder of them is usually another build system's output.
func neededToBuild(name string, alone bool) bool {
	for dir := range strings.SplitSeq(path.Dir(name), "/") {
		if dir == "testdata" || dir == "vendor" {
			return true
		}
		if dir != "." && (dir[0] == '.' || dir[0] == '_') {
			return false // the go command does not look here
		}
	}
	return isModuleFile(name) || path.Ext(name) == ".go" || (alone && slices.Contains(buildExtensions, path.Ext(name)))
}

var embedPattern = regexp.MustCompile("\"[^\"]+\"|`[^`]+`|\\S+")

// embeddedAmong returns the files of the sets that a go:embed directive
// reaches, and the names of the other sets.
func (r *Repo) embeddedAmong(ctx context.Context, clutter *clutter, sets []ignoredSet) (files, others []string, err error) {
	if len(sets) == 0 {
		return nil, nil, nil
	}
	out, err := r.git.lookup(ctx, "grep", "-z", "--untracked", "--no-recurse-submodules", "--no-color",
		"--no-line-number", "--no-column", "-E", "^[[:space:]]*//go:embed ", "--", "*.go")
	if err != nil {
		return nil, nil, err
	}
	var patterns []string
	for line := range strings.Lines(out) {
		file, directive, _ := strings.Cut(line, "\x00")
		for _, word := range embedPattern.FindAllString(directive, -1)[1:] {
			patterns = append(patterns, path.Join(path.Dir(file), strings.TrimPrefix(strings.Trim(word, "\"`"), "all:")))
		}
	}
	for _, set := range sets {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return overlaps(pattern, set.name) }) {
			files = append(files, r.walkIgnored(clutter, set.name, math.MaxInt64).files...)
		} else {
			others = append(others, set.name)
		}
	}
	return files, others, nil
}

// overlaps reports whether pattern matches name, a folder above it, or
// possibly something in it.
func overlaps(pattern, name string) bool {
	patterns, names := strings.Split(pattern, "/"), strings.Split(name, "/")
	depth := min(len(patterns), len(names))
	matched, _ := path.Match(path.Join(patterns[:depth]...), path.Join(names[:depth]...))
	return matched
}

func few(names []string) string { return brief.List(slices.Sorted(slices.Values(names)), 3) }
