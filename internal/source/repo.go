package source

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/benchrun/benchrun/internal/system/cache"
)

// A Repo is the user's checkout. It is safe for concurrent use.
type Repo struct {
	Root   string // the top of the working tree, with symbolic links resolved
	Prefix string // the opened folder relative to Root, with slashes; "" at the top

	git      git
	gitDir   string
	shallow  bool
	cache    *cache.Cache
	fetching sync.Mutex
}

// A Commit is a resolved revision.
type Commit struct {
	Hash, Subject string
	Time          time.Time // when it was committed
}

// Open finds the repository that holds dir. Its checkouts will go in c.
func Open(ctx context.Context, dir string, c *cache.Cache) (*Repo, error) {
	dir = cmp.Or(dir, ".")
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	out, err := git{dir: dir}.line(ctx, "rev-parse",
		"--show-toplevel", "--absolute-git-dir", "--is-shallow-repository", "--show-prefix")
	if refused(err) {
		return nil, fmt.Errorf("comparing revisions needs a git checkout; run from inside one or name it with -C (%w)", err)
	}
	if err != nil {
		return nil, err
	}
	answers := strings.Split(out, "\n")
	if len(answers) != 4 {
		return nil, fmt.Errorf("cannot use the checkout at %q: its path holds a line break", dir)
	}
	root := filepath.FromSlash(answers[0])
	return &Repo{
		Root:    root,
		Prefix:  strings.TrimSuffix(answers[3], "/"),
		git:     git{dir: root},
		gitDir:  answers[1],
		shallow: answers[2] == "true",
		cache:   c,
	}, nil
}

// Resolve finds the commit that rev names. A branch that exists only on origin,
// as is usual in CI, may be named without "origin/".
func (r *Repo) Resolve(ctx context.Context, rev string) (Commit, error) {
	for _, name := range []string{rev, "refs/remotes/origin/" + rev} {
		hash, err := r.git.commit(ctx, name)
		if err != nil {
			return Commit{}, err
		}
		if hash == "" {
			continue
		}
		commits, err := r.log(ctx, "-1", hash)
		if err != nil {
			return Commit{}, err
		}
		return commits[0], nil
	}
	if rev == "HEAD" {
		return Commit{}, fmt.Errorf("%s has no commit yet: commit the code to compare against", r.Root)
	}
	return Commit{}, r.missing(fmt.Sprintf("the revision %q", rev), "check its spelling, or fetch it with `git fetch`")
}

// fetchAll names the branches because shallow clones usually track only one.
const fetchAll = `origin "+refs/heads/*:refs/remotes/origin/*"`

// missing words the absence of something from the history.
func (r *Repo) missing(what, remedy string) error {
	if r.shallow {
		return fmt.Errorf("this shallow clone lacks %s: run `git fetch --unshallow --tags %s`, "+
			"or clone in full (fetch-depth: 0 on GitHub Actions, GIT_DEPTH: 0 on GitLab)", what, fetchAll)
	}
	return fmt.Errorf("cannot find %s: %s", what, remedy)
}

// Commits lists what follows base up to and including head ("" is HEAD), oldest
// first, along first parents. Base itself is not listed.
func (r *Repo) Commits(ctx context.Context, base, head string) ([]Commit, error) {
	head = cmp.Or(head, "HEAD")
	from, err := r.Resolve(ctx, base)
	if err != nil {
		return nil, err
	}
	to, err := r.Resolve(ctx, head)
	if err != nil {
		return nil, err
	}
	common, err := r.git.lookup(ctx, "merge-base", from.Hash, to.Hash)
	if err != nil {
		return nil, err
	}
	if common == "" {
		return nil, r.missing(fmt.Sprintf("the history from %s to %s", base, head), "they share no commit")
	}
	if common != from.Hash {
		return nil, fmt.Errorf("%s is not an ancestor of %s: give -base an older commit, such as %.12s", base, head, common)
	}
	return r.log(ctx, "--first-parent", "--reverse", from.Hash+".."+to.Hash)
}

// Ancestors lists up to most commits before one, nearest first, along first parents.
// In a shallow clone that ends before those do, it also returns how to get the rest.
func (r *Repo) Ancestors(ctx context.Context, hash string, most int) ([]Commit, error) {
	commits, err := r.log(ctx, "--first-parent", "--skip=1", "-"+strconv.Itoa(most), hash)
	if err == nil && len(commits) < most && r.shallow {
		err = r.missing("the commits before base", "")
	}
	return commits, err
}

func (r *Repo) log(ctx context.Context, selection ...string) ([]Commit, error) {
	format := []string{"log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %ct %s"}
	records, err := r.git.records(ctx, slices.Concat(format, selection, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	commits := make([]Commit, len(records))
	for i, record := range records {
		hash, rest, _ := strings.Cut(record, " ")
		date, subject, _ := strings.Cut(rest, " ")
		seconds, _ := strconv.ParseInt(date, 10, 64) // git prints no date for a malformed one
		commits[i] = Commit{Hash: hash, Subject: subject, Time: time.Unix(seconds, 0).UTC()}
	}
	return commits, nil
}
