package source

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func module(dir, name, directives string) files {
	return files{
		dir + "/go.mod": "module " + name + "\n\ngo 1.22\n" + directives,
		dir + "/x.go":   "package " + name + "\n",
	}
}

func app(directives string) files {
	return merged(module("app", "app", directives), files{"app/x.go": "package app\n\nimport (\n_ \"in\"\n_ \"out\"\n)\n"})
}

// buildsItsOwnCode checks that the go command takes the module "in" from
// each side's tree, and "out" from the user's folder beside the repository.
func (f fixture) buildsItsOwnCode() {
	f.Helper()
	base, head := f.at("app").sides()
	copied, err := base.Copy(f.Context(), "copy")
	f.must(err)
	defer copied.Close()
	for _, tree := range []*Tree{base, head, copied} {
		want := fmt.Sprintf("%s\n%s\n%s", tree.path("in"), f.at("../out").dir, tree.Dir)
		f.equal(want, f.at(tree.Dir).run(tree.Environ(tree.Dir), "go", "list", "-deps", "-f", "{{.Dir}}"))
	}
	f.equal([]string(nil), Changed(base, head))
}

func newModules(t *testing.T) fixture {
	f := newFixture(t, module("in", "in", ""))
	f.write(module("../out", "out", ""))
	// A workspace that only the cache lies in must have no effect.
	f.at(f.cache.Dir).write(files{"go.work": "not a workspace"})
	return f
}

const requires = "require (\nin v0.0.0\nout v0.0.0\n)\n"

func TestReplaceDirectives(t *testing.T) {
	t.Parallel()
	f := newModules(t)
	for _, in := range []string{"../in", "../../the repo/in", f.at("in").dir} {
		f.commit(app(fmt.Sprintf("%sreplace in => %q\nreplace (\nout v0.0.0 => ../../out // beside us\n)\n", requires, in)))
		f.buildsItsOwnCode()
	}
}

func TestVendoredReplacement(t *testing.T) {
	t.Parallel()
	f := newModules(t)
	f.write(app(requires + "replace in => ../in\nreplace out => ../../out\n"))
	f.at("app").run(nil, "go", "mod", "vendor")
	f.commit(nil)
	base := f.at("app").checkout("base", Spec{Commit: "HEAD"})
	f.equal(base.path("app/vendor/out"), f.at(base.Dir).run(base.Environ(base.Dir), "go", "list", "-f", "{{.Dir}}", "out"))
}

func TestWorkspaceInTheRepository(t *testing.T) {
	t.Parallel()
	f := newModules(t)
	f.commit(merged(app(""), files{"go.work": "go 1.22\nuse (\n./app\n./in\n../out\n)\n"}))
	f.buildsItsOwnCode()
}

func TestIgnoredWorkspaceWithAModuleThatBaseLacks(t *testing.T) {
	t.Parallel()
	f := newModules(t)
	f.commit(merged(app(""), files{".gitignore": "go.work\n"}))
	f.write(merged(module("later", "later", ""), files{"go.work": "go 1.22\nuse ./app\nuse in\nuse ../out\nuse ./later\n"}))
	base, head := f.sides()
	f.equal("app\nin\nout", f.at(base.Dir).run(base.Environ(base.Dir), "go", "list", "-m"))
	f.equal("app\nin\nout\nlater", f.at(head.Dir).run(head.Environ(head.Dir), "go", "list", "-m"))
}

func TestWorkspaceAboveTheRepository(t *testing.T) {
	f := newModules(t)
	f.commit(app(""))
	f.write(files{"../go.work": "go 1.22\nuse (\n\"./the repo/app\"\n\"./the repo/in\"\n)\nuse ./out\n"})
	f.buildsItsOwnCode()

	named := f.at("../named.work").dir
	f.must(os.Rename(f.at("../go.work").dir, named))
	t.Setenv("GOWORK", named)
	f.buildsItsOwnCode()

	t.Setenv("GOWORK", "off")
	f.equal("off", f.checkout("head", Spec{}).workspace)
}

func TestLinksKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	f.commit(files{"data": "base", "../outside": "outside", "d/in": "-> " + f.at("data").dir, "d/out": "-> ../../outside"})
	f.write(files{"data": "head"})
	base := f.checkout("base", Spec{Commit: "HEAD"})
	for name, want := range map[string]string{"in": "base", "out": "outside"} {
		data, err := os.ReadFile(filepath.Join(base.Root, "d", name))
		f.must(err)
		f.equal(want, string(data))
	}
}
