package worker

import (
	"fmt"
	"regexp"
	"strings"
)

// Pattern is a -bench pattern: alternatives, each a regular expression for every element of a name.
type Pattern [][]string

// ParsePattern splits text as go test does: at | and / outside brackets and parentheses.
func ParsePattern(text string) (Pattern, error) {
	pattern := Pattern{nil}
	start, brackets, parens := 0, 0, 0
	cut := func(end int) {
		// Names have underscores for spaces.
		pattern[len(pattern)-1] = append(pattern[len(pattern)-1], strings.ReplaceAll(text[start:end], " ", "_"))
		start = end + 1
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(0, brackets-1)
		case brackets > 0:
		case c == '(':
			parens++
		case c == ')':
			parens--
		case parens == 0 && c == '/':
			cut(i)
		case parens == 0 && c == '|':
			cut(i)
			pattern = append(pattern, nil)
		}
	}
	cut(len(text))
	for _, elements := range pattern {
		for _, element := range elements {
			if _, err := regexp.Compile(element); err != nil {
				return nil, fmt.Errorf("%w; put a backslash before a character that is meant as itself", err)
			}
		}
	}
	return pattern, nil
}

// Within narrows the pattern to one top-level benchmark. It returns "" if the pattern leaves that out.
func (p Pattern) Within(top string) string {
	var alternatives []string
	for _, elements := range p {
		if matched, _ := regexp.MatchString(elements[0], top); matched {
			alternatives = append(alternatives, strings.Join(append([]string{Exactly(top)}, elements[1:]...), "/"))
		}
	}
	return strings.Join(alternatives, "|")
}

// Exactly is the pattern for one name and whatever lies below it.
func Exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// selection is the flags that run one leaf alone.
func (l *Leaf) selection() []string {
	flags := []string{"-test.bench=" + Exactly(l.Name)}
	if l.shadowed {
		flags = append(flags, "-test.skip="+Exactly(l.Name)+"/.*")
	}
	return flags
}
