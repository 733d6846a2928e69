package record

import (
	"os"
	"regexp"
	"strings"
)

var (
	secretName  = regexp.MustCompile(`(?i)token|secret|passw|credential|api_?key|_key$|_key_|auth|_pat$|_dsn$|cookie`)
	urlPassword = regexp.MustCompile(`(://)[^/@\s]+@`)
	assignment  = regexp.MustCompile(`[\w./-]+=[^\s"']+`)
)

// shortestSecret keeps values such as "1" and "true" from being blanked everywhere.
const shortestSecret = 6

// Redact blanks secrets in text that is about to be saved: values of
// environment variables and assignments whose names suggest one, and the
// credentials in URLs.
func Redact(text string) string {
	const blank = "[redacted]"
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestSecret && secretName.MatchString(name) {
			text = strings.ReplaceAll(text, value, blank)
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
