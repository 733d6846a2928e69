package source

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// unsmudged has git write the pointer files of Git LFS as they are.
var unsmudged = []string{"-c", "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.required=false"}

// lfsPointer returns a file's text if it stands in for data of Git LFS, and otherwise nil.
func lfsPointer(file string) []byte {
	const longest = 1024
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	if text, _ := io.ReadAll(io.LimitReader(f, longest)); bytes.HasPrefix(text, []byte("version https://git-lfs.github.com/spec/")) {
		return text
	}
	return nil
}

// matchLFS has each side get data where the checkout has data, and a pointer where it has one.
func (r *Repo) matchLFS(ctx context.Context, l *listing) error {
	anyPointer := false
	hasData := map[string]bool{}
	for _, c := range l.checkedOut {
		if !isRepository(filepath.Join(r.Root, c.prefix)) {
			continue
		}
		names, err := git{dir: filepath.Join(r.Root, c.prefix)}.records(ctx, "ls-files", "-z", ":(attr:filter=lfs)")
		if err != nil {
			return err
		}
		for _, name := range names {
			if file := filepath.Join(r.Root, c.prefix, name); lfsPointer(file) != nil {
				anyPointer = true
			} else {
				hasData[c.prefix+name] = exists(file)
			}
		}
	}
	for name, from := range l.files {
		if from.store != nil {
			from.lfsData, from.unsmudged = hasData[name], anyPointer && !hasData[name]
			from.version += fmt.Sprint(from.lfsData, from.unsmudged)
			l.files[name] = from
		}
	}
	return nil
}

// fillPointer replaces a pointer that git left as it was, where the checkout has the data.
func (t *Tree) fillPointer(name string) error {
	pointer := lfsPointer(t.path(name))
	if pointer == nil {
		return nil
	}
	if sum, err := digestFile(t.Original(name)); err != nil || !bytes.Contains(pointer, fmt.Appendf(nil, "sha256:%x", sum)) {
		return &gitError{fmt.Sprintf("the checkout has the data of %s, but git gives only a pointer for this commit's; run `git lfs install`", name)}
	}
	if err := os.Remove(t.path(name)); err != nil {
		return err
	}
	return CopyFile(t.Original(name), t.path(name))
}
