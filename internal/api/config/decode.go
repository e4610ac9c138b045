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

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxNodes bounds what YAML aliases can expand to. A real file has a few hundred.
const maxNodes = 100_000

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
	nodes   int
}

func (d *decoder) value(n *yaml.Node, path string, out reflect.Value) error {
	n, err := d.resolve(n, path)
	if err != nil || isNull(n) {
		return err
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

func (d *decoder) resolve(n *yaml.Node, path string) (*yaml.Node, error) {
	d.nodes++
	if d.nodes > maxNodes {
		return nil, errorAt(n, path, "the file expands to more than %d values; shorten it or use fewer aliases", maxNodes)
	}
	return cmp.Or(n.Alias, n), nil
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
	// Merged mappings go first, so that the mapping's own keys override them.
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Tag == "!!merge" {
			if err := d.merge(n.Content[i+1], path, out); err != nil {
				return err
			}
		}
	}
	lines := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key := cmp.Or(n.Content[i].Alias, n.Content[i])
		if line, seen := lines[key.Value]; seen {
			return errorAt(key, child(path, key.Value), "already set on line %d; keep one of the two", line)
		}
		lines[key.Value] = key.Line
		if key.Tag == "!!merge" {
			continue
		}
		if err := d.entry(key, n.Content[i+1], child(path, key.Value), out); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) merge(n *yaml.Node, path string, out reflect.Value) error {
	n, err := d.resolve(n, path)
	if err != nil {
		return err
	}
	if n.Kind != yaml.SequenceNode {
		return d.mapping(n, path, out)
	}
	for _, item := range slices.Backward(n.Content) {
		if err := d.merge(item, path, out); err != nil {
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
	if isNull(cmp.Or(value.Alias, value)) {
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
	want, ok := "", n.Kind == yaml.ScalarNode
	switch target := out.Addr().Interface().(type) {
	case *metav1.Duration:
		parsed, err := time.ParseDuration(n.Value)
		want, ok, target.Duration = "a duration with a unit, such as 30s, 5m or 24h", ok && err == nil, parsed
	case *resource.Quantity:
		want, ok = "a quantity, such as 2, 500m or 5Gi", ok && !longExponent.MatchString(n.Value)
		if ok {
			parsed, err := resource.ParseQuantity(n.Value)
			ok, *target = err == nil, parsed
		}
	case *bool:
		want, ok = "true or false", ok && n.Decode(target) == nil
	case *float32, *float64:
		want, ok = "a number", ok && n.Decode(target) == nil && !math.IsNaN(out.Float()) && !math.IsInf(out.Float(), 0)
	case *int, *int32, *time.Duration:
		// Decoded as an integer, 1.5 would be cut down to 1.
		var exact float64
		want, ok = "a whole number", ok && n.Decode(&exact) == nil && exact == math.Trunc(exact)
		if limit := math.Ldexp(1, out.Type().Bits()-1); ok && math.Abs(exact) >= limit {
			want, ok = fmt.Sprintf("a whole number below %.0f", limit), false
		}
		out.SetInt(int64(exact))
	default:
		want, ok = "text, in quotes if it looks like a number or a truth value", ok && (n.Tag == "!!str" || n.Tag == "!!timestamp")
		out.SetString(n.Value)
	}
	if !ok {
		return mismatch(n, path, want)
	}
	return nil
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// child extends a path, quoting a key that could disturb a terminal.
func child(path, key string) string {
	if !plainKey.MatchString(key) {
		key = strconv.Quote(key)
	}
	if path == "" {
		return key
	}
	return path + "." + key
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
