package session

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/plan"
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
	path := policy.Find(tree.Root, tree.Dir)
	if path == "" {
		return "", nil, nil
	}
	name, _ = tree.Name(path)
	text, err = os.ReadFile(path)
	return name, text, err
}

// commandsOf returns the commands in a tree's policy file, and the directions that it gives to units.
// Only a gate needs the rest of that file, so its faults count here only if it has commands.
func commandsOf(tree *source.Tree) (commands []plan.Command, better map[metric.Unit]metric.Direction, _ error) {
	name, text, err := findPolicy(tree)
	if err != nil {
		return nil, nil, err
	}
	rules, err := policy.Parse(name, text)
	if err != nil && bytes.Contains(text, []byte("[command]")) {
		return nil, nil, err
	}
	for _, c := range rules.Commands {
		commands = append(commands, plan.Command{Command: c, Dir: path.Dir(name)})
	}
	return commands, rules.Better, nil
}

// readCommands has head's commands measured on every side. A gate also measures
// those that the change removes, as it does the benchmarks that a change newly excludes.
func (s *Session) readCommands(base, head *source.Tree) error {
	commands, better, err := commandsOf(head)
	if err != nil {
		return err
	}
	before, _, _ := commandsOf(base) // a file that does not parse has none
	lacks := func(all []plan.Command, c plan.Command) bool {
		return !slices.ContainsFunc(all, func(other plan.Command) bool { return other.Name == c.Name })
	}
	for i, c := range commands {
		commands[i].New = lacks(before, c)
	}
	if commands != nil {
		s.Run.Policy.Better = better
	}
	for _, c := range before {
		if s.Run.Kind == record.Gate && lacks(commands, c) {
			commands = append(commands, c)
			s.Run.Policy.Exclude = append(s.Run.Policy.Exclude, record.Selector{Package: regexp.MustCompile("^" + regexp.QuoteMeta(c.Name) + "$")})
		}
	}
	s.Plan.Commands, s.planner.Commands = commands, commands
	return nil
}
