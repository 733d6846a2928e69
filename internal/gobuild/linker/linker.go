// Package linker makes the build overlay that changes what -randlayout does in the toolchain's own linker.
//
// The stock linker shuffles its list of functions, so one function more, or one that is longer, moves
// all the others, and two sides of a patch draw their luck apart. With the overlay a function's place
// comes from its name and the seed. Each seed still gives a random layout, but both sides get the same
// one, so that the luck of the code that they have in common cancels in their ratio. Data is shuffled too.
//
// The file in src is compiled as part of the user's cmd/link. It keeps to Go 1.23, the first that can shuffle.
package linker

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Command is the package to build with the overlay.
const Command = "cmd/link"

//go:embed src/place.go.in
var place []byte

// edits hand the order of the functions and of data, and the functions' addresses, to the file in src.
var edits = map[string]string{
	"r.Shuffle(len(textp), ": "benchrunOrder(ldr, textp, r, len(textp), ",
	"return si < sj":         "return benchrunBefore(ldr, symn, si, sj)",
	"func assignAddress(":    "func benchrun_assignAddress(",
}

// Files returns the overlay for the toolchain at goroot: contents by full path.
func Files(goroot string) (map[string][]byte, error) {
	dir := filepath.Join(goroot, "src", "cmd", "link", "internal", "ld")
	original := filepath.Join(dir, "data.go")
	data, err := os.ReadFile(original)
	if err != nil {
		return nil, err
	}
	text := string(data)
	for old, edited := range edits {
		if strings.Count(text, old) != 1 {
			return nil, fmt.Errorf("%s lacks the code that benchrun replaces", original)
		}
		text = strings.Replace(text, old, edited, 1)
	}
	return map[string][]byte{original: []byte(text), filepath.Join(dir, "benchrun_place.go"): place}, nil
}
