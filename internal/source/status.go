package source

import (
	"context"
	"slices"
	"strings"
)

// Dirty reports whether the working tree has staged, unstaged or untracked
// edits. Caches, run folders and this process's own output are not edits.
func (r *Repo) Dirty(ctx context.Context) (bool, error) {
	status, err := readStatus(ctx, r.git, "--ignore-submodules=none")
	if err != nil {
		return false, err
	}
	clutter := r.newClutter()
	isEdit := func(name string) bool { return !clutter.holds(name) }
	return status.edited || slices.ContainsFunc(status.untracked, isEdit), nil
}

// A status is what git status says. Folders are listed whole only if they are
// ignored, or are repositories of their own.
type status struct {
	edited             bool
	untracked, ignored []string
}

func readStatus(ctx context.Context, g git, submodules string) (status, error) {
	records, err := g.records(ctx, "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", submodules)
	var s status
	for _, record := range records {
		name := strings.TrimSuffix(record[len("XY "):], "/")
		switch record[0] {
		case '?':
			s.untracked = append(s.untracked, name)
		case '!':
			s.ignored = append(s.ignored, name)
		default:
			s.edited = true
		}
	}
	return s, err
}
