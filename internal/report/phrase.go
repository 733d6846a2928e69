package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// phrase is one line of text with no control characters, in which literalMark
// opens and closes each stretch that is a name rather than prose.
type phrase string

const literalMark = "\x00"

// longestName bounds a name in prose, so that no one name can fill a report.
const longestName = 300

// literal makes a phrase of a name, which is shown as code.
func literal(s string) phrase {
	if s == "" {
		return ""
	}
	return phrase(literalMark + clip(plain(s), longestName) + literalMark)
}

// prose makes a phrase of words from outside this package.
func prose(s string) phrase { return phrase(plain(s)) }

// sayf is Sprintf for phrases. Plain strings among args are taken as prose.
func sayf(format string, args ...any) phrase {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = plain(s)
		}
	}
	return phrase(fmt.Sprintf(format, args...))
}

// render passes the phrase's prose and names through a format's two escapes.
func (p phrase) render(words, name func(string) string) string {
	if !strings.Contains(string(p), literalMark) {
		return words(string(p))
	}
	var out strings.Builder
	for i, part := range strings.Split(string(p), literalMark) {
		if i%2 == 0 {
			out.WriteString(words(part))
		} else {
			out.WriteString(name(part))
		}
	}
	return out.String()
}

func (p phrase) text() string { return strings.ReplaceAll(string(p), literalMark, "") }

// plain spells out whatever a terminal would obey or hide: control characters,
// direction overrides and bytes that are not UTF-8.
func plain(s string) string {
	harmful := func(r rune) bool { return !strconv.IsGraphic(r) }
	if utf8.ValidString(s) && !strings.ContainsFunc(s, harmful) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if harmful(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// plainLines splits a program's output into harmless lines.
func plainLines(s string) []string {
	var lines []string
	for line := range strings.Lines(strings.Trim(s, "\r\n")) {
		lines = append(lines, plain(strings.ReplaceAll(strings.TrimRight(line, " \t\r\n"), "\t", "    ")))
	}
	return lines
}

// clip cuts the middle out of a text longer than limit characters.
func clip(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	runes := []rune(s)
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}

func join(parts []phrase, separator phrase) phrase {
	var out phrase
	for i, p := range parts {
		if i > 0 {
			out += separator
		}
		out += p
	}
	return out
}

// limited keeps up to limit parts, and counts the rest in one more.
func limited(parts []phrase, limit int) []phrase {
	if len(parts) <= limit {
		return parts
	}
	return append(parts[:limit:limit], sayf("%d more", len(parts)-limit))
}

// list joins up to limit parts as "a, b and c", and counts the rest.
func list(parts []phrase, limit int) phrase {
	if parts = limited(parts, limit); len(parts) > 1 {
		return join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
	}
	return join(parts, "")
}

// count is "1 benchmark" or "2 benchmarks".
func count(n int, noun string) phrase {
	if n == 1 {
		return sayf("1 %s", noun)
	}
	return sayf("%d %ss", n, noun)
}

// capitalised takes one of this package's own texts, which start in ASCII.
func capitalised(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
