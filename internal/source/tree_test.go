package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benchrun/benchrun/internal/system/cache"
)

func TestEditsAreHeadAndTheRepositoryIsUntouched(t *testing.T) {
	same := files{"é \"x\".go": "1", "run.sh": "#!/bin/sh", "link": "-> run.sh", ".gitattributes": "run.sh export-ignore"}
	committed := files{"staged": "old", "unstaged": "old", "deleted": "old", "dir/x": "old", "mode": "#!"}
	f := newFixture(t, merged(same, committed))
	f.write(files{"staged": "stashed"})
	f.git("stash", "-q")
	f.write(files{"staged": "new"})
	f.git("add", "staged")
	f.must(os.Remove(filepath.Join(f.dir, "deleted")))
	f.must(os.Chmod(filepath.Join(f.dir, "mode"), 0o644))
	edits := files{"staged": "new", "unstaged": "new", "new/untracked": "new", "dir": "now a file"}
	f.write(edits)
	for _, hook := range []string{"post-checkout", "post-index-change", "reference-transaction", "fsmonitor"} {
		f.write(files{".git/hooks/" + hook: fmt.Sprintf("#!/bin/sh\ntouch '%s/hook ran'", f.dir)})
	}
	f.git("config", "core.fsmonitor", ".git/hooks/fsmonitor")
	f.git("config", "core.splitIndex", "true")
	// As inside a hook of some other repository.
	other := newFixture(t, files{"other": ""})
	t.Setenv("GIT_DIR", filepath.Join(other.dir, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other.dir, ".git/index"))

	before := f.snapshot()
	base, head := f.sides()
	_, _, err := f.open().DefaultBase(t.Context(), "", Hint{})
	f.must(err)
	f.equal(before, f.snapshot())

	f.write(files{"unstaged": "too late"})
	f.holds(base, same, committed)
	f.holds(head, same, edits, files{"mode": "#!"})
	f.equal([]string{"deleted", "dir", "dir/x", "mode", "new/untracked", "staged", "unstaged"}, Changed(base, head))
	f.equal([]kind{executableKind, executableKind}, []kind{base.files["run.sh"].Stamp.Kind, head.files["run.sh"].Stamp.Kind})
}

func TestASlotIsReusedAndMended(t *testing.T) {
	t.Parallel()
	want := files{"kept": "1", "edited": "1", "removed": "1", "dir/x": "1", "locked/x": "1"}
	f := newFixture(t, want)
	for name := range want {
		f.must(os.Chtimes(filepath.Join(f.dir, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	outside := f.at(t.TempDir())
	for _, spec := range []Spec{{Commit: "HEAD"}, {}} {
		first := f.checkout("side", spec)
		kept := first.files["kept"]
		f.at(first.Root).write(files{"edited": "2", "stray/x": "", "dir": "-> " + outside.dir, "locked/y": "", "../../index.lock": ""})
		f.must(os.Remove(first.path("removed")))
		f.must(os.Chmod(first.path("locked"), 0o500))
		first.Close()

		second := f.checkout("side", spec)
		f.holds(second, want)
		f.equal(first.Root, second.Root)
		f.equal(kept, second.files["kept"])
		f.equal(files{}, outside.contents())

		f.at(second.Root).write(files{"edited": "3"})
		f.must(os.Truncate(second.manifestFile(), 100))
		second.Close()
		third := f.checkout("side", spec)
		f.holds(third, want)
		third.Close()
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "0"})
	file, when := filepath.Join(f.dir, "a"), time.Now().Add(-time.Hour)
	for _, text := range []string{"1", "2"} {
		last, err := stampOf(file)
		f.must(err)
		if last.Changed == 0 {
			t.Skip("this system keeps no change time")
		}
		f.write(files{"a": text})
		for now := last; now.Changed == last.Changed; { // until the file system's clock ticks
			f.must(os.Chtimes(file, when, when))
			now, err = stampOf(file)
			f.must(err)
		}
		tree := f.checkout("head", Spec{})
		f.holds(tree, files{"a": text})
		tree.Close()
	}
}

func TestTreesOfOneRoleAndCopiesAreApart(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"sub/a": "1", "link": "-> sub/a"}).at("sub")
	first := f.checkout("head", Spec{})
	f.write(files{"a": "2"})
	second := f.checkout("head", Spec{})
	copied, err := first.Copy(t.Context(), "copied")
	f.must(err)
	defer copied.Close()
	f.equal([]string(nil), Changed(first, copied))
	f.must(os.WriteFile(filepath.Join(copied.Dir, "a"), []byte("3"), 0o644))
	for text, tree := range map[string]*Tree{"1": first, "2": second, "3": copied} {
		f.holds(tree, files{"sub/a": text, "link": "-> sub/a"})
	}
}

func TestACacheInsideTheCheckout(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	var err error
	f.cache, err = cache.OpenDir(filepath.Join(f.dir, "cache"))
	f.must(err)
	patched := f.checkout("patched", Spec{Commit: "HEAD", Patch: f.savePatch("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n")})
	f.holds(patched, files{"a": "2\n"})
	f.holds(f.checkout("head", Spec{}), files{"a": "1\n"})
	f.equal("", f.git("status", "--porcelain"))
}

func TestEachSideGetsItsOwnSubmoduleCommit(t *testing.T) {
	t.Parallel()
	lib := newFixture(t, files{"x": "old"})
	f := newFixture(t, files{"a": ""})
	f.git("submodule", "-q", "add", lib.dir, "third party/lib")
	old := f.commit(nil)
	sub := f.at("third party/lib")
	sub.commit(files{"x": "new"})
	f.commit(nil)
	sub.write(files{"x": "edited"})
	expect := func(commit, want string) {
		t.Helper()
		f.holds(&Tree{Root: f.checkout("side", Spec{Commit: commit}).path("third party/lib")}, files{"x": want})
	}
	before := f.snapshot()
	expect(old, "old")
	expect("HEAD", "new")
	expect("", "edited")
	f.equal(before, f.snapshot())

	clone := f.clone()
	if notes := clone.checkout("side", Spec{Commit: "HEAD"}).Notes; len(notes) != 1 || !strings.Contains(notes[0], "--init") {
		t.Errorf("notes on a submodule never fetched: %q", notes)
	}
	clone.git("checkout", "-q", old)
	clone.git("submodule", "-q", "update", "--init")
	_, err := clone.open().Checkout(t.Context(), "side", Spec{Commit: "main"})
	f.refuses(err, "third party/lib", "fetch")

	f.git("rm", "-qf", "third party/lib")
	f.commit(nil)
	expect(old, "old")
}

func TestBothSidesGetIgnoredFiles(t *testing.T) {
	t.Parallel()
	tracked := files{
		".gitignore": "*.pb.go\nvendor\ntestdata\ndist\nbin\n*.dat\nnode_modules\n.benchrun\n",
		"web/web.go": "package web\n\n//go:embed all:dist/*.js\nvar site embed.FS\n",
	}
	f := newFixture(t, tracked)
	copied := files{"api/x.pb.go": "x", "vendor/modules.txt": "x", "web/testdata/in": "x", "corpus.dat": "x", "web/dist/app.js": "x"}
	f.write(merged(copied, files{"web/node_modules/a/b.go": "", ".benchrun/1/run.json": "", "bin/app": "", "web/dist/big": ""}))
	for _, name := range []string{"bin/app", "web/dist/big"} {
		f.must(os.Truncate(filepath.Join(f.dir, name), ignoredAllowance+1))
	}
	base := f.checkout("base", Spec{Commit: "HEAD"})
	f.must(os.Remove(base.path("web/dist/big")))
	f.holds(base, tracked, copied)
	if notes := strings.Join(base.Notes, "\n"); !strings.Contains(notes, "api/x.pb.go") || !strings.HasSuffix(notes, ": bin") {
		t.Errorf("notes: %s", notes)
	}
	f.must(os.Remove(filepath.Join(f.dir, "web/dist/big")))
	f.equal([]string(nil), Changed(f.sides()))
}

func TestCommitsAreConvertedLikeTheWorkingTree(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	f.git("config", "filter.case.clean", "tr a-z A-Z")
	f.git("config", "filter.case.smudge", "tr A-Z a-z")
	want := files{".gitattributes": "*.big filter=case\n*.txt eol=crlf\n", "x.big": "data", "x.txt": "a\r\nb\r\n"}
	f.commit(want)
	base, head := f.sides()
	f.holds(base, want)
	f.equal([]string(nil), Changed(base, head))
}

func TestASparseCheckoutDeletesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"in/a": "1", "out/b": "1"})
	f.git("sparse-checkout", "set", "in")
	f.write(files{"in/a": "2"})
	base, head := f.sides()
	f.holds(head, files{"in/a": "2", "out/b": "1"})
	f.equal([]string{"in/a"}, Changed(base, head))
}

func TestChangedLines(t *testing.T) {
	t.Parallel()
	const text = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\n"
	f := newFixture(t, files{"edit.go": text, "cut.go": text, "crlf.go": text, "gone.go": text, "other.txt": text})
	f.write(files{
		"edit.go":   strings.NewReplacer("b\n", "B\n@@ +1\n", "m\n", "m").Replace(text),
		"cut.go":    strings.NewReplacer("a\n", "", "e\nf\n", "", "m\n", "").Replace(text),
		"crlf.go":   strings.ReplaceAll(text, "\n", "\r\n"),
		"new.go":    "a\nb\n",
		"other.txt": "",
	})
	f.must(os.Remove(filepath.Join(f.dir, "gone.go")))
	base, head := f.sides()
	got, err := ChangedLines(t.Context(), base, head)
	f.must(err)
	f.equal(map[string][]LineRange{"edit.go": {{2, 3}, {14, 14}}, "cut.go": {{1, 1}, {3, 3}, {9, 9}}, "new.go": {{1, 2}}}, got)
}

func BenchmarkWarmCheckout(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		b.Run(fmt.Sprint("files=", n), func(b *testing.B) {
			content := files{}
			for i := range n {
				content[fmt.Sprintf("p%d/f%d.go", i/10, i)] = strings.Repeat(fmt.Sprintln(i), 500)
			}
			f := newFixture(b, content)
			time.Sleep(clockGrain)
			f.git("update-index", "--refresh")
			checkOutBoth := func() {
				base, head := f.sides()
				base.Close()
				head.Close()
			}
			checkOutBoth()
			for b.Loop() {
				checkOutBoth()
			}
		})
	}
}
