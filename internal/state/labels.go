package state

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Labels is a sorted label set packed into one string, which costs a fraction
// of a map and lets the pods of one workload share it. It is a labels.Labels.
type Labels string

const separator = "\x00"

// NewLabels packs a label map.
func NewLabels(m map[string]string) Labels {
	size := 0
	keys := make([]string, 0, len(m))
	for k, v := range m {
		keys = append(keys, k)
		size += len(k) + len(v) + 2
	}
	slices.Sort(keys)
	var b strings.Builder
	b.Grow(size)
	for _, k := range keys {
		b.WriteString(strings.ReplaceAll(k, separator, ""))
		b.WriteString(separator)
		b.WriteString(strings.ReplaceAll(m[k], separator, ""))
		b.WriteString(separator)
	}
	return Labels(b.String())
}

// All yields each key with its value.
func (l Labels) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := string(l); rest != ""; {
			var key, value string
			key, rest, _ = strings.Cut(rest, separator)
			value, rest, _ = strings.Cut(rest, separator)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Lookup returns a label's value and whether it is set.
func (l Labels) Lookup(key string) (string, bool) {
	// It does not go through All, since a diagnosis asks each node for dozens.
	for rest := string(l); rest != ""; {
		keyEnd := fieldEnd(rest)
		valueEnd := keyEnd + fieldEnd(rest[keyEnd:])
		if keyEnd == len(key)+len(separator) && rest[:len(key)] == key {
			return strings.TrimSuffix(rest[keyEnd:valueEnd], separator), true
		}
		rest = rest[valueEnd:]
	}
	return "", false
}

// fieldEnd is where the first key or value ends, with its separator.
func fieldEnd(packed string) int {
	if i := strings.IndexByte(packed, separator[0]); i >= 0 {
		return i + 1
	}
	return len(packed)
}

// Get returns a label's value, or nothing.
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// First returns the first value that is not empty among the keys.
func (l Labels) First(keys ...string) string {
	for _, key := range keys {
		if v := l.Get(key); v != "" {
			return v
		}
	}
	return ""
}

// Has reports whether a label is set.
func (l Labels) Has(key string) bool {
	_, ok := l.Lookup(key)
	return ok
}

// Contains reports whether every label of other is in l.
func (l Labels) Contains(other Labels) bool {
	for key, want := range other.All() {
		if got, ok := l.Lookup(key); !ok || got != want {
			return false
		}
	}
	return true
}

// With returns the labels with more added or replaced.
func (l Labels) With(more Labels) Labels {
	all := maps.Collect(l.All())
	maps.Insert(all, more.All())
	return NewLabels(all)
}

// Pairs lists each label as key=value.
func (l Labels) Pairs() []string {
	var pairs []string
	for key, value := range l.All() {
		pairs = append(pairs, key+"="+value)
	}
	return pairs
}

// Without leaves out the labels that match.
func (l Labels) Without(match func(key, value string) bool) Labels {
	kept := maps.Collect(l.All())
	maps.DeleteFunc(kept, match)
	return NewLabels(kept)
}

// MarshalJSON writes the labels as an object.
func (l Labels) MarshalJSON() ([]byte, error) { return json.Marshal(maps.Collect(l.All())) }

// UnmarshalJSON reads the labels from an object.
func (l *Labels) UnmarshalJSON(data []byte) error {
	var m map[string]string
	err := json.Unmarshal(data, &m)
	*l = NewLabels(m)
	return err
}
