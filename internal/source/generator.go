package source

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	generateLine = regexp.MustCompile(`(?m)^//go:generate .*`)
	pathWord     = regexp.MustCompile(`[\w./*-]+`)
	packageLine  = regexp.MustCompile(`(?m)^package `)
)

// GeneratorOf returns the files that may have a part in making a git-ignored one: those that
// name it, those that its header and its folder's go:generate lines name, or failing that all
// programs; and whatever these name in turn. linked reports the files that are built with it, which are left out.
func (t *Tree) GeneratorOf(ctx context.Context, output string, linked func(name string) bool) (map[string]bool, error) {
	if before, _, vendored := strings.Cut("/"+output, "/vendor/"); vendored {
		return map[string]bool{path.Join(".", before, "go.mod"): true}, nil
	}
	s := generatorSearch{tree: t, linked: linked, parts: map[string]bool{}, folders: map[string][]string{}}
	for name := range t.files {
		if !t.Ignored(name) {
			s.folders[path.Dir(name)] = append(s.folders[path.Dir(name)], name)
		}
	}
	header, _ := t.text(output)
	s.follow(path.Dir(output), packageLine.Split(header[:min(len(header), 2048)], 2)[0])
	for _, name := range s.folders[path.Dir(output)] {
		if text, _ := t.text(name); path.Ext(name) == ".go" {
			s.follow(path.Dir(name), strings.Join(generateLine.FindAllString(text, -1), "\n"))
		}
	}
	err := s.grep(ctx, "-F", "-e", path.Base(output))
	if err == nil && len(s.parts) == 0 {
		err = s.grep(ctx, "-E", "-e", "^(package main|#!)")
	}
	return s.parts, err
}

type generatorSearch struct {
	tree    *Tree
	linked  func(name string) bool
	parts   map[string]bool
	folders map[string][]string
}

// grep adds the files that match.
func (s *generatorSearch) grep(ctx context.Context, pattern ...string) error {
	args := slices.Concat([]string{"grep", "-z", "-l", "-I", "--untracked"}, pattern, []string{"--", ":!*.gitignore"})
	names, err := git{dir: s.tree.Root}.lookup(ctx, args...)
	for name := range strings.SplitSeq(names, "\x00") {
		s.add(name)
	}
	return err
}

// add takes in a file, and the other files of its Go package.
func (s *generatorSearch) add(name string) {
	if s.parts[name] || !s.tree.Has(name) || s.tree.Ignored(name) || s.linked(name) {
		return
	}
	s.parts[name] = true
	if info, err := os.Stat(s.tree.path(name)); err == nil && info.Size() < 1<<20 {
		text, _ := s.tree.text(name)
		s.follow(path.Dir(name), text)
	}
	for _, sibling := range s.folders[path.Dir(name)] {
		if path.Ext(name) == ".go" && path.Ext(sibling) == ".go" && !strings.HasSuffix(sibling, "_test.go") {
			s.add(sibling)
		}
	}
}

// follow adds the files and folders that a text in dir names: from there, from the top, or by import path.
func (s *generatorSearch) follow(dir, text string) {
	words := pathWord.FindAllString(text, -1)
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		if word = strings.TrimRight(word, "./"); !strings.ContainsAny(word, "./") {
			continue
		}
		places := []string{path.Join(dir, word)}
		for rest, more := word, true; more; _, rest, more = strings.Cut(rest, "/") {
			places = append(places, path.Clean(rest))
		}
		for _, place := range places {
			for _, name := range s.folders[path.Dir(place)] {
				if matches, _ := path.Match(place, name); matches && strings.Trim(path.Base(place), "*") != "" {
					s.add(name)
				}
			}
			for _, name := range s.folders[place] {
				if place != "." {
					s.add(name)
				}
			}
		}
	}
}
