package hotspot

// Hottest names the linked function, with all that was inlined into it, that has
// a third or more of a CPU profile's samples and more than any other. It may be "".
func Hottest(path string) (string, error) {
	p, err := readProfile(path)
	if err != nil {
		return "", err
	}
	samples, hottest, total := map[string]int64{}, "", int64(0)
	for _, s := range p.Sample {
		if len(s.Location) > 0 && len(s.Location[0].Line) > 0 && len(s.Label["benchrun"]) == 0 {
			lines := s.Location[0].Line
			name := lines[len(lines)-1].Function.Name
			total += s.Value[0]
			if samples[name] += s.Value[0]; samples[name] > samples[hottest] {
				hottest = name
			}
		}
	}
	if 3*samples[hottest] < total {
		return "", nil
	}
	return hottest, nil
}
