package framework

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/decode"
)

// node is a field of decoded JSON, whether or not it is there. Reading it as
// what it is not gives the zero value and notes the fault, so callers go on.
type node struct {
	place
	value any // nil if it is absent
	path  string
	// fault holds the path of the first field that was amiss.
	fault *string
}

// place is what a patch must know to write a field.
type place struct {
	pointer string
	present bool
	// missing are the pointers of the objects above it that have to be made.
	missing []string
	// blocked means that something else stands where an object above it belongs.
	blocked bool
}

func parse(raw []byte) (node, error) {
	var tree map[string]any
	err := kubejson.Unmarshal(raw, &tree)
	return node{place: place{present: true}, value: tree, fault: new("")}, err
}

func (n node) amiss() {
	if *n.fault == "" {
		*n.fault = n.path
	}
}

// lenient returns the node with its faults, and those below it, ignored.
func (n node) lenient() node {
	n.fault = new("")
	return n
}

func typed[T any](n node) T {
	value, ok := n.value.(T)
	if !ok && n.present {
		n.amiss()
	}
	return value
}

func (n node) text() string { return typed[string](n) }

func (n node) flag() bool { return typed[bool](n) }

func (n node) count(absent int32) int32 {
	if !n.present {
		return absent
	}
	value := typed[int64](n)
	if value < 0 || value > math.MaxInt32 {
		n.amiss()
		return 0
	}
	return int32(value)
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (n node) key(key string) node {
	object := typed[map[string]any](n)
	child := node{value: object[key], path: strings.TrimPrefix(n.path+"."+key, "."), fault: n.fault}
	child.place = place{
		pointer: n.pointer + "/" + pointerEscaper.Replace(key), present: child.value != nil,
		blocked: n.blocked || (n.present && object == nil),
	}
	if !n.present {
		child.missing = append(slices.Clip(n.missing), n.pointer)
	}
	return child
}

func (n node) index(i int) node {
	child := node{path: n.path + "[" + strconv.Itoa(i) + "]", fault: n.fault}
	if list := typed[[]any](n); 0 <= i && i < len(list) {
		child.value = list[i]
	}
	child.place = place{pointer: n.pointer + "/" + strconv.Itoa(i), present: child.value != nil, blocked: child.value == nil}
	return child
}

func (n node) items() (items []node) {
	for i := range typed[[]any](n) {
		items = append(items, n.index(i))
	}
	return items
}

// all returns the fields that a path leads to. Only a wildcard can make them
// more or fewer than one.
func (n node) all(path config.Path) []node {
	nodes := []node{n}
	for _, step := range strings.FieldsFunc(string(path), func(r rune) bool { return r == '.' || r == '[' }) {
		var next []node
		for _, n := range nodes {
			switch digits, isIndex := strings.CutSuffix(step, "]"); {
			case step == "*]":
				next = append(next, n.items()...)
			case step == "*":
				for _, key := range slices.Sorted(maps.Keys(typed[map[string]any](n))) {
					next = append(next, n.key(key))
				}
			case isIndex:
				i, _ := strconv.Atoi(digits) // the syntax was checked
				next = append(next, n.index(i))
			default:
				next = append(next, n.key(step))
			}
		}
		nodes = next
	}
	return nodes
}

// at returns the one field of a path. An empty path leads to nothing.
func (n node) at(path config.Path) node {
	if nodes := n.all(path); path != "" && len(nodes) == 1 {
		return nodes[0]
	}
	return node{place: place{blocked: true}, path: n.path, fault: n.fault}
}

// as reads a field into one of Kubernetes' types.
func as[T any](n node) (value T) {
	if !n.present {
		return value
	}
	raw, _ := json.Marshal(n.value) // it came from JSON
	decoded, fault := decode.JSON[T](raw)
	if fault == nil {
		return *decoded
	}
	var mismatch *json.UnmarshalTypeError
	switch _, scalar := n.value.(string); {
	case scalar:
	case fault.Field != decode.Unreadable(errors.ErrUnsupported).Field:
		n.path += "." + fault.Field
	case errors.As(kubejson.Unmarshal(raw, new(T)), &mismatch) && mismatch.Field != "":
		n.path += "." + mismatch.Field
	}
	n.path = strings.ReplaceAll(n.path, ".[", "[")
	n.amiss()
	return value
}
