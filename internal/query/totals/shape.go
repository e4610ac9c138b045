package totals

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/ledger/quota"
)

// owner is all that a report can tell jobs apart by, but for their flavors.
type owner struct {
	cohort, clusterQueue, namespace, localQueue, user string
	// labels is KEY=VALUE for each, with commas. A label can hold neither sign.
	labels string
}

func (o *owner) fields() [6]*string {
	return [...]*string{&o.cohort, &o.clusterQueue, &o.namespace, &o.localQueue, &o.user, &o.labels}
}

// columns is a set of an owner's fields, and the flavor. Its bits are stored.
type columns uint8

const (
	ofCohort columns = 1 << iota
	ofClusterQueue
	ofNamespace
	ofLocalQueue
	ofUser
	ofLabels
	ofFlavor

	// In the mark of a run, these say for which reports it counts.
	onlyByFlavor      = ofFlavor
	onlyWithoutFlavor = ofFlavor << 1
)

func (o *owner) differences(other *owner) (differ columns) {
	theirs := other.fields()
	for i, field := range o.fields() {
		if *field != *theirs[i] {
			differ |= 1 << i
		}
	}
	return differ
}

func (o *owner) label(key string) string {
	for pair := range strings.SplitSeq(o.labels, ",") {
		if k, value, _ := strings.Cut(pair, "="); k == key {
			return value
		}
	}
	return ""
}

// withLabels returns the labels with other keys and values.
func (o *owner) withLabels(replace func(key, value string) (string, string)) string {
	if o.labels == "" {
		return ""
	}
	pairs := strings.Split(o.labels, ",")
	for i, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		key, value = replace(key, value)
		pairs[i] = key + "=" + value
	}
	return strings.Join(pairs, ",")
}

// amount is in the log's units.
type amount struct {
	quota.FlavorResource
	value int64
}

// shape is a list of amounts, encoded so that it is comparable. Many jobs have the same one, so a
// change is stored once for a job, and not for each of its resources.
type shape string

func appendShape(data []byte, amounts ...amount) []byte {
	for _, a := range amounts {
		data = binary.AppendUvarint(appendText(appendText(data, a.Flavor), a.Resource), uint64(max(a.value, 0)))
	}
	return data
}

func shapeOf(amounts ...amount) shape { return shape(appendShape(nil, amounts...)) }

// amounts leaves out what cannot be read.
func (s shape) amounts() (amounts []amount) {
	for r := (reader{data: []byte(s)}); len(r.data) > 0; {
		var a amount
		a.Flavor = r.text()
		a.Resource = r.text()
		a.value = r.natural()
		if r.bad {
			break
		}
		amounts = append(amounts, a)
	}
	return amounts
}

// sameFlavors reports whether two shapes differ at most in their amounts.
func (s shape) sameFlavors(other shape) bool {
	return s == other ||
		slices.EqualFunc(s.amounts(), other.amounts(), func(a, b amount) bool { return a.FlavorResource == b.FlavorResource })
}

// summed appends the uses that are not zero, in order, with each FlavorResource once.
func summed(amounts []amount, uses []quota.Use) []amount {
	for _, u := range uses {
		if u.Amount == (quota.Amount{}) {
			continue
		}
		at, found := slices.BinarySearchFunc(amounts, u.FlavorResource, func(a amount, fr quota.FlavorResource) int {
			return cmp.Or(strings.Compare(a.Resource, fr.Resource), strings.Compare(a.Flavor, fr.Flavor))
		})
		if !found {
			amounts = slices.Insert(amounts, at, amount{FlavorResource: u.FlavorResource})
		}
		amounts[at].value = u.Amount.Add(quota.AmountOf(amounts[at].value)).Int64()
	}
	return amounts
}
