package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func (f fixture) savePatch(text string) string {
	f.Helper()
	file := filepath.Join(f.TempDir(), "the change.patch")
	f.must(os.WriteFile(file, []byte(text), 0o644))
	return file
}

func (f fixture) applies(patch string, want ...files) {
	f.Helper()
	tree := f.checkout("patched", Spec{Commit: "base", Patch: f.savePatch(patch)})
	defer tree.Close()
	f.holds(tree, want...)
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestPatchesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	before := files{"sub/a.go": "one\n\ntwo é\n", "a.go": "one\n\ntwo é\n"}
	after := files{"sub/a.go": "one\n\nthree é\n", "sub/new.go": "new\n"}
	f := newFixture(t, before).at("sub")
	f.git("tag", "base")
	f.at("..").commit(files{"sub/a.go": "on the way\n"})
	f.at("..").commit(after)
	clean := f.git("diff", "base") + "\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(clean))
	f.must(err)
	const plain = "--- %a.go.orig\t2024-01-01\n+++ %a.go\t2024-01-02\n@@ -3 +3 @@\n-two é\n+three é\n" +
		"--- /dev/null\n+++ %new.go\n@@ -0,0 +1 @@\n+new\n"
	for name, patch := range map[string]string{
		"git diff":            clean,
		"no prefix":           f.git("diff", "--no-prefix", "base"),
		"format-patch":        f.git("format-patch", "--stdout", "base"),
		"coloured":            f.git("diff", "--color=always", "base"),
		"CRLF":                crlf(clean),
		"BOM":                 "\ufeff" + clean,
		"PowerShell":          wide,
		"trimmed lines":       strings.ReplaceAll(clean, "\n \n", "\n\n"),
		"diff -u here":        strings.ReplaceAll(plain, "%", ""),
		"diff -u at the top":  strings.ReplaceAll(plain, "%", "sub/"),
		"diff -ru of folders": strings.NewReplacer("- %", "- old/sub/", "+ %", "+ new/sub/").Replace(plain),
	} {
		t.Run(name, func(t *testing.T) { fixture{t, f.dir, f.cache}.applies(patch, before, after) })
	}
	base := f.checkout("patched", Spec{Commit: "base"})
	f.holds(base, before)
	f.equal([]string{"sub/a.go", "sub/new.go"}, Changed(base, f.checkout("other", Spec{Commit: "base", Patch: f.savePatch(clean)})))
}

func TestPatchOfCRLFFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": crlf("one\ntwo\n")})
	f.git("tag", "base")
	want := files{"a": crlf("one\nthree\n")}
	f.write(want)
	f.applies(f.git("diff"), want)
}

func TestBadPatches(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "one\n"})
	for patch, want := range map[string]string{
		"":      "it is empty",
		"hello": "not a unified diff",
		"--- a/a\n+++ b/a\n@@ -1 +1 @@\n-other\n+two\n":         "a: patch does not apply",
		"--- /dev/null\n+++ b/../../x\n@@ -0,0 +1 @@\n+out\n":   "invalid path",
		"Only in new: b\n--- a\n+++ a\n@@ -1 +1 @@\n-one\n+2\n": "Only in new: b",
		"-Subproject commit " + strings.Repeat("1", 40):         "use -head",
	} {
		_, err := f.open().Checkout(t.Context(), "patched", Spec{Commit: "HEAD", Patch: f.savePatch(patch)})
		f.refuses(err, "the change.patch", want)
	}
}
