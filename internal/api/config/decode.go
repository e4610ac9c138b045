package config

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/docket-queue/docket/internal/api/yamlnode"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	listIndex = regexp.MustCompile(`\[\d+\]`)
	plainKey  = regexp.MustCompile(`^[\w./-]+$`)
	// ParseQuantity takes minutes over an exponent such as e-999999999.
	longExponent = regexp.MustCompile(`[eE][+-]?\d{3,}$`)
)

// decoder fills a Configuration from YAML nodes, by the fields' JSON names.
// Going through encoding/json would be shorter, but it ignores the case of
// names, and loses the line and the path of a bad duration or quantity.
type decoder struct {
	version string
	written map[string]bool
	old     v1beta1Fields
}

func (d *decoder) value(n *yaml.Node, path string, out reflect.Value) error {
	n = yamlnode.Resolve(n)
	if yamlnode.IsNull(n) {
		return nil
	}
	d.written[path] = true
	switch out.Addr().Interface().(type) {
	case *metav1.Duration, *resource.Quantity:
		return scalar(n, path, out)
	}
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return d.value(n, path, out.Elem())
	case reflect.Struct, reflect.Map:
		return d.mapping(n, path, out)
	case reflect.Slice:
		return d.list(n, path, out)
	default:
		return scalar(n, path, out)
	}
}

func (d *decoder) list(n *yaml.Node, path string, out reflect.Value) error {
	if n.Kind != yaml.SequenceNode {
		return mismatch(n, path, "a list, such as [a, b]")
	}
	out.Set(reflect.MakeSlice(out.Type(), len(n.Content), len(n.Content)))
	for i, item := range n.Content {
		if err := d.value(item, fmt.Sprintf("%s[%d]", path, i), out.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(n *yaml.Node, path string, out reflect.Value) error {
	if n.Kind != yaml.MappingNode {
		return mismatch(n, path, "a mapping of name: value")
	}
	for key, earlierLine := range yamlnode.Duplicates(n) {
		return errorAt(key, child(path, key.Value), "already set on line %d; keep one of the two", earlierLine)
	}
	for key, value := range yamlnode.Entries(n) {
		if yamlnode.IsMerge(key) {
			return mismatch(value, path, "a mapping of name: value")
		}
		if err := d.entry(key, value, child(path, key.Value), out); err != nil {
			return err
		}
	}
	return nil
}

// entry decodes one entry of a mapping into the struct or map out.
func (d *decoder) entry(key, value *yaml.Node, path string, out reflect.Value) error {
	if key.Kind != yaml.ScalarNode {
		return mismatch(key, path, "a name before the colon")
	}
	if out.Kind() == reflect.Struct {
		field, err := d.field(key, path, out)
		if err != nil {
			return err
		}
		return d.value(value, path, field)
	}
	if yamlnode.IsNull(value) {
		return errorAt(key, path, "has no value; give it one or remove it")
	}
	element := reflect.New(out.Type().Elem()).Elem()
	if err := d.value(value, path, element); err != nil {
		return err
	}
	if out.IsNil() {
		out.Set(reflect.MakeMap(out.Type()))
	}
	out.SetMapIndex(reflect.ValueOf(key.Value).Convert(out.Type().Key()), element)
	return nil
}

// field finds the field of out that key names in the file's version.
func (d *decoder) field(key *yaml.Node, path string, out reflect.Value) (reflect.Value, error) {
	if old := d.old.field(path); old != nil && !strings.Contains(key.Value, ".") {
		if d.version != v1beta1 {
			return reflect.Value{}, errorAt(key, path, "exists only in v1beta1; remove it, or set apiVersion to %s", v1beta1)
		}
		return reflect.ValueOf(old).Elem(), nil
	}
	if d.version == v1beta1 && slices.Contains(v1beta2Only, listIndex.ReplaceAllString(path, "")) {
		return reflect.Value{}, errorAt(key, path, "exists only in v1beta2; remove it, or move the file to %s", v1beta2)
	}
	var names []string
	for i := range out.NumField() {
		name, _, _ := strings.Cut(out.Type().Field(i).Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		if name == key.Value {
			return out.Field(i), nil
		}
		names = append(names, name)
	}
	if near := Nearest(key.Value, names); near != "" {
		return reflect.Value{}, errorAt(key, path, "unknown field; did you mean %s?", near)
	}
	return reflect.Value{}, errorAt(key, path, "unknown field; check its indentation, or use %s", oneOf(names...))
}

func scalar(n *yaml.Node, path string, out reflect.Value) error {
	want, ok := decodeScalar(n, out)
	if !ok || n.Kind != yaml.ScalarNode {
		return mismatch(n, path, want)
	}
	return nil
}

// decodeScalar returns the words for what out needs, and whether n is that.
func decodeScalar(n *yaml.Node, out reflect.Value) (want string, ok bool) {
	switch target := out.Addr().Interface().(type) {
	case *metav1.Duration:
		parsed, err := time.ParseDuration(n.Value)
		target.Duration = parsed
		return "a duration with a unit, such as 30s, 5m or 24h", err == nil
	case *resource.Quantity:
		const quantity = "a quantity, such as 2, 500m or 5Gi"
		if longExponent.MatchString(n.Value) {
			return quantity, false
		}
		parsed, err := resource.ParseQuantity(n.Value)
		*target = parsed
		return quantity, err == nil
	case *bool:
		return "true or false", n.Decode(target) == nil
	case *float32, *float64:
		err := n.Decode(target)
		return "a number", err == nil && !math.IsNaN(out.Float()) && !math.IsInf(out.Float(), 0)
	case *int, *int32, *time.Duration:
		// Decoded as an integer, 1.5 would be cut down to 1.
		var exact float64
		if err := n.Decode(&exact); err != nil || exact != math.Trunc(exact) {
			return "a whole number", false
		}
		limit := math.Ldexp(1, out.Type().Bits()-1)
		out.SetInt(int64(exact))
		return fmt.Sprintf("a whole number below %.0f", limit), math.Abs(exact) < limit
	default:
		out.SetString(n.Value)
		return "text, in quotes if it looks like a number or a truth value", n.Tag == "!!str" || n.Tag == "!!timestamp"
	}
}

// child extends a path, quoting a key that could disturb a terminal.
func child(path, key string) string {
	if !plainKey.MatchString(key) {
		key = strconv.Quote(key)
	}
	return yamlnode.Join(path, key)
}

func mismatch(n *yaml.Node, path, want string) error {
	found := fmt.Sprintf("%.80q", n.Value)
	switch {
	case n.Kind == yaml.MappingNode:
		found = "a mapping"
	case n.Kind == yaml.SequenceNode:
		found = "a list"
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		found = "the quoted text " + found
	}
	return errorAt(n, path, "found %s; write %s", found, want)
}

func errorAt(n *yaml.Node, path, format string, args ...any) error {
	return fmt.Errorf("%s (line %d): %s", cmp.Or(path, "the file"), n.Line, fmt.Sprintf(format, args...))
}

// Nearest returns the name that word is most likely a slip for, or "".
func Nearest(word string, names []string) string {
	best, fewest := "", 3
	for _, name := range names {
		// What is left after the common start and end counts as edited.
		a, b := strings.ToLower(word), strings.ToLower(name)
		for a != "" && b != "" && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		if edits := max(len(a), len(b)); edits < fewest {
			best, fewest = name, edits
		}
	}
	return best
}
