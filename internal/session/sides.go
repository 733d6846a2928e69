package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source"
)

// side is a revision on its way to being built.
type side struct {
	record.Revision
	spec   source.Spec
	config *plan.Config
}

// resolveConfigs returns base and then the same code under each of the settings.
func (s *Session) resolveConfigs(ctx context.Context, repo *source.Repo, change Change) ([]side, error) {
	if len(change.Heads)+len(change.Patches) > 0 {
		return nil, errors.New("-config compares one code with itself, so it cannot go with -head or -patch; name the code with -base")
	}
	commit, err := repo.Resolve(ctx, cmp.Or(change.Base, "HEAD"))
	if err != nil {
		return nil, err
	}
	base := side{Revision: revisionOf("base", commit)}
	if change.Base != "" {
		base.spec.Commit = commit.Hash
		s.pinBase(commit)
	} else if base.Dirty, err = repo.Dirty(ctx); err != nil {
		return nil, err
	}
	sides := []side{base}
	for _, c := range change.Configs {
		if slices.ContainsFunc(sides, func(earlier side) bool { return earlier.Side == c.Name }) {
			return nil, fmt.Errorf("-config: there is a side named %s already; give each its own name", c.Name)
		}
		configured := base
		configured.Side, configured.Config, configured.config = c.Name, c.Words, &c.Config
		sides = append(sides, configured)
	}
	return sides, nil
}

// pinBase names the commit in the command that repeats the run, since a default or a branch may move.
func (s *Session) pinBase(base source.Commit) {
	s.Run.Command = slices.Insert(s.Run.Command, min(2, len(s.Run.Command)), "-base", base.Hash)
}

// resolve returns base and then the heads.
func (s *Session) resolve(ctx context.Context, repo *source.Repo, change Change) ([]side, error) {
	var heads []side
	for _, rev := range change.Heads {
		commit, err := repo.Resolve(ctx, rev)
		if err != nil {
			return nil, err
		}
		heads = append(heads, side{Revision: revisionOf(rev, commit), spec: source.Spec{Commit: commit.Hash}})
	}
	base, err := s.resolveBase(ctx, repo, change)
	if err != nil {
		return nil, err
	}
	for _, patch := range change.Patches {
		revision := revisionOf(filepath.Base(patch), base)
		revision.File = revision.Side
		heads = append(heads, side{Revision: revision, spec: source.Spec{Commit: base.Hash, Patch: patch}})
	}
	if heads == nil {
		commit, err := repo.Resolve(ctx, "HEAD")
		if err != nil {
			return nil, err
		}
		heads = []side{{Revision: revisionOf("", commit)}}
		if heads[0].Dirty, err = repo.Dirty(ctx); err != nil {
			return nil, err
		}
	}
	if len(heads) == 1 {
		heads[0].Side = "head"
	}
	sides := append([]side{{Revision: revisionOf("base", base), spec: source.Spec{Commit: base.Hash}}}, heads...)
	for i := range sides {
		if slices.ContainsFunc(sides[:i], func(earlier side) bool { return earlier.Side == sides[i].Side }) {
			sides[i].Side += "#" + strconv.Itoa(i)
		}
	}
	s.pinBase(base)
	return sides, nil
}

func (s *Session) resolveBase(ctx context.Context, repo *source.Repo, change Change) (source.Commit, error) {
	if change.Base != "" {
		return repo.Resolve(ctx, change.Base)
	}
	if len(change.Heads) == 0 && len(change.Patches) > 0 {
		s.Run.Notice("base is HEAD, to which the patches are applied")
		return repo.Resolve(ctx, "HEAD")
	}
	hint, err := change.Hint()
	if err != nil {
		return source.Commit{}, err
	}
	head := ""
	if len(change.Heads) > 0 {
		head = change.Heads[0]
	}
	base, why, err := repo.DefaultBase(ctx, head, hint)
	if err == nil {
		s.Run.Notice("base is %.12s, %s", base.Hash, why)
	}
	return base, err
}

// load checks the sides out and lists their packages, for planner to own.
func (s *Session) load(ctx context.Context, planner *plan.Planner, repo *source.Repo, sides []side) ([]*plan.Code, error) {
	codes := make([]*plan.Code, len(sides))
	var group errgroup.Group
	group.SetLimit(4)
	for i, side := range sides {
		group.Go(func() error {
			tree, err := repo.Checkout(ctx, "side "+strconv.Itoa(i), side.spec)
			if err == nil {
				codes[i], err = planner.LoadTree(ctx, side.Side, tree, side.config)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", side.Side, err)
			}
			return nil
		})
	}
	return codes, group.Wait()
}

func revisionOf(label string, c source.Commit) record.Revision {
	return record.Revision{Side: label, Commit: c.Hash, Subject: c.Subject, Time: c.Time}
}

func (s *Session) addRevision(r record.Revision, code *plan.Code) {
	if t := code.Toolchain; t != nil {
		r.GoVersion, r.Env, r.Settings = t.Version, t.Settings, t.Tuning
	}
	s.Run.Revisions = append(s.Run.Revisions, r)
	if code.Tree != nil {
		for _, note := range code.Tree.Notes {
			s.Run.Notice("%s", note)
		}
	}
}
