package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/benchrun/benchrun/internal/system/paths"
)

// clutter recognises the untracked things that are nobody's source: caches, run
// folders, other worktrees, and the files that this process's output goes to.
type clutter struct {
	root    string
	outputs []os.FileInfo
	folders map[string]bool // the answer for each folder seen so far
}

func (r *Repo) newClutter() *clutter {
	c := &clutter{root: r.Root, folders: map[string]bool{}}
	caches := []string{r.cache.Dir, os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")}
	for _, dir := range filepath.SplitList(os.Getenv("GOPATH")) {
		caches = append(caches, filepath.Join(dir, "pkg"), filepath.Join(dir, "bin"))
	}
	if isGoroot(r.Root) {
		for _, name := range builtTools {
			c.folders[name] = true
		}
	}
	for _, dir := range caches {
		if name, inside := paths.Below(r.Root, resolved(dir)); inside {
			c.folders[name] = true
		}
	}
	c.folders["."] = false
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() {
			c.outputs = append(c.outputs, info)
		}
	}
	return c
}

// holds reports whether the file or folder name is clutter or lies in some.
func (c *clutter) holds(name string) bool {
	if c.holdsFolder(path.Dir(name)) || path.Base(name) == ".git" {
		return true
	}
	info, err := os.Lstat(filepath.Join(c.root, name))
	if err != nil {
		return false
	}
	if info.IsDir() {
		return c.holdsFolder(name)
	}
	return slices.ContainsFunc(c.outputs, func(output os.FileInfo) bool { return os.SameFile(output, info) })
}

func (c *clutter) holdsFolder(name string) bool {
	answer, known := c.folders[name]
	if !known {
		base, dir := path.Base(name), filepath.Join(c.root, name)
		answer = base == "node_modules" || base == ".benchrun" ||
			c.holdsFolder(path.Dir(name)) || isRunFolder(dir) || isLinkedWorktree(dir)
		c.folders[name] = answer
	}
	return answer
}

func isRunFolder(dir string) bool {
	return exists(filepath.Join(dir, "run.json")) && exists(filepath.Join(dir, "samples"))
}

// isLinkedWorktree reports whether dir/.git reads "gitdir: .../worktrees/NAME".
func isLinkedWorktree(dir string) bool {
	pointer, err := os.ReadFile(filepath.Join(dir, ".git"))
	return err == nil && path.Base(path.Dir(string(pointer))) == "worktrees"
}

// resolved follows the symbolic links in file, if it exists.
func resolved(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	return file
}
