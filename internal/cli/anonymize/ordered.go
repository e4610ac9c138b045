package anonymize

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// ordered is a set of words whose pseudonyms keep their order and lengths.
type ordered struct {
	// kept are left as they are, and no other word becomes one of them.
	kept map[string]bool
	// A word's pseudonym begins with that of a stem if, and only if, the word
	// begins with the stem.
	stems map[string]bool
	names map[string]string
}

func newOrdered(kept ...string) *ordered {
	o := &ordered{kept: map[string]bool{}, stems: map[string]bool{}, names: map[string]string{}}
	for _, word := range kept {
		o.keep(word)
	}
	return o
}

func (o *ordered) keep(word string) { o.kept[word], o.names[word] = true, word }

// get notes a word until seal is called, and then returns its pseudonym.
func (o *ordered) get(word string) string {
	name, known := o.names[word]
	if !known {
		o.names[word] = ""
	}
	return name
}

func (o *ordered) stem(word string) string {
	o.stems[word] = true
	return o.get(word)
}

func (o *ordered) seal() error { return o.assign(slices.Sorted(maps.Keys(o.names)), 0, "") }

// A slot is the rest of a word after its stem, or a further stem with its words.
type slot struct {
	words []string
	rest  string // which becomes the pseudonym's
	stem  bool
	fixed bool
}

// assign names sorted words that share a stem of this length.
func (o *ordered) assign(words []string, cut int, newStem string) error {
	var slots []slot
	for n := 1; len(words) > 0; words, n = words[n:], 1 {
		word := words[0]
		if len(word) == cut {
			o.names[word] = newStem
			continue
		}
		for o.stems[word] && n < len(words) && strings.HasPrefix(words[n], word) {
			n++
		}
		fixed := slices.ContainsFunc(words[:n], func(w string) bool { return o.kept[w] })
		slots = append(slots, slot{words[:n], word[cut:], o.stems[word], fixed})
	}
	var below slot
	for rest := slots; len(rest) > 0; {
		n, above := slices.IndexFunc(rest, func(s slot) bool { return s.fixed }), slot{}
		if n < 0 {
			n = len(rest)
		} else {
			above = rest[n]
		}
		if !fillGap(rest[:n], below, above) {
			return errors.New("cannot find pseudonyms of the same order and lengths, as too many short names are not printable text")
		}
		below, rest = above, rest[min(n+1, len(rest)):]
	}
	for _, s := range slots {
		if err := o.assign(s.words, len(s.words[0]), newStem+s.rest); err != nil {
			return err
		}
	}
	return nil
}

// alphabets go from the most readable to one that holds every valid name.
var alphabets = []string{
	"abcdefghijklmnopqrstuvwxyz",
	"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	"0123456789abcdefghijklmnopqrstuvwxyz",
	"-./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz",
}

// maxWidth is beyond the longest kept word, which is what a counter has to get past.
const maxWidth = 64

// fillGap renames the slots between two fixed ones, either of which may be
// absent. A pseudonym is a counter, as narrow as will do, and then a row of x.
func fillGap(gap []slot, below, above slot) bool {
	for _, alphabet := range alphabets {
		for width := 1; width <= maxWidth; width++ {
			if count(gap, below, above, alphabet, width) {
				return true
			}
		}
	}
	return false
}

// count gives each slot the least pseudonym that it can have, which leaves the
// most room for the others.
func count(gap []slot, last, above slot, alphabet string, width int) bool {
	for i := range gap {
		length := len(gap[i].rest)
		counter, found := successor(last, min(length, width), alphabet)
		gap[i].rest = counter + strings.Repeat("x", length-len(counter))
		last = gap[i]
		if !found || (above.fixed && last.rest >= above.rest) {
			return false
		}
	}
	return len(gap) == 0 || !last.stem || !strings.HasPrefix(above.rest, last.rest)
}

// successor returns the least text of a length that comes after all of a slot.
func successor(last slot, length int, alphabet string) (string, bool) {
	padded := func(text string) string { return text + strings.Repeat(alphabet[:1], length-len(text)) }
	if len(last.rest) < length && !last.stem {
		return padded(last.rest), true
	}
	for i := min(len(last.rest), length) - 1; i >= 0; i-- {
		if at := strings.IndexFunc(alphabet, func(c rune) bool { return byte(c) > last.rest[i] }); at >= 0 {
			return padded(last.rest[:i] + alphabet[at:at+1]), true
		}
	}
	return "", false
}
