// Package explain puts the log's reasons and decisions into words.
//
// Wording may change in any release. It names the cause and, where a user can
// do something, the cure. Except for WaitingNow it holds no figures of present
// usage, so that a message is written again only when its cause changes.
//
// redact.go keeps the names of one namespace out of the messages of another.
package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Quantity returns an amount in the log's units as Kubernetes writes it.
func Quantity(name string, amount quota.Amount) resource.Quantity {
	value := amount.Int64()
	switch {
	case quota.AmountOf(value) != amount:
		text := amount.Big().String()
		if name == "cpu" {
			text += "m"
		}
		return resource.MustParse(text)
	case name == "cpu":
		return *resource.NewMilliQuantity(value, resource.DecimalSI)
	case value%1024 == 0 && value%1000 != 0, value%(1<<20) == 0 && value%1e9 != 0:
		if quota.InBytes(name) {
			return *resource.NewQuantity(value, resource.BinarySI)
		}
	}
	return *resource.NewQuantity(value, resource.DecimalSI)
}

// Average returns an amount that need not be whole, to a thousandth of a core
// or unit at most.
func Average(q events.Quantity) resource.Quantity {
	if q.Resource == "cpu" || quota.InBytes(q.Resource) || q.Value >= math.MaxInt32 || q.Value < 0 {
		return Quantity(q.Resource, quota.AmountOf(q.Value))
	}
	return *resource.NewMilliQuantity(q.Value*1000+int64(q.Nanos)/1e6, resource.DecimalSI)
}

func amount(name string, value int64) string {
	return Readable(name, Quantity(name, quota.AmountOf(value)))
}

// Clean makes text from users or servers safe to show: it escapes control
// characters and cuts the text to about limit bytes.
func Clean(text string, limit int) string {
	if len(text) <= limit && plain(text) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if clean.Len() >= limit {
			return clean.String() + "..."
		}
		if unicode.IsPrint(r) {
			clean.WriteRune(r)
		} else {
			clean.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return clean.String()
}

func plain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// CleanJSON also escapes the control characters that JSON allows, since
// terminals act on some of them.
func CleanJSON(data []byte) string {
	if plain(string(data)) {
		return string(data)
	}
	var text strings.Builder
	for _, r := range string(data) {
		if unicode.IsPrint(r) || r == '\n' {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}

// maxListed keeps a message readable when very many things are wrong.
const maxListed = 8

func list(items []string, separator string) string {
	if len(items) > maxListed {
		return strings.Join(items[:maxListed], separator) + separator + "and " + strconv.Itoa(len(items)-maxListed) + " more"
	}
	return strings.Join(items, separator)
}
