package hotspot

import (
	"os"

	"github.com/google/pprof/profile"
)

// Hottest names the linked function, with all that was inlined into it, in which most samples of a CPU profile fell.
func Hottest(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return "", err
	}
	samples, hottest := map[string]int64{}, ""
	for _, s := range p.Sample {
		if len(s.Location) > 0 && len(s.Location[0].Line) > 0 && len(s.Label["benchrun"]) == 0 {
			lines := s.Location[0].Line
			name := lines[len(lines)-1].Function.Name
			if samples[name] += s.Value[0]; samples[name] > samples[hottest] {
				hottest = name
			}
		}
	}
	return hottest, nil
}
