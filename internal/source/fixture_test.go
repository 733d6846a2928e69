package source

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/system/cache"
	"github.com/benchrun/benchrun/internal/system/paths"
)

func TestMain(m *testing.M) {
	for _, name := range append(leaked, "GOWORK", "GOFLAGS") {
		os.Unsetenv(name)
	}
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file", "GOPROXY": "off",
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

// files maps slash paths to contents. "-> target" stands for a symbolic link,
// and a file that starts with "#!" is executable.
type files map[string]string

// A fixture is a real repository, with a cache of its own.
type fixture struct {
	testing.TB
	dir   string
	cache *cache.Cache
}

func newFixture(t testing.TB, first files) fixture {
	t.Helper()
	c, err := cache.OpenDir(t.TempDir())
	f := fixture{t, filepath.Join(resolved(t.TempDir()), "my projects", "the repo"), c}
	f.must(err)
	f.must(os.MkdirAll(f.dir, 0o755))
	f.git("init", "-q", "-b", "main")
	if first != nil {
		f.commit(first)
	}
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// at is the same fixture, seen from another folder.
func (f fixture) at(dir string) fixture {
	f.dir = paths.From(f.dir, dir)
	return f
}

func (f fixture) run(env []string, command ...string) string {
	f.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = f.dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%v: %v\n%s", command, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (f fixture) git(args ...string) string {
	f.Helper()
	return f.run(nil, append([]string{"git"}, args...)...)
}

func (f fixture) write(content files) {
	f.Helper()
	for name, text := range content {
		file := filepath.Join(f.dir, name)
		f.must(os.MkdirAll(filepath.Dir(file), 0o755))
		f.must(os.RemoveAll(file))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			f.must(os.Symlink(target, file))
		} else if strings.HasPrefix(text, "#!") {
			f.must(os.WriteFile(file, []byte(text), 0o755))
		} else {
			f.must(os.WriteFile(file, []byte(text), 0o644))
		}
	}
}

func (f fixture) commit(content files) string {
	f.Helper()
	f.write(content)
	f.git("add", "-A")
	f.git("commit", "-q", "--allow-empty", "-m", "a subject")
	return f.git("rev-parse", "HEAD")
}

func (f fixture) clone(options ...string) fixture {
	f.Helper()
	dir := filepath.Join(resolved(f.TempDir()), "clone")
	f.git(slices.Concat([]string{"clone", "-q"}, options, []string{"file://" + filepath.ToSlash(f.dir), dir})...)
	return f.at(dir)
}

func (f fixture) open() *Repo {
	f.Helper()
	r, err := Open(f.Context(), f.dir, f.cache)
	f.must(err)
	return r
}

func (f fixture) checkout(role string, s Spec) *Tree {
	f.Helper()
	tree, err := f.open().Checkout(f.Context(), role, s)
	f.must(err)
	f.Cleanup(tree.Close)
	return tree
}

// sides checks out HEAD and the working tree.
func (f fixture) sides() (base, head *Tree) {
	f.Helper()
	return f.checkout("base", Spec{Commit: "HEAD"}), f.checkout("head", Spec{})
}

func (f fixture) contents() files {
	f.Helper()
	found := files{}
	f.must(fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := filepath.Join(f.dir, name)
		if target, err := os.Readlink(file); err == nil {
			found[name] = "-> " + target
			return nil
		}
		data, err := os.ReadFile(file)
		found[name] = string(data)
		return err
	}))
	return found
}

// snapshot is contents with each file's metadata, so that even a touch shows.
func (f fixture) snapshot() files {
	f.Helper()
	found := f.contents()
	for name := range found {
		s, err := stampOf(filepath.Join(f.dir, name))
		f.must(err)
		found[name] += fmt.Sprint(s)
	}
	return found
}

func (f fixture) equal(want, got any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Errorf("-want +got:\n%s", diff)
	}
}

// holds checks that the tree has exactly these files, later ones overriding.
func (f fixture) holds(tree *Tree, layers ...files) {
	f.Helper()
	found := f.at(tree.Root).contents()
	maps.DeleteFunc(found, func(name, _ string) bool { return strings.Contains("/"+name, "/.git/") })
	f.equal(merged(layers...), found)
}

func merged(layers ...files) files {
	all := files{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

func (f fixture) refuses(err error, phrases ...string) {
	f.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			f.Errorf("got the error %v, want one with %q", err, phrase)
		}
	}
}
