package source

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// A survey is the working tree by git's account, submodules included.
type survey struct {
	present    []string          // tracked and untracked names, some perhaps deleted
	sparse     map[*store][]blob // tracked, but left out by a sparse checkout
	checkedOut []checkedOut
	ignored    []string // files and whole folders
}

// survey adds the repository at prefix, which is "" or ends in a slash.
func (r *Repo) survey(ctx context.Context, s *survey, clutter *clutter, prefix string) error {
	g := git{dir: filepath.Join(r.Root, prefix)}
	status, err := readStatus(ctx, g, "--ignore-submodules=all")
	if err != nil {
		return err
	}
	index, err := g.records(ctx, "ls-files", "-z", "-t", "--stage")
	if err != nil {
		return err
	}
	for _, name := range status.ignored {
		s.ignored = append(s.ignored, prefix+name)
	}
	var nested []string
	// Untracked names go first: one may be a link that replaced a tracked folder.
	for _, name := range status.untracked {
		if !clutter.holds(prefix + name) {
			s.present = append(s.present, prefix+name)
			nested = append(nested, prefix+name)
		}
	}
	var sparse []blob
	for _, record := range index {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about) // tag, mode, id, stage
		if fields[1] == submoduleMode {
			nested = append(nested, prefix+name)
			continue
		}
		s.present = append(s.present, prefix+name)
		if fields[0] == "S" {
			sparse = append(sparse, blob{fields[1], fields[2], name})
		}
	}
	answer, err := g.lookup(ctx, "rev-parse", "--absolute-git-dir", "--verify", "HEAD")
	if err != nil {
		return err
	}
	// A repository with no commit has no metadata worth a copy.
	if gitDir, commit, ok := strings.Cut(answer, "\n"); ok {
		from := &store{gitDir: gitDir, prefix: prefix}
		s.sparse[from], s.checkedOut = sparse, append(s.checkedOut, checkedOut{from, commit})
	}
	for _, name := range nested {
		dir := filepath.Join(r.Root, name)
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && isRepository(dir) {
			if err := r.survey(ctx, s, clutter, name+"/"); err != nil {
				return err
			}
		}
	}
	return nil
}
