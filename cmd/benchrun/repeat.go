package main

import (
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// repeatCommand is the command as typed, less what belongs to this machine or to this run's output.
// The session adds -base, resolved.
func (a *app) repeatCommand(c *cli.Command) []string {
	words := []string{"benchrun", c.Name}
	for _, flag := range c.Flags {
		name := flag.Names()[0]
		if slices.Contains([]string{"out", "format", "base"}, name) {
			continue
		}
		_, isSwitch := flag.(*cli.BoolFlag)
		for _, value := range valuesOf(c, name) {
			switch {
			case isSwitch && value == "true":
				words = append(words, "-"+name)
			case isSwitch:
				words = append(words, "-"+name+"="+value)
			case name == "patch":
				words = append(words, "-"+name, portablePath(c, value))
			default:
				words = append(words, "-"+name, record.RedactLine(value))
			}
		}
	}
	switch {
	case c.NArg() > 0 && c.ArgsUsage == "[packages]":
		words = append(words, packagesOf(c)...)
	case c.Name == string(record.Exec):
		for _, line := range c.Args().Slice() {
			words = append(words, record.RedactLine(line))
		}
	default:
		for _, path := range c.Args().Slice() {
			words = append(words, portablePath(c, path))
		}
	}
	if len(a.testArgs) > 0 {
		words = append(words, "-args")
	}
	previous := ""
	for _, arg := range a.testArgs {
		words, previous = append(words, record.RedactValue(previous, arg)), arg
	}
	return words
}

// portablePath leaves a relative path as typed, and takes this machine's folders out of a full one.
func portablePath(c *cli.Command, path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if rel, inside := paths.Below(pathArg(c, "."), path); inside {
		return rel
	}
	return filepath.Base(path)
}
