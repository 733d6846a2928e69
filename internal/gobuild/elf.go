package gobuild

import (
	"crypto/sha256"
	"debug/elf"
	"debug/gosym"
	"fmt"
	"io"
	"strings"
)

// Addresses returns where each function starts in a layout, which must be an ELF binary.
func (p *Program) Addresses(layout int) (map[string]uint64, error) {
	file, err := elf.Open(p.path(layout))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, lines := file.Section(".text"), file.Section(".gopclntab")
	if text == nil || lines == nil {
		return nil, fmt.Errorf("%s has no table of functions", p.path(layout))
	}
	data, err := lines.Data()
	if err != nil {
		return nil, err
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, text.Addr))
	if err != nil {
		return nil, err
	}
	addresses := make(map[string]uint64, len(table.Funcs))
	for _, f := range table.Funcs {
		addresses[f.Name] = f.Entry
	}
	return addresses, nil
}

// Fingerprint identifies the code and data of the first layout, or is "" unless that is an ELF
// binary. It leaves out what names folders and lines, which differ between equal programs.
func (p *Program) Fingerprint() string {
	file, err := elf.Open(p.path(1))
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	for _, s := range file.Sections {
		if strings.HasPrefix(s.Name, ".note.") || s.Name == ".gopclntab" || s.Name == ".go.module" {
			continue
		}
		if fmt.Fprintln(sum, s.Name, s.Size); s.Type == elf.SHT_NOBITS {
			continue
		}
		if _, err := io.Copy(sum, s.Open()); err != nil {
			return ""
		}
	}
	return string(sum.Sum(nil))
}
