package record

import (
	"github.com/kballard/go-shellquote"

	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var (
	secretName = regexp.MustCompile(`(?i)token|secret|passw|passphrase|(^|[^a-z]|db|pg|ssh)pass($|[^a-z])|[^a-z]pwd?($|[^a-z])|` +
		`credential|api_?key|_key$|_key_|auth($|[^o]|oriz)|webhook|_pat$|_dsn$|cookie`)
	urlUser = regexp.MustCompile(`://([^/@\s]+)@`)
	// assignment matches NAME=value, and a quoted value after NAME= or NAME:.
	assignment = regexp.MustCompile(`([\w./-]+)(=|(?:\\?")?:\s*)("(?:[^"\\\n]|\\.)*"|\\"[^"\n]*"|'[^'\n]*')|[\w./-]+=[^\s"']+`)
)

// shortestSecret keeps values such as "1" and "true" from being blanked everywhere.
const shortestSecret = 6

const blank = "[redacted]"

// A secret is a value, in one of the ways that a program may print it.
type secret struct{ value, printed string }

// secretsOf lists the secrets in an environment and a command line, longest first.
func secretsOf(environ, args []string) (secrets []secret) {
	var values []string
	// A -config, or a command for exec, is several words in one.
	for _, arg := range slices.Clone(args) {
		if words, _ := shellquote.Split(arg); len(words) > 1 {
			args = append(slices.Clip(args), words...)
		}
	}
	for i, word := range slices.Concat(environ, args) {
		name, value, assigned := strings.Cut(word, "=")
		if i > len(environ) && takesSecret(args[i-len(environ)-1], word) {
			values = append(values, word)
		} else if assigned && secretName.MatchString(name) {
			// Line by line too, since a key of many lines is printed indented, or in part.
			values = append(append(values, value), strings.Split(value, "\n")...)
		}
		for _, m := range urlUser.FindAllStringSubmatch(word, -1) {
			_, password, _ := strings.Cut(m[1], ":")
			decoded, _ := url.PathUnescape(password)
			values = append(values, password, decoded)
		}
	}
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortestSecret {
			for _, printed := range spellings(value) {
				secrets = append(secrets, secret{value, printed})
			}
		}
	}
	slices.SortFunc(secrets, func(a, b secret) int { return cmp.Or(len(b.printed)-len(a.printed), cmp.Compare(a.printed, b.printed)) })
	return slices.Compact(secrets)
}

// spellings returns a value as it is, and as Go, JSON, URLs, HTML, base64 and benchmarks' names escape it.
func spellings(value string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(value) // a string cannot fail
	var asName strings.Builder
	for _, r := range value {
		switch {
		case unicode.IsSpace(r):
			asName.WriteByte('_')
		case strconv.IsPrint(r):
			asName.WriteRune(r)
		default:
			asName.WriteString(unquoted(strconv.QuoteRune(r)))
		}
	}
	return []string{
		value, asName.String(), unquoted(strconv.Quote(value)), unquoted(strconv.QuoteToASCII(value)), unquoted(string(asJSON)),
		url.QueryEscape(value), url.PathEscape(value), url.User(value).String(), html.EscapeString(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
	}
}

var secrets = sync.OnceValue(func() []secret { return secretsOf(os.Environ(), os.Args) })

func takesSecret(flag, word string) bool {
	return strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && secretName.MatchString(flag) && !strings.HasPrefix(word, "-")
}

// RedactValue is Redact for a word of a command line, given the word before, which may be its flag.
func RedactValue(previous, word string) string {
	if takesSecret(previous, word) {
		return blank
	}
	return Redact(word)
}

// RedactLine is Redact for a command line, in which a secret may follow its flag.
func RedactLine(line string) string {
	words, _ := shellquote.Split(line) // what does not split is blanked as any text
	for i := 1; i < len(words); i++ {
		if takesSecret(words[i-1], words[i]) && words[i] != "" {
			line = strings.ReplaceAll(line, words[i], blank)
		}
	}
	return Redact(line)
}

// RedactName blanks the secrets of this process's environment and command line, but for those that are public.
func RedactName(name string, public func(secret string) bool) string {
	for _, s := range secrets() {
		if strings.Contains(name, s.printed) && !public(s.value) {
			name = strings.ReplaceAll(name, s.printed, blank)
		}
	}
	return name
}

// Redact blanks secrets in text that is about to be saved: values of environment
// variables, flags and assignments whose names suggest one, and the credentials in URLs.
func Redact(text string) string {
	text = RedactName(text, func(string) bool { return false })
	text = assignment.ReplaceAllStringFunc(text, func(match string) string {
		if m := assignment.FindStringSubmatch(match); m[1] != "" && secretName.MatchString(m[1]) {
			return m[1] + m[2] + blank
		}
		parts := strings.Split(match, "=")
		for i, name := range parts[:len(parts)-1] {
			if secretName.MatchString(name) && !strings.Contains(name, "Benchmark") && len(parts[i+1]) >= shortestSecret {
				return strings.Join(parts[:i+1], "=") + "=" + blank
			}
		}
		return match
	})
	return urlUser.ReplaceAllString(text, "://"+blank+"@")
}
