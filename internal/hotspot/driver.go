package hotspot

import (
	"errors"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/pprof/driver"
	"github.com/google/pprof/profile"
)

// driverLock serialises calls to pprof, which keeps its options in a package variable.
var driverLock sync.Mutex

// flameGraphPage has pprof draw the first profile, less the second if there is
// one. It calls pprof's handler directly, so no socket is opened.
func flameGraphPage(profiles []*profile.Profile, options map[string]string) ([]byte, error) {
	driverLock.Lock()
	defer driverLock.Unlock()
	// With no port, pprof would open one to find a free number.
	args := []string{"-http=localhost:1", "-no_browser", "-symbolize=none", "-functions"}
	for name, value := range options {
		args = append(args, "-"+name+"="+value)
	}
	if len(profiles) > 1 {
		args = append(args, "-diff_base=1")
	}
	response := httptest.NewRecorder()
	err := driver.PProf(&driver.Options{
		Flagset: &flags{FlagSet: flag.NewFlagSet("pprof", flag.ContinueOnError), args: append(args, "0")},
		Fetch:   inMemory(profiles),
		UI:      silent{},
		Obj:     noBinaries{},
		HTTPServer: func(server *driver.HTTPServerArgs) error {
			server.Handlers["/flamegraph"].ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/flamegraph", nil))
			return nil
		},
	})
	if err == nil && response.Code != http.StatusOK {
		err = errors.New(strings.TrimSpace(response.Body.String()))
	}
	return response.Body.Bytes(), err
}

// inMemory serves profiles by index.
type inMemory []*profile.Profile

// Fetch names no source, or pprof would save a copy in the user's home.
func (m inMemory) Fetch(index string, _, _ time.Duration) (*profile.Profile, string, error) {
	i, err := strconv.Atoi(index)
	return m[i], "", err
}

// flags keeps pprof off the process's own command line.
type flags struct {
	*flag.FlagSet
	args []string
}

func (f *flags) StringList(name, value, usage string) *[]*string {
	return &[]*string{f.String(name, value, usage)}
}

func (f *flags) Parse(func()) []string {
	if f.FlagSet.Parse(f.args) != nil {
		return nil
	}
	return f.Args()
}

func (*flags) ExtraUsage() string   { return "" }
func (*flags) AddExtraUsage(string) {}

type silent struct{}

func (silent) ReadLine(string) (string, error)     { return "", io.EOF }
func (silent) Print(...any)                        {}
func (silent) PrintErr(...any)                     {}
func (silent) IsTerminal() bool                    { return false }
func (silent) WantBrowser() bool                   { return false }
func (silent) SetAutoComplete(func(string) string) {}

// noBinaries keeps pprof from searching for binutils. The profiles carry their own symbols.
type noBinaries struct{}

func (noBinaries) Open(string, uint64, uint64, uint64, string) (driver.ObjFile, error) {
	return nil, errors.ErrUnsupported
}

func (noBinaries) Disasm(string, uint64, uint64, bool) ([]driver.Inst, error) {
	return nil, errors.ErrUnsupported
}
