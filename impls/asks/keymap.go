package asks

// keyMap is the Index of every design here, so that only their orders differ.
type keyMap struct{ byKey map[string]*Ask }

func (m *keyMap) Reset(room int) {
	if m.byKey == nil || room > len(m.byKey) {
		m.byKey = make(map[string]*Ask, room)
	}
	clear(m.byKey)
}

func (m *keyMap) Put(a *Ask) *Ask {
	replaced := m.byKey[a.Key]
	m.byKey[a.Key] = a
	return replaced
}

func (m *keyMap) Find(key string) *Ask { return m.byKey[key] }

func (m *keyMap) Take(key string) *Ask {
	a := m.byKey[key]
	delete(m.byKey, key)
	return a
}

func (m *keyMap) All(visit func(*Ask)) {
	for _, a := range m.byKey {
		visit(a)
	}
}

// scanForTop finds the highest pending priority with no help from any order.
func (m *keyMap) scanForTop() int32 {
	top := int32(NoPriority)
	for _, a := range m.byKey {
		if a.Wanted > 0 {
			top = max(top, a.Priority)
		}
	}
	return top
}
