package source

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestACloneOfOneFeatureBranchHasNoDefaultBase(t *testing.T) {
	t.Parallel()
	origin := newFixture(t, files{"a": "1"})
	fork := origin.git("rev-parse", "HEAD")
	origin.git("checkout", "-q", "-b", "feature")
	origin.commit(files{"a": "2"})
	origin.commit(files{"b": "1"})
	_ = origin.clone("--single-branch").choosesNoBase(Hint{}, "-base", "git fetch")
	origin.clone().choosesBase("", Hint{}, fork, "main")
	origin.git("checkout", "-q", "main")
	_ = origin.clone("--single-branch", "-b", "feature").choosesNoBase(Hint{}, "-base")

	fetched := newFixture(t, nil)
	fetched.git("fetch", "-q", origin.dir, "feature")
	fetched.git("checkout", "-q", "-b", "build", "FETCH_HEAD")
	_ = fetched.choosesNoBase(Hint{}, "-base")
}

func TestAPartialCloneFetchesOnce(t *testing.T) {
	t.Parallel()
	old, now := files{}, files{}
	for i := range 8 {
		old[fmt.Sprint(i)], now[fmt.Sprint(i)] = fmt.Sprint("old", i), "new"
	}
	origin := newFixture(t, old)
	origin.commit(now)
	origin.git("config", "uploadpack.allowFilter", "true")
	f := origin.clone("--filter=blob:none")
	packs := func() int {
		found, err := filepath.Glob(filepath.Join(f.dir, ".git/objects/pack/*.pack"))
		f.must(err)
		return len(found)
	}
	before := packs()
	f.holds(f.checkout("base", Spec{Commit: "HEAD~1"}), old)
	f.equal(1, packs()-before)
}

func pointerTo(data string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(data)), len(data))
}

func TestSidesHaveLFSDataOrPointersAlike(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip(err)
	}
	f := newFixture(t, nil)
	f.git("lfs", "install", "--local", "--skip-repo")
	attributes := files{".gitattributes": "*.bin filter=lfs -text\n"}
	f.commit(merged(attributes, files{"kept.bin": "kept", "edited.bin": "old"}))
	f.commit(files{"edited.bin": "new"})
	base := func() *Tree {
		tree := f.checkout("base", Spec{Commit: "HEAD~1"})
		tree.Close()
		return tree
	}
	f.holds(base(), attributes, files{"kept.bin": "kept", "edited.bin": "old"})

	f.write(files{"kept.bin": pointerTo("kept"), "edited.bin": pointerTo("new")})
	f.holds(base(), attributes, files{"kept.bin": pointerTo("kept"), "edited.bin": pointerTo("old")})

	// The data was pulled by hand, and git itself leaves pointers.
	f.write(files{"kept.bin": "kept"})
	f.git("lfs", "install", "--local", "--skip-repo", "--skip-smudge", "--force")
	f.holds(base(), attributes, files{"kept.bin": "kept", "edited.bin": pointerTo("old")})
	f.write(files{"edited.bin": "new"})
	_, err := f.open().Checkout(t.Context(), "base", Spec{Commit: "HEAD~1"})
	f.refuses(err, "edited.bin", "git lfs install")
}

func TestACopyHasItsOwnCommitAndItsNeighbours(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1"})
	first := f.git("rev-parse", "HEAD")
	f.commit(files{"a": "2"})
	f.write(files{"../../above": "there"})
	base := f.at(f.checkout("base", Spec{Commit: first}).Root)
	f.equal([]string{first, "main", ""}, []string{base.git("rev-parse", "HEAD"), base.git("branch", "--show-current"), base.git("status", "--short")})
	text, err := os.ReadFile(strings.Join([]string{base.dir, "..", "..", "above"}, string(filepath.Separator)))
	f.must(err)
	f.equal("there", string(text))
}
