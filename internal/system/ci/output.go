package ci

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// AppendSummary adds Markdown to the step summary, if the service has one.
func (e Env) AppendSummary(markdown []byte) error {
	if e.SummaryPath == "" {
		return nil
	}
	f, err := os.OpenFile(e.SummaryPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("writing the step summary: %w", err)
	}
	_, err = fmt.Fprintf(f, "%s\n", markdown)
	return errors.Join(err, f.Close())
}

// A Level is how serious an annotation is.
type Level string

// The levels. GitHub shows only a step's first ten of each, so send the worst first.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotate writes a GitHub Actions annotation to w, which must be at the start
// of a line. The runner reads commands from both streams, so pass standard
// error and keep standard output for results. The file is relative to the top
// of the repository, with slashes; it may be "", and the line 0.
func Annotate(w io.Writer, level Level, title, file string, line int, message string) error {
	properties := "title=" + propertyEscaper.Replace(title)
	if file != "" {
		properties += ",file=" + propertyEscaper.Replace(file)
		if line > 0 {
			properties += fmt.Sprintf(",line=%d", line)
		}
	}
	_, err := fmt.Fprintf(w, "::%s %s::%s\n", level, properties, messageEscaper.Replace(message))
	return err
}
