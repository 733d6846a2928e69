package session

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/policy"
	"github.com/benchrun/benchrun/internal/source"
)

// readPolicy applies head's policy file, so that a patch can accept its own regression, in plain sight.
func (s *Session) readPolicy(base, head *source.Tree) error {
	name, text, err := findPolicy(head)
	if err != nil {
		return err
	}
	if s.Run.Policy, err = s.policyOf(name, text); err != nil {
		return err
	}
	if oldName, old, _ := findPolicy(base); oldName != name || !bytes.Equal(old, text) {
		s.Run.Notice("this change edits the policy file %s, and is judged by its own version; review that edit", max(name, oldName))
		// A file that does not parse blocked everything, which says nothing of any one loss.
		if before, err := s.policyOf(oldName, old); err == nil {
			s.Run.BasePolicy = &before
		}
	}
	return nil
}

// policyOf is a policy file, which may be empty, with the flags that override it.
func (s *Session) policyOf(name string, text []byte) (record.Policy, error) {
	rules, err := policy.Parse(name, text)
	rules.Strict, rules.Threshold = rules.Strict || s.Strict, cmp.Or(s.Threshold, rules.Threshold)
	return rules, err
}

// findPolicy returns the nearest policy file from the tree's folder up to its root, or no name if there is none.
func findPolicy(tree *source.Tree) (name string, text []byte, err error) {
	for dir := tree.Dir; len(dir) >= len(tree.Root); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, policy.FileName)
		if text, err = os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			name, _ = filepath.Rel(tree.Root, path)
			return filepath.ToSlash(name), text, err
		}
	}
	return "", nil, nil
}
