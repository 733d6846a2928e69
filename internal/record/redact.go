package record

import (
	"os"
	"regexp"
	"strings"
)

var (
	secretName  = regexp.MustCompile(`(?i)token|secret|passw|credential|api_?key|_key$|_key_|auth($|[^o]|oriz)|webhook|_pat$|_dsn$|cookie`)
	urlPassword = regexp.MustCompile(`(://)[^/@\s]+@`)
	assignment  = regexp.MustCompile(`[\w./-]+=[^\s"']+`)
)

// shortestSecret keeps values such as "1" and "true" from being blanked everywhere.
const shortestSecret = 6

const blank = "[redacted]"

// RedactValue is Redact for a word of a command line, given the word before, which may be its flag.
func RedactValue(previous, word string) string {
	if strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && secretName.MatchString(previous) && !strings.HasPrefix(word, "-") {
		return blank
	}
	return Redact(word)
}

// Redact blanks secrets in text that is about to be saved: values of
// environment variables and assignments whose names suggest one, and the
// credentials in URLs.
func Redact(text string) string {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); secretName.MatchString(name) {
			// Line by line, since a key of many lines is printed indented, or in part.
			for line := range strings.Lines(value) {
				if line = strings.TrimSpace(line); len(line) >= shortestSecret {
					text = strings.ReplaceAll(text, line, blank)
				}
			}
		}
	}
	text = assignment.ReplaceAllStringFunc(text, func(match string) string {
		parts := strings.Split(match, "=")
		for i, name := range parts[:len(parts)-1] {
			if secretName.MatchString(name) && !strings.Contains(name, "Benchmark") && len(parts[i+1]) >= shortestSecret {
				return strings.Join(parts[:i+1], "=") + "=" + blank
			}
		}
		return match
	})
	return urlPassword.ReplaceAllString(text, "${1}"+blank+"@")
}
