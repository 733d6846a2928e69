package source

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// MovedFolders asks git's rename detection where the Go files of a's folders went in b.
// It maps each old folder to the new one that got most of them.
func MovedFolders(ctx context.Context, a, b *Tree) (map[string]string, error) {
	// The working tree is in no commit, so git compares two folders: of what is gone, and of what is new.
	scratch, err := os.MkdirTemp(b.slot.Dir, "renames")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	for folder, pair := range map[string][2]*Tree{"a": {a, b}, "b": {b, a}} {
		err = errors.Join(err, os.Mkdir(filepath.Join(scratch, folder), 0o700))
		for name := range pair[0].files {
			if path.Ext(name) == ".go" && !pair[1].Has(name) {
				err = errors.Join(err, CopyFile(pair[0].path(name), filepath.Join(scratch, folder, name)))
			}
		}
	}
	if err != nil {
		return nil, err
	}
	out, err := git{dir: scratch}.command(ctx, "diff", "--no-index", "--find-renames", "-l0", "--diff-filter=R", "--name-status", "-z", "a", "b").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) { // 1 says that they differ
		return nil, err
	}
	moved, votes := map[string]string{}, map[[2]string]int{}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		from, to := path.Dir(fields[1][len("a/"):]), path.Dir(fields[2][len("b/"):])
		if votes[[2]string{from, to}]++; votes[[2]string{from, to}] > votes[[2]string{from, moved[from]}] || moved[from] == "" {
			moved[from] = to
		}
	}
	return moved, nil
}
