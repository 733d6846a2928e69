package gobuild

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/benchrun/benchrun/internal/source/callgraph"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// Input is one package's product code.
type Input struct {
	// Dir is "" for a package that was not found.
	Dir, Name string
	// Module is the module's path, and Version is empty unless it came from the module cache.
	Module, Version string
	GoVersion       string
	// Files are full paths. Those in the module cache cannot change, and are left out.
	Files []string
	// Includes identifies the files that it may be built from beyond those, which neither
	// go list nor Go's build cache knows of. It is "" for most, and outside a copy.
	Includes string

	// Foreign marks C, and whatever -toolexec builds, which may include anything.
	Foreign bool

	// imports are all the packages that it depends on.
	imports []string
	source  callgraph.Package
}

func (t *Toolchain) inputOf(p *listed) *Input {
	foreign := joinAll(p.Dir, p.CgoFiles, p.CFiles, p.CXXFiles, p.MFiles, p.FFiles, p.SwigFiles, p.SwigCXXFiles, p.SysoFiles)
	in := &Input{Dir: p.Dir, Name: p.Name, imports: p.Deps, Foreign: len(foreign) > 0 || t.flags.toolexec, source: callgraph.Package{
		Name: p.Name, Go: t.userOverlay.apply(joinAll(p.Dir, p.GoFiles)), Opaque: len(foreign) > 0 || p.Dir == "",
	}}
	if len(p.SFiles) > 0 {
		in.source.Assembly = t.userOverlay.apply(joinAll(p.Dir, p.SFiles, p.HFiles))
	}
	if m := p.Module; m != nil {
		in.Module, in.Version, in.GoVersion = m.Path, m.Version, m.GoVersion
		if m.Replace != nil {
			in.Version = m.Replace.Version
			if in.Version != "" && m.Replace.Path != m.Path {
				in.Version = m.Replace.Path + "@" + in.Version
			}
		}
	}
	in.source.Published = in.Version != ""
	if !paths.Within(t.modCache, p.Dir) {
		in.Files = t.userOverlay.apply(append(foreign, joinAll(p.Dir, p.GoFiles, p.HFiles, p.SFiles, p.EmbedFiles)...))
		if t.flags.profile != "" {
			in.Files = append(in.Files, t.flags.profile)
		} else if p.Name == "main" {
			in.Files = append(in.Files, filepath.Join(p.Dir, "default.pgo"))
		}
	}
	return in
}

// apply returns the files that are read in place of the given ones.
func (o overlay) apply(files []string) []string {
	for i, file := range files {
		if with := o[file]; with != "" {
			files[i] = with
		}
	}
	return files
}

// stampIncludes sets Includes. C may include or link any file that is not Go source.
func (t *Toolchain) stampIncludes(inputs map[string]*Input, goSource map[string]bool) {
	if t.site.Digest == nil {
		return
	}
	anything := sync.OnceValue(func() string { return t.site.Digest(func(path string) bool { return !goSource[path] }) })
	for _, in := range inputs {
		if in.Files == nil {
			continue
		}
		if in.Foreign {
			in.Includes = anything()
		} else if headers := includedBy(in); len(headers) > 0 {
			in.Includes = t.site.Digest(func(path string) bool { return slices.Contains(headers, path) })
		}
	}
}

var includeLine = regexp.MustCompile(`#\s*include\s+"([^"]+)"`)

// includedBy lists what assembly includes, beyond its package's own files. Go's assembler takes only literal names.
func includedBy(in *Input) []string {
	files := slices.Clone(in.source.Assembly)
	for i := 0; i < len(files); i++ {
		text, _ := os.ReadFile(files[i]) // the assembler explains a file that is missing
		for _, m := range includeLine.FindAllSubmatch(text, -1) {
			if file, err := filepath.EvalSymlinks(filepath.Join(in.Dir, string(m[1]))); err == nil && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files[len(in.source.Assembly):]
}

// includeStamps is a file for each input with Includes, which changes with them, so that Go's build cache does too.
func (p *Package) includeStamps() map[string][]byte {
	stamps := map[string][]byte{}
	for _, in := range p.Inputs {
		if in.Includes != "" {
			stamps[filepath.Join(in.Dir, "zz_benchrun_includes.go")] = fmt.Appendf(nil, "// %s\n\npackage %s\n", in.Includes, in.Name)
		}
	}
	return stamps
}

// Access returns what says whether one of the package's top-level benchmarks may open a file or start a program.
func (p *Package) Access(loader *callgraph.Loader) func(benchmark string) callgraph.Access {
	if len(p.Toolchain.flags.exec) > 0 || p.Toolchain.flags.toolexec {
		return func(string) callgraph.Access { return callgraph.Any }
	}
	packages := map[string]callgraph.Package{}
	for importPath, in := range p.Inputs {
		packages[importPath] = in.source
	}
	tests, tested := p.TestSources()[:len(p.TestFiles)], packages[p.ImportPath]
	tested.Go = slices.Concat(tested.Go, tests[:p.internal])
	packages[p.ImportPath] = tested
	return loader.Load(packages, p.ImportPath, callgraph.Package{Go: tests[p.internal:]}).Access
}

// DependsOn reports whether it imports any of some packages, however indirectly.
func (in *Input) DependsOn(packages map[string]bool) bool {
	return slices.ContainsFunc(in.imports, func(name string) bool { return packages[plainPath(name)] })
}

// OtherFiles lists those of its Files that are not Go.
func (in *Input) OtherFiles() []string {
	return slices.DeleteFunc(slices.Clone(in.Files), func(file string) bool { return filepath.Ext(file) == ".go" })
}
