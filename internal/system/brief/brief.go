// Package brief keeps messages short, however much they have to name.
package brief

import (
	"fmt"
	"strings"
)

// List joins the first most names with commas, and counts the rest.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Text cuts a text after most bytes. The result is a copy, so it keeps no larger text alive.
func Text(text string, most int) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.Clone(text)
}
