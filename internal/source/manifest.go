package source

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"io"
	"os"
	"time"
)

// A manifest describes the files in a slot, by slash path. An entry is believed
// only while its file keeps its stamp, so a manifest that is out of date or
// lost costs time and never gives a wrong tree.
type manifest map[string]entry

type entry struct {
	Version string // of the origin; "" has the file written again next time
	Sum     [sha256.Size]byte
	Stamp   stamp
}

func (e entry) sameContent(other entry) bool {
	return e.Sum == other.Sum && e.Stamp.Kind == other.Stamp.Kind
}

// describes reports whether file is untouched since the entry was made.
func (e entry) describes(file string) bool {
	s, err := stampOf(file)
	return err == nil && s == e.Stamp
}

func loadManifest(file string) manifest {
	m := manifest{}
	data, err := os.ReadFile(file)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&m) != nil {
		return manifest{}
	}
	return m
}

func (m manifest) save(file string) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m); err != nil {
		return err
	}
	return os.WriteFile(file, data.Bytes(), 0o600)
}

// seal makes the entry for a file just written to a slot. It reads the copy and
// not the origin, which the user may be editing.
func seal(file, version string) (entry, error) {
	s, err := stampOf(file)
	if err != nil {
		return entry{}, err
	}
	if s.Kind == linkKind {
		target, err := os.Readlink(file)
		return entry{version, digest([]byte(target)), s}, err
	}
	sum, err := digestFile(file)
	if err != nil {
		return entry{}, err
	}
	if err := os.Chtimes(file, time.Time{}, dateFor(sum)); err != nil {
		return entry{}, err
	}
	s, err = stampOf(file)
	return entry{version, sum, s}, err
}

// dateFor picks a modification time between 2001 and 2018. Being in the past,
// it differs from that of any later write, however soon. Following the content,
// it keeps right the go command's package index, which trusts size and time.
func dateFor(sum [sha256.Size]byte) time.Time {
	steps := time.Duration(binary.BigEndian.Uint32(sum[:]) >> 4)
	return time.Unix(1e9, 0).Add(steps * clockGrain)
}

func digest(data []byte) [sha256.Size]byte { return sha256.Sum256(data) }

func digestFile(file string) (sum [sha256.Size]byte, err error) {
	f, err := os.Open(file)
	if err != nil {
		return sum, err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return [sha256.Size]byte(hash.Sum(nil)), err
}
