package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/session"
)

var setting = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// splitWords splits a line as a POSIX shell would, and expands nothing.
func splitWords(line string) ([]string, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, fmt.Errorf("%s; close it, or put a backslash before it", strings.ToLower(err.Error()))
	}
	return words, nil
}

// parseConfig reads the value of -config, which is NAME: WORDS.
func parseConfig(text string) (c session.NamedConfig, _ error) {
	name, line, named := strings.Cut(text, ":")
	c.Name, c.Words = strings.TrimSpace(name), record.RedactLine(strings.TrimSpace(line))
	words, err := splitWords(line)
	if err != nil {
		return c, err
	}
	if !named || c.Name == "" || strings.Contains(c.Name, "=") && strings.Contains(c.Name, " ") || len(words) == 0 {
		return c, errors.New("give a name, a colon, and settings or build flags, as in 'gc200: GOGC=200'")
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		flag, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		takesValue := flag == "tags" || slices.Contains(buildValues, flag)
		switch {
		case setting.MatchString(word):
			c.Env = append(c.Env, word)
		case !strings.HasPrefix(word, "-") || !takesValue && !slices.Contains(buildSwitches, flag):
			return c, fmt.Errorf(`%s is neither NAME=value nor a build flag; quote a value that has spaces, as in -gcflags="-N -l"`, record.Redact(word))
		case hasValue || !takesValue:
			c.Flags = append(c.Flags, word)
		case i+1 == len(words):
			return c, fmt.Errorf("%s needs a value, as in %[1]s=VALUE", word)
		default:
			i++
			c.Flags = append(c.Flags, word+"="+words[i])
		}
	}
	return c, nil
}
