package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/api"
)

// These build the CEL of match conditions. An empty term is left out.

func anyOf(terms ...string) string { return join(" || ", terms) }
func allOf(terms ...string) string { return join(" && ", terms) }

func join(operator string, terms []string) string {
	terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return term == "" })
	if len(terms) < 2 {
		return strings.Join(terms, "")
	}
	return "(" + strings.Join(terms, operator) + ")"
}

func not(term string) string {
	if term == "" {
		return ""
	}
	return "!(" + term + ")"
}

func byOperation(create, update string) string {
	return "oldObject == null ? " + create + " : " + update
}

// optional turns a dotted path into one whose every step may be absent.
func optional(path string) string { return "?" + strings.ReplaceAll(path, ".", ".?") }

// entry is the path of a key in the map at path.
func entry(path, key string) string { return fmt.Sprintf("%s[?'%s']", path, key) }

const (
	labels      = "metadata.?labels"
	annotations = "metadata.?annotations"
	owned       = "has(object.metadata.ownerReferences)"
)

func has(path string) string     { return "object." + path + ".hasValue()" }
func differs(path string) string { return "object." + path + " != oldObject." + path }

// holds tests a string of "object" or "oldObject".
func holds(object, path, value string) string {
	return fmt.Sprintf("%s.%s.orValue('') == '%s'", object, path, value)
}

func anyDiffers(path string, keys ...string) string {
	terms := make([]string, len(keys))
	for i, key := range keys {
		terms[i] = differs(entry(path, key))
	}
	return anyOf(terms...)
}

// keysDiffer compares as little as it can, since it runs for every update.
func keysDiffer(labelKeys, annotationKeys []string) string {
	return anyOf(allOf(differs(labels), anyDiffers(labels, labelKeys...)), anyDiffers(annotations, annotationKeys...))
}

func createdOrChanged(paths ...string) string {
	terms := []string{"oldObject == null"}
	for _, path := range paths {
		terms = append(terms, differs(path))
	}
	return strings.Join(terms, " || ")
}

// plainName matches most valid queue names, and no invalid label value.
const plainName = `^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`

// unusualLabels is false if all that an object has of these keys is a plain
// queue name, a priority class and the managed label.
func unusualLabels(keys []string) string {
	terms := []string{fmt.Sprintf("!object.%s.orValue('q').matches('%s')", entry(labels, api.QueueLabel), plainName)}
	for _, key := range keys {
		if key != api.QueueLabel && key != api.PriorityClassLabel && key != api.ManagedKey {
			terms = append(terms, has(entry(labels, key)))
		}
	}
	return anyOf(terms...)
}

// hasOurKey looks in the map at path for a key with our prefix, other than these.
func hasOurKey(path string, except ...string) string {
	terms := []string{"k.startsWith('" + api.Prefix + "')"}
	for _, key := range except {
		terms = append(terms, "k != '"+key+"'")
	}
	return fmt.Sprintf("object.%s.orValue({}).exists(k, %s)", path, allOf(terms...))
}
