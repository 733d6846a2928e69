package benchcode

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type importSpec struct {
	span
	syntax *ast.ImportSpec
	path   string
	alias  string
	names  []string // what the file may call it; several if syntax cannot tell
}

func (f *file) addImport(spec *ast.ImportSpec, s span) {
	imp := &importSpec{span: s, syntax: spec}
	imp.path, _ = strconv.Unquote(spec.Path.Value) // the parser has checked it
	if spec.Name != nil {
		imp.alias = spec.Name.Name
	}
	if imp.alias == "_" && !imp.enablesDirective() {
		f.settings = append(f.settings, "import "+imp.path)
	}
	f.imports = append(f.imports, imp)
}

// enablesDirective reports whether go:embed or go:linkname needs the import.
func (imp *importSpec) enablesDirective() bool { return imp.path == "embed" || imp.path == "unsafe" }

func (f *file) hasAlias(alias string) bool {
	return slices.ContainsFunc(f.imports, func(imp *importSpec) bool { return imp.alias == alias })
}

func (f *file) hasDotImport() bool { return f.hasAlias(".") }

var usualName = regexp.MustCompile(`(?:^|/)(?:go-)?(\w+)[^/]*?(?:/v\d+)?$`)

// guessName gives the name that a package with this path usually has.
func guessName(path string) string {
	if m := usualName.FindStringSubmatch(path); m != nil {
		return m[1]
	}
	return path
}

// nameImports finds what the file calls each import. A package need not be
// named after its path; but the file uses every import, so one whose usual name
// never occurs goes by a qualifier that nothing else explains.
func (p *Package) nameImports(f *file) {
	unexplained := map[string]bool{}
	for _, d := range f.decls {
		for q := range d.mentions.qualified {
			if len(p.named[symbol{f.external, q.qualifier}]) == 0 {
				unexplained[q.qualifier] = true
			}
		}
	}
	var unnamed []*importSpec
	for _, imp := range f.imports {
		name := cmp.Or(imp.alias, guessName(imp.path))
		if imp.alias == "" && !unexplained[name] {
			unnamed = append(unnamed, imp)
		}
		imp.names = []string{name}
		delete(unexplained, name)
	}
	for _, imp := range unnamed {
		letters := strings.NewReplacer("-", "", ".", "", "/", "").Replace(strings.ToLower(imp.path))
		imp.names = slices.Collect(maps.Keys(unexplained))
		unlike := func(name string) bool { return !strings.Contains(letters, name) }
		if alike := slices.DeleteFunc(slices.Clone(imp.names), unlike); len(alike) > 0 {
			imp.names = alike
		}
	}
}

// importsUsed returns the imports that d cannot compile without.
func (p *Package) importsUsed(f *file, d *decl, product map[string]bool) (used []*importSpec) {
	qualifiers := map[string]bool{}
	for q := range d.mentions.qualified {
		qualifiers[q.qualifier] = true
	}
	// A bare exported name is the tested package's, or else some dot import's.
	var own, foreign bool
	for name, certain := range d.mentions.names {
		if certain && token.IsExported(name) && len(p.named[symbol{f.external, name}]) == 0 {
			ours := product[name] || len(p.named[symbol{name: name}]) > 0
			own, foreign = own || ours, foreign || !ours
		}
	}
	dotted := slices.DeleteFunc(slices.Clone(f.imports), func(imp *importSpec) bool { return imp.alias != "." })
	for _, imp := range dotted {
		alone := len(dotted) == 1
		isTested := f.external && guessName(imp.path) == p.name
		if (own && f.external && (isTested || alone)) || (foreign && (!isTested || alone)) {
			used = append(used, imp)
		}
	}
	for _, imp := range f.imports {
		if slices.ContainsFunc(imp.names, func(name string) bool { return qualifiers[name] }) {
			used = append(used, imp)
		}
	}
	return used
}

// productNames returns the names that the package's other files declare, if a
// dot import makes them matter. Files that do not parse are the build's to report.
func (p *Package) productNames(dir string) map[string]bool {
	if !slices.ContainsFunc(p.files, (*file).hasDotImport) {
		return nil
	}
	names := map[string]bool{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" || isTestFile(entry.Name()) {
			continue
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.SkipObjectResolution)
		if err != nil || syntax.Name.Name != p.name {
			continue
		}
		for _, node := range syntax.Decls {
			for _, name := range DeclaredNames(node) {
				names[name] = true
			}
		}
	}
	return names
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
