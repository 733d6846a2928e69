package source

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func (f fixture) choosesBase(head string, hint Hint, want, why string) {
	f.Helper()
	base, gotWhy, err := f.open().DefaultBase(f.Context(), head, hint)
	f.must(err)
	if base.Hash != want || !strings.Contains(gotWhy, why) {
		f.Errorf("chose %.8s, %s; want %.8s, %s", base.Hash, gotWhy, want, why)
	}
}

func (f fixture) choosesNoBase(hint Hint, phrases ...string) error {
	f.Helper()
	_, _, err := f.open().DefaultBase(f.Context(), "", hint)
	f.refuses(err, phrases...)
	return err
}

func TestResolve(t *testing.T) {
	t.Parallel()
	origin := newFixture(t, files{"sub/a": "1"})
	first := origin.git("rev-parse", "HEAD")
	origin.git("branch", "release/1.x")
	origin.git("tag", "-a", "-m", "a tag", "v1")
	origin.commit(files{"v1": "a file named like the tag"})
	clone := origin.clone()
	clone.git("worktree", "add", "-q", "--detach", "../linked")
	f := clone.at("../linked/sub")
	r := f.open()
	f.equal([]string{filepath.Dir(f.dir), "sub"}, []string{r.Root, r.Prefix})
	for _, rev := range []string{"v1", "origin/release/1.x", "release/1.x", "HEAD~1", first[:8]} {
		commit, err := r.Resolve(t.Context(), rev)
		if err != nil || commit.Hash != first || commit.Subject != "a subject" || commit.Time.Year() < 2020 {
			t.Errorf("%s: got %+v, %v", rev, commit, err)
		}
	}
	for _, rev := range []string{"nope", "--all", "v1..HEAD", "^HEAD", "HEAD:sub"} {
		_, err := r.Resolve(t.Context(), rev)
		f.refuses(err, rev)
	}
	f.holds(f.checkout("base", Spec{Commit: "v1"}), files{"sub/a": "1"})
}

func TestOpenOutsideARepository(t *testing.T) {
	f := newFixture(t, nil)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(filepath.Dir(f.dir)))
	_, err := Open(t.Context(), filepath.Dir(f.dir), f.cache)
	f.refuses(err, "needs a git checkout")
}

func TestDefaultBase(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	_ = f.choosesNoBase(Hint{}, "no commit yet")
	first := f.commit(files{"a": "1"})
	_ = f.choosesNoBase(Hint{}, "only one")
	second, third := f.commit(nil), f.commit(nil)
	f.choosesBase("", Hint{}, second, "first parent")
	f.choosesBase("", Hint{Before: first}, first, "before this push")
	f.choosesBase("", Hint{Before: strings.Repeat("1", 40)}, second, "is gone")

	f.write(files{"new": ""})
	f.choosesBase("", Hint{}, third, "has edits")
	f.choosesBase("HEAD", Hint{}, second, "first parent")
	f.choosesBase("", Hint{Before: first}, first, "before this push")

	f.git("checkout", "-q", "-b", "feature/x", second)
	previous, tip := f.commit(nil), f.commit(nil)
	f.choosesBase("", Hint{Before: previous}, second, "merge base with main")
	f.choosesBase("", Hint{Base: previous, Head: tip}, previous, "pull request")

	// The trial merge is made on a newer commit than the event names.
	f.git("checkout", "-q", "--detach", "main")
	_ = f.choosesNoBase(Hint{Base: third, Head: tip}, "holds the pull request's base")
	f.git("merge", "-q", "--no-edit", tip)
	f.choosesBase("", Hint{Base: first, Head: tip}, third, "merged into")

	f.git("checkout", "-q", "feature/x")
	f.git("branch", "-m", "main", "develop")
	_ = f.choosesNoBase(Hint{}, "default branch", "-base")
	f.choosesBase("", Hint{DefaultBranch: "develop"}, second, "develop")
}

func TestDefaultBaseIsNotMisledByAStaleBranch(t *testing.T) {
	t.Parallel()
	origin := newFixture(t, files{"a": "1"})
	origin.git("branch", "-m", "develop")
	f := origin.clone()
	newer := origin.commit(files{"a": "2"})
	f.git("fetch", "-q")
	f.git("checkout", "-q", "-b", "feature", "origin/develop")
	f.commit(nil)
	f.choosesBase("", Hint{}, newer, "develop")
}

func TestShallowCloneNamesACommandThatMendsIt(t *testing.T) {
	t.Parallel()
	origin := newFixture(t, files{"a": "1"})
	fork := origin.git("rev-parse", "HEAD")
	origin.git("checkout", "-q", "-b", "feature")
	origin.commit(files{"a": "2"})
	origin.git("checkout", "-q", "main")
	f := origin.clone("--depth=1", "--branch=feature")
	_, err := f.open().Resolve(t.Context(), "main")
	f.refuses(err, "shallow clone")
	_ = f.choosesNoBase(Hint{Base: fork}, "shallow clone")
	_ = f.choosesNoBase(Hint{Before: fork}, "shallow clone")
	err = f.choosesNoBase(Hint{}, "shallow clone")
	command := regexp.MustCompile("`(.*)`").FindStringSubmatch(err.Error())[1]
	f.run(nil, strings.Fields(strings.ReplaceAll(command, `"`, ""))...)
	f.choosesBase("", Hint{}, fork, "main")
}

func TestCommitsFollowFirstParents(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1"})
	f.git("tag", "start")
	f.git("checkout", "-q", "-b", "side")
	f.commit(files{"b": "1"})
	f.git("checkout", "-q", "main")
	want := []string{f.commit(nil)}
	f.git("merge", "-q", "--no-edit", "side")
	want = append(want, f.git("rev-parse", "HEAD"), f.commit(nil))
	commits, err := f.open().Commits(t.Context(), "start", "")
	f.must(err)
	var got []string
	for _, commit := range commits {
		got = append(got, commit.Hash)
	}
	f.equal(want, got)
	_, err = f.open().Commits(t.Context(), "main", "start")
	f.refuses(err, "not an ancestor")
}

func TestClutterIsNoEdit(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.write(files{"out.json": "", "cache/go/pkg/mod/x/x.go": "", "results/run.json": "", "results/samples/a.txt": ""})
	f.git("worktree", "add", "-q", "--detach", "worktrees/other")
	t.Setenv("GOPATH", filepath.Join(f.dir, "cache/go"))
	out, err := os.Open(filepath.Join(f.dir, "out.json"))
	f.must(err)
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out
	dirty, err := f.open().Dirty(t.Context())
	f.must(err)
	f.equal(false, dirty)
	f.holds(f.checkout("head", Spec{}), files{"a": "1"})
}
