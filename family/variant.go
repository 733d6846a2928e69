package family

import "fmt"

// A Variant is one named implementation. F is the type of its family's constructors.
type Variant[F any] struct {
	Name string
	New  F
}

// A List is a family's variants, baseline first.
type List[F any] []Variant[F]

// Names returns the variants' names in order.
func (l List[F]) Names() []string {
	names := make([]string, len(l))
	for i, v := range l {
		names[i] = v.Name
	}
	return names
}

// Find returns the constructor of the variant called name.
func (l List[F]) Find(name string) (F, error) {
	for _, v := range l {
		if v.Name == name {
			return v.New, nil
		}
	}
	var none F
	return none, fmt.Errorf("no variant %q: choose one of %v", name, l.Names())
}
