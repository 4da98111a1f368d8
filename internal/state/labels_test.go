package state

import (
	"testing"

	"pgregory.net/rapid"
)

func TestPackedLabelsAnswerAsAMapDoes(t *testing.T) {
	word := rapid.StringMatching("[ab]{0,2}")
	rapid.Check(t, func(t *rapid.T) {
		labels := rapid.MapOf(word, word).Draw(t, "labels")
		key := rapid.StringMatching("[ab\x00]{0,3}").Draw(t, "key")
		want, set := labels[key]
		if got, found := NewLabels(labels).Lookup(key); got != want || found != set {
			t.Fatalf("%q of %q is %q, %t", key, labels, got, found)
		}
	})
}
