package anonymize

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPseudonymsKeepOrderLengthsAndStems(t *testing.T) {
	word := rapid.OneOf(rapid.StringMatching(`[abz.-]{1,4}`), rapid.StringMatching(`[-./0-9A-Z_a-z]{1,12}`))
	rapid.Check(t, func(t *rapid.T) {
		kept, stems := rapid.SliceOfN(word, 0, 8).Draw(t, "kept"), rapid.SliceOfN(word, 0, 4).Draw(t, "stems")
		o := newOrdered(kept...)
		for _, stem := range stems {
			o.stem(stem)
		}
		for _, w := range rapid.SliceOfN(word, 0, 200).Draw(t, "words") {
			o.get(w)
		}
		if err := o.seal(); err != nil {
			t.Fatal(err)
		}
		last := ""
		for _, w := range slices.Sorted(maps.Keys(o.names)) {
			name := o.get(w)
			if name <= last || len(name) != len(w) || (slices.Contains(kept, w) && name != w) {
				t.Fatalf("%q becomes %q, after %q", w, name, last)
			}
			for _, stem := range stems {
				if strings.HasPrefix(w, stem) != strings.HasPrefix(name, o.get(stem)) {
					t.Fatalf("%q becomes %q, and the stem %q becomes %q", w, name, stem, o.get(stem))
				}
			}
			last = name
		}
	})
}

func TestPseudonymsTellOnlyOrderAndLength(t *testing.T) {
	for _, words := range [][]string{{"ads", "research", "team-a"}, {"123", "payments", "zurich"}} {
		o := newOrdered()
		for _, w := range words {
			o.get(w)
		}
		must(0, o.seal())
		if got := slices.Sorted(maps.Values(o.names)); !slices.Equal(got, []string{"axx", "bxxxxxxx", "cxxxxx"}) {
			t.Errorf("%q become %q", words, got)
		}
	}
}
