package cycle

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// mostBytes is about a million pods, a hundred times the public trace.
const mostBytes = 64 << 20

// headerStart finds a column that both lists have, and the delimiter beside it.
var headerStart = regexp.MustCompile(`(?i)cpu.milli"? *([,;\t|])|([,;\t|]) *"?cpu.milli`)

// A row is one record, read by column name. It keeps the first bad cell.
type row struct {
	columns map[string]int
	cells   []string
	err     error
}

func (r *row) has(column string) bool {
	_, ok := r.columns[column]
	return ok
}

// text is empty for a missing column, and for "nan", which is how the trace's
// own documentation writes an empty cell.
func (r *row) text(column string) string {
	if cell := r.cell(column); !strings.EqualFold(cell, "nan") {
		return cell
	}
	return ""
}

func (r *row) cell(column string) string {
	if i, ok := r.columns[column]; ok && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

func (r *row) reject(column, want string) {
	if r.err == nil {
		r.err = fmt.Errorf("%s is %q: write %s", column, r.cell(column), want)
	}
}

// wholeNumber takes digit groups and the ".0" that data frames add. Three
// decimals are refused: 12.000 is twelve in one country and thousands in another.
var wholeNumber = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:[, '\x{a0}\x{202f}]\d{3})+)(?:[.,]00?)?$`)

var scientific = regexp.MustCompile(`^(\d)\.?(\d*)[eE]\+?(\d\d?)$`)

// plainDigits rewrites a whole number as a spreadsheet may show it. Scientific
// notation must give every digit, since 2.62E+05 has lost some.
func plainDigits(text string) string {
	if parts := wholeNumber.FindStringSubmatch(text); parts != nil {
		return strings.Join(strings.FieldsFunc(parts[1], func(c rune) bool { return c < '0' || c > '9' }), "")
	}
	if parts := scientific.FindStringSubmatch(text); parts != nil {
		decimals := parts[2]
		if power, _ := strconv.Atoi(parts[3]); power <= len(decimals) && strings.Trim(decimals[power:], "0") == "" {
			return parts[1] + decimals[:power]
		}
	}
	return text
}

func (r *row) number(column string, most int64) int64 {
	n, err := strconv.ParseInt(r.cell(column), 10, 64)
	if err != nil {
		n, err = strconv.ParseInt(plainDigits(r.cell(column)), 10, 64)
	}
	if err != nil || n < 0 || n > most {
		r.reject(column, fmt.Sprint("a whole number from 0 to ", most, " in plain digits"))
		return 0
	}
	return n
}

// readSheet reads the rows under the header, skipping what is above it and
// empty rows. The first required column names the rows, and must be unique.
func readSheet[T any](from io.Reader, required []string, convert func(*row) T) ([]T, error) {
	records, skipped, err := openSheet(from, required)
	if err != nil {
		return nil, err
	}
	header, err := records.Read()
	if err != nil {
		return nil, err
	}
	r := row{}
	if r.columns, err = columnsOf(header, required); err != nil {
		return nil, fmt.Errorf("line %d: %w", skipped+1, err)
	}
	width := filled(header)
	var rows []T
	lineOf := map[string]int{}
	for {
		if r.cells, err = records.Read(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%w (counting the header as line 1)", err)
		}
		if filled(r.cells) == 0 {
			continue
		}
		line, _ := records.FieldPos(0)
		name := r.text(required[0])
		switch {
		case filled(r.cells) > width:
			r.err = fmt.Errorf("%d cells under a header of %d: quote any cell that holds the delimiter", filled(r.cells), width)
		case name == "":
			r.reject(required[0], "a name")
		case slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(name)):
			r.err = fmt.Errorf("%q is a row of totals: remove it", name)
		case lineOf[name] != 0:
			r.reject(required[0], fmt.Sprint("a name that line ", lineOf[name], " does not have"))
		}
		if rows, lineOf[name] = append(rows, convert(&r)), skipped+line; r.err != nil {
			return nil, fmt.Errorf("line %d: %w", skipped+line, r.err)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("no rows under the header: add at least one")
	}
	return rows, nil
}

// filled counts the cells up to the last that is not blank.
func filled(cells []string) int {
	for i, cell := range slices.Backward(cells) {
		if strings.TrimSpace(cell) != "" {
			return i + 1
		}
	}
	return 0
}

// openSheet returns a reader that starts at the header, and the lines above it.
func openSheet(from io.Reader, required []string) (records *csv.Reader, skipped int, err error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), mostBytes+1))
	if err != nil {
		return nil, 0, err
	}
	if len(data) > mostBytes {
		return nil, 0, fmt.Errorf("larger than %d MiB: replay a part of it", mostBytes>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	at := headerStart.FindStringSubmatchIndex(text)
	if at == nil {
		return nil, 0, fmt.Errorf("no header: save it as UTF-8 CSV with the columns %s", strings.Join(required, ","))
	}
	start := strings.LastIndexByte(text[:at[0]], '\n') + 1
	records = csv.NewReader(strings.NewReader(text[start:]))
	records.Comma = rune(text[max(at[2], at[4])])
	records.FieldsPerRecord, records.TrimLeadingSpace = -1, records.Comma != '\t'
	return records, strings.Count(text[:start], "\n"), nil
}

func columnsOf(header, required []string) (map[string]int, error) {
	columns := map[string]int{}
	for i, name := range header {
		name = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
		if _, repeated := columns[name]; repeated && name != "" {
			return nil, fmt.Errorf("two columns are called %q: remove one", name)
		}
		columns[name] = i
	}
	for _, name := range required {
		if _, ok := columns[name]; !ok {
			return nil, fmt.Errorf("no column %s: the header needs %s", name, strings.Join(required, ","))
		}
	}
	return columns, nil
}
