package gobuild

import (
	"debug/elf"
	"debug/gosym"
	"fmt"
)

// Address returns where a function starts in a layout, which must be an ELF binary.
func (p *Program) Address(layout int, function string) (uint64, error) {
	file, err := elf.Open(p.path(layout))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text, lines := file.Section(".text"), file.Section(".gopclntab")
	if text == nil || lines == nil {
		return 0, fmt.Errorf("%s has no table of functions", p.path(layout))
	}
	data, err := lines.Data()
	if err != nil {
		return 0, err
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, text.Addr))
	if err != nil {
		return 0, err
	}
	if f := table.LookupFunc(function); f != nil {
		return f.Entry, nil
	}
	return 0, fmt.Errorf("%s has no function %s", p.path(layout), function)
}
