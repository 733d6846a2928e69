package source

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

func (r *Repo) listSubmodule(ctx context.Context, l *listing, parent *store, parentCommit string, link blob) error {
	name := parent.prefix + link.name
	gitDir, err := r.submoduleGitDir(ctx, parent, parentCommit, link.name)
	if err != nil {
		return err
	}
	if gitDir == "" {
		l.notes = append(l.notes, fmt.Sprintf(
			"the submodule %s is empty on every side; `git submodule update --init --recursive` fetches it", name))
		return nil
	}
	s := &store{gitDir: gitDir, prefix: name + "/"}
	err = r.listCommit(ctx, l, s, link.id)
	if refused(err) {
		return fmt.Errorf("the submodule %s lacks commit %.12s: run `git --git-dir=%q fetch origin %s`",
			name, link.id, gitDir, link.id)
	}
	return err
}

// submoduleGitDir finds the submodule that commit has at dir, or returns "" if
// it was never fetched. It may have been moved or removed since that commit.
func (r *Repo) submoduleGitDir(ctx context.Context, parent *store, commit, dir string) (string, error) {
	if checkout := filepath.Join(r.Root, parent.prefix, dir); isRepository(checkout) {
		return git{dir: checkout}.line(ctx, "rev-parse", "--absolute-git-dir")
	}
	settings, err := parent.git(r.Root).records(ctx, "config", "-z", "--blob", commit+":.gitmodules", "--list")
	if err != nil && !refused(err) {
		return "", err
	}
	for _, setting := range settings {
		if key, ok := strings.CutSuffix(setting, ".path\n"+dir); ok {
			name := strings.TrimPrefix(key, "submodule.")
			if gitDir := filepath.Join(parent.gitDir, "modules", name); filepath.IsLocal(name) && exists(gitDir) {
				return gitDir, nil
			}
		}
	}
	return "", nil
}
