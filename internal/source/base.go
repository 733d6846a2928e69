package source

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/system/paths"
)

// A Hint is what a CI service says about the change. Any field may be empty.
type Hint struct {
	Base          string // the commit or branch that a pull request targets
	Head          string // the pull request's own last commit
	Before        string // where the branch stood before this push
	DefaultBranch string
}

// DefaultBase chooses what to compare head with, head "" being the working
// tree: the merge base with the pull request's base or else the default branch.
// Where that is the clean head itself, it is the commit before the push or else
// the first parent. The string says which, as a phrase such as "the merge base
// with main".
func (r *Repo) DefaultBase(ctx context.Context, head string, hint Hint) (Commit, string, error) {
	tip, err := r.Resolve(ctx, cmp.Or(head, "HEAD"))
	if err != nil {
		return Commit{}, "", err
	}
	fork := r.forkFromDefaultBranch
	if hint.Base != "" {
		fork = r.forkFromPullRequestBase
	}
	hash, why, err := fork(ctx, tip.Hash, hint)
	if err == nil && hash == tip.Hash {
		hash, why, err = r.previous(ctx, tip.Hash, head == "", hint)
	}
	if err != nil {
		return Commit{}, "", err
	}
	base, err := r.Resolve(ctx, hash)
	return base, why, err
}

func (r *Repo) forkFromPullRequestBase(ctx context.Context, tip string, hint Hint) (hash, why string, err error) {
	// CI checks out a trial merge, whose first parent may be newer than the
	// base in the event. What others merged in between is not this change.
	parents, err := r.git.line(ctx, "rev-parse", tip+"^@")
	if err != nil {
		return "", "", err
	}
	if first, second, _ := strings.Cut(parents, "\n"); second != "" && second == hint.Head {
		return first, "the commit that the pull request is merged into", nil
	}
	base, err := r.Resolve(ctx, hint.Base)
	if err != nil {
		return "", "", fmt.Errorf("finding the pull request's base: %w", err)
	}
	hash, why, err = r.mergeBase(ctx, tip, "the pull request's base", base.Hash)
	if hash == tip && hint.Head != "" && hint.Head != tip {
		return "", "", fmt.Errorf("the checkout holds the pull request's base and not its commit %.12s: "+
			"run on the pull_request event, or name both sides with -base and -head", hint.Head)
	}
	return hash, why, err
}

func (r *Repo) forkFromDefaultBranch(ctx context.Context, tip string, hint Hint) (hash, why string, err error) {
	out, err := r.git.run(ctx, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
	if err != nil {
		return "", "", err
	}
	refs := map[string]string{}
	branches := map[string]bool{}
	for line := range strings.Lines(out) {
		ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[ref] = target
		if target == "" {
			branches[branchName(ref)] = true
		}
	}
	names := []string{hint.DefaultBranch}
	if hint.DefaultBranch == "" {
		names = []string{"main", "master", "trunk"}
		originHead := branchName(refs["refs/remotes/origin/HEAD"])
		origin, _ := r.git.lookup(ctx, "remote", "get-url", "origin")
		if !isCheckout(paths.From(r.Root, strings.TrimPrefix(origin, "file://"))) {
			names = slices.Insert(names, 0, originHead)
		} else if len(branches) > 1 {
			// In a clone of someone's checkout, origin/HEAD is only the branch that they had out.
			names = append(names, originHead)
		}
	}
	for _, name := range names {
		// Any of these may be stale; git picks the nearest fork among them.
		var copies []string
		for _, place := range []string{"refs/heads", "refs/remotes/origin", "refs/remotes/upstream"} {
			if _, ok := refs[path.Join(place, name)]; ok {
				copies = append(copies, path.Join(place, name))
			}
		}
		if len(copies) > 0 {
			return r.mergeBase(ctx, tip, name, copies...)
		}
	}
	// The only branch is the default one, unless the history came from elsewhere, where there may be others.
	remotes, err := r.git.line(ctx, "remote")
	if err != nil || hint.DefaultBranch == "" && len(branches) == 1 && remotes == "" && !r.shallow && !exists(filepath.Join(r.gitDir, "FETCH_HEAD")) {
		return tip, "", err
	}
	return "", "", r.missing(strings.TrimSpace("the default branch "+hint.DefaultBranch),
		"name the base with -base, or run `git fetch "+fetchAll+"`")
}

func isCheckout(dir string) bool {
	return isRepository(strings.TrimSuffix(dir, string(filepath.Separator)+".git"))
}

// branchName strips refs/heads/ or refs/remotes/REMOTE/.
func branchName(ref string) string {
	if remote, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, name, _ := strings.Cut(remote, "/")
		return name
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

func (r *Repo) mergeBase(ctx context.Context, tip, label string, others ...string) (hash, why string, err error) {
	why = "the merge base with " + label
	hash, err = r.git.lookup(ctx, slices.Concat([]string{"merge-base", tip}, others)...)
	if err == nil && hash == "" {
		err = r.missing(why, "they share no commit, so name the base with -base")
	}
	return hash, why, err
}

// previous chooses the base for a head that is already on the target branch.
func (r *Repo) previous(ctx context.Context, tip string, workingTree bool, hint Hint) (hash, why string, err error) {
	why = "the first parent, since head is already on the default branch"
	// A push outranks edits: a file left by an earlier CI step must not make
	// the pushed commit its own base.
	if hint.Before != "" && hint.Before != tip {
		if hash, err = r.git.commit(ctx, hint.Before); err != nil || hash != "" {
			return hash, "the commit before this push", err
		}
		if r.shallow {
			return "", "", r.missing("the commit before this push", "")
		}
		why = "the first parent, since the commit before this push is gone"
	} else if workingTree {
		if dirty, err := r.Dirty(ctx); err != nil || dirty {
			return tip, "the last commit, since the working tree has edits", err
		}
	}
	hash, err = r.git.commit(ctx, tip+"^")
	if err == nil && hash == "" {
		err = r.missing("a commit before head", "there is only one, so edit the code first or name a base with -base")
	}
	return hash, why, err
}
