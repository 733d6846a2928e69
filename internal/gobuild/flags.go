package gobuild

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// flagSet separates the flags that benchrun must combine with its own from
// those that it passes on. A flag on the command line replaces the one in
// GOFLAGS, so those are read too.
type flagSet struct {
	plain   []string
	ldflags []string
	// gcflags and asmflags are the last that name no packages, or all.
	gcflags, asmflags string
	// overlay and profile are the full paths of -overlay and -pgo.
	overlay, profile string
	toolexec         bool
	exec             []string
	// test has the flags of GOFLAGS that go test would hand to the binary.
	test []string
}

func parseFlags(goflags string, opt Options, resolve func(string) string) (flagSet, error) {
	var set flagSet
	inherited, err := splitQuoted(goflags)
	if err != nil {
		return set, fmt.Errorf("GOFLAGS: %w", err)
	}
	execLine := ""
	for i, flag := range slices.Concat(inherited, opt.Flags) {
		switch name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); name {
		case "ldflags":
			set.ldflags = append(set.ldflags, value)
			continue
		case "overlay":
			if set.overlay = ""; value != "" {
				set.overlay = resolve(value)
			}
			continue
		case "pgo", "modfile":
			// The go command runs in each module's folder, and these are relative to the user's.
			if value != "" && value != "auto" && value != "off" {
				if set.plain = append(set.plain, "-"+name+"="+resolve(value)); name == "pgo" {
					set.profile = resolve(value)
				}
				continue
			}
		case "gcflags":
			set.gcflags = cmp.Or(forEveryPackage(value), set.gcflags)
		case "asmflags":
			set.asmflags = cmp.Or(forEveryPackage(value), set.asmflags)
		case "toolexec":
			set.toolexec = value != ""
		case "exec":
			execLine = value
		case "short":
			set.test = append(set.test, "-test."+strings.TrimLeft(flag, "-"))
		}
		if i >= len(inherited) {
			set.plain = append(set.plain, flag)
		}
	}
	if opt.Exec != "" {
		execLine = opt.Exec
	}
	if set.exec, err = splitQuoted(execLine); err != nil {
		return set, fmt.Errorf("-exec: %w", err)
	}
	return set, nil
}

// forEveryPackage returns a tool's flags, or "" if they are for the packages of some pattern only.
func forEveryPackage(value string) string {
	if flags, forAll := strings.CutPrefix(value, "all="); forAll || strings.HasPrefix(value, "-") {
		return flags
	}
	return ""
}

// linkFlags returns -ldflags words that add ours to whichever of the user's applies.
func (s flagSet) linkFlags(ours string) []string {
	words := []string{"-ldflags=" + ours}
	for _, value := range s.ldflags {
		words = append(words, "-ldflags="+strings.TrimSpace(value+" "+ours))
	}
	return words
}

var quotedWord = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

// splitQuoted splits as the go command does: at spaces, with quotes around whole words and no escapes.
func splitQuoted(line string) ([]string, error) {
	words := quotedWord.FindAllString(line, -1)
	for i, w := range words {
		if w[0] != '"' && w[0] != '\'' {
			continue
		}
		if len(w) < 2 || w[len(w)-1] != w[0] {
			return nil, fmt.Errorf("the quote before %s is never closed", w[1:])
		}
		words[i] = w[1 : len(w)-1]
	}
	return words, nil
}
