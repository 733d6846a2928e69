package asks

// keyMap is the tickets' Index: a Go map.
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
