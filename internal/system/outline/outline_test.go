package outline

import (
	"bytes"
	"go/parser"
	"go/token"
	"testing"
)

const tricky = "\ufeffpackage m // import \"m\"\r\nfunc f() { for range func() int { return 1 }() {\r\n} }\r\nfunc g()\r\nvar h = func() {\r\n\tfor {\r\n\t}\r\n}"

func TestBlocksAreFoundByTheirFunction(t *testing.T) {
	f := Parse([]byte(tricky))
	for line, want := range map[int]int{1: 0, 2: 3, 4: 0, 5: 2, 6: 0} {
		if got := f.FunctionAt(line); len(got) != want {
			t.Errorf("line %d has %+v, want %d blocks", line, got, want)
		}
	}
	if d, _ := f.DeclarationAt(6); d != (Declaration{"h", 5, 8}) {
		t.Errorf("line 6 is in %+v", d)
	}
}

func FuzzCountingKeepsTheFileValidAndItsLinesInPlace(f *testing.F) {
	f.Add([]byte(tricky))
	f.Add([]byte("package m; import \"C\"; func f() {}"))
	f.Add([]byte("TEXT ·f(SB)"))
	f.Fuzz(func(t *testing.T, text []byte) {
		file := Parse(text)
		counting := file.Counting("m.go")
		if len(file.Blocks) == 0 {
			if !bytes.Equal(counting, text) {
				t.Error("a file with nothing to count was changed")
			}
			return
		}
		if _, err := parser.ParseFile(token.NewFileSet(), "", counting, 0); err != nil {
			t.Fatalf("%v\n%s", err, counting)
		}
		for i, b := range Parse(counting).Blocks[:len(file.Blocks)] {
			if b.In("") != file.Blocks[i].In("") {
				t.Errorf("%+v moved to %+v", file.Blocks[i], b)
			}
		}
	})
}

func FuzzParseCounts(f *testing.F) {
	f.Add("\"a b.go\" 3 true 1 2\n\"a b.go\" 3 true 1 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		if counts, err := ParseCounts(text); err == nil && (len(counts) == 0) != (text == "") {
			t.Errorf("%q gives %v", text, counts)
		}
	})
}

func TestWithoutTypeArguments(t *testing.T) {
	for name, want := range map[string]string{
		"m.F[go.shape.map[string][]a/b.T].func1":    "m.F.func1",
		"m.(*T[go.shape.int]).M[go.shape.[4]uint8]": "m.(*T).M",
		"m.T[...].M[...]":                           "m.T.M",
		"m.F[":                                      "m.F[",
	} {
		if got := WithoutTypeArguments(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
