package source

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Changed lists the files that differ between two trees as they were made, or that only
// one has, and the symbolic links that lead to one: sorted, with slashes, relative to Root.
func Changed(a, b *Tree) []string {
	changed, targets := map[string]bool{}, map[string]string{}
	for name, e := range a.files {
		if !e.sameContent(b.files[name]) {
			changed[name] = true
		} else if e.Stamp.Kind == linkKind {
			target, _ := os.Readlink(a.path(name)) // one that is gone leads nowhere
			targets[name] = path.Join(path.Dir(name), filepath.ToSlash(target))
		}
	}
	for name := range b.files {
		if !a.Has(name) {
			changed[name] = true
		}
	}
	for known := -1; known != len(changed); {
		known = len(changed)
		for link, target := range targets {
			final, _ := a.Name(resolved(a.path(link)))
			for step := target; !changed[link] && step != path.Dir(step); step = path.Dir(step) {
				if changed[step] || changed[final] {
					changed[link] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(changed))
}

// A LineRange counts from 1 and includes both ends.
type LineRange struct{ First, Last int }

// ChangedLines returns the lines of b's Go files that differ from a's, by the
// names that Changed gives. A pure deletion marks the line before it.
func ChangedLines(ctx context.Context, a, b *Tree) (map[string][]LineRange, error) {
	changed := map[string][]LineRange{}
	for _, name := range Changed(a, b) {
		if path.Ext(name) != ".go" {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		before, err := a.text(name)
		if err != nil {
			return nil, err
		}
		after, err := b.text(name)
		if err != nil {
			return nil, err
		}
		if ranges := differingLines(before, after); len(ranges) > 0 {
			changed[name] = ranges
		}
	}
	return changed, nil
}

// text reads a file with LF line endings. A missing file or a link is empty.
func (t *Tree) text(name string) (string, error) {
	if e, ok := t.files[name]; !ok || e.Stamp.Kind == linkKind {
		return "", nil
	}
	data, err := os.ReadFile(t.path(name))
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

func differingLines(before, after string) []LineRange {
	if after == "" {
		return nil
	}
	var ranges []LineRange
	mark := func(line int) {
		if n := len(ranges); n > 0 && line <= ranges[n-1].Last+1 {
			ranges[n-1].Last = line
		} else {
			ranges = append(ranges, LineRange{line, line})
		}
	}
	next := 0 // the number of after's next line; 0 until the first hunk
	deleted := false
	for line := range strings.Lines(string(diff.Diff("a", []byte(before), "b", []byte(after)))) {
		switch {
		case line[0] == '@':
			_, start, _ := strings.Cut(line, "+")
			start, _, _ = strings.Cut(start, ",")
			next, _ = strconv.Atoi(start)
		case next == 0:
		case line[0] == '-':
			deleted = true
		case line[0] == '+':
			mark(next)
			next, deleted = next+1, false
		case line[0] == ' ':
			if deleted {
				mark(max(next-1, 1))
			}
			next, deleted = next+1, false
		}
	}
	if deleted {
		mark(next - 1)
	}
	return ranges
}
