package manifests

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A document is one object as it is written.
type document struct {
	source source
	root   *yaml.Node
	gvk    schema.GroupVersionKind
}

type header struct{ apiVersion, kind string }

// collect finds the objects in a value. Those of a typed list may lack a header.
func (in *input) collect(from source, n *yaml.Node, implied header) {
	const cure = "a manifest has apiVersion, kind and metadata, each at the start of a line"
	n = resolved(n)
	h := header{cmp.Or(textAt(n, "apiVersion"), implied.apiVersion), cmp.Or(textAt(n, "kind"), implied.kind)}
	itemKind, isList := strings.CutSuffix(h.kind, "List")
	switch {
	case n.Tag == "!!null", n.Kind == yaml.MappingNode && len(n.Content) == 0:
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			in.collect(from, item, implied)
		}
	case n.Kind != yaml.MappingNode:
		in.fail(from, n.Line, "found %.40q in place of an object; %s", n.Value, cure)
	case h.kind == "":
		in.fail(from, n.Line, "kind: is missing; %s", cure)
	case isList && nodeAt(n, "items") != nil:
		if itemKind == "" {
			h.apiVersion = ""
		}
		in.collect(from, nodeAt(n, "items"), header{h.apiVersion, itemKind})
	case h.apiVersion == "":
		in.fail(from, n.Line, "apiVersion: is missing; %s", cure)
	default:
		in.documents = append(in.documents, &document{from, n, schema.FromAPIVersionAndKind(h.apiVersion, h.kind)})
	}
}

// String names it in messages.
func (d *document) String() string {
	name := cmp.Or(textAt(d.root, "metadata", "name"), textAt(d.root, "metadata", "generateName"))
	return strings.TrimSpace(fmt.Sprintf("%.63s %.253s", d.gvk.Kind, name))
}

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// entries yields a mapping's own keys, then those that it merges. The first of
// a name counts.
func entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for queue := []*yaml.Node{n}; len(queue) > 0; queue = queue[1:] {
			mapping := resolved(queue[0])
			if mapping.Kind == yaml.SequenceNode && mapping != n {
				queue = append(queue, mapping.Content...)
			}
			for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
				key, value := resolved(mapping.Content[i]), resolved(mapping.Content[i+1])
				if key.Tag == "!!merge" {
					queue = append(queue, value)
				} else if !yield(key, value) {
					return
				}
			}
		}
	}
}

// nodeAt returns nil if there is no such field.
func nodeAt(n *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return n
	}
	for key, value := range entries(n) {
		if key.Value == path[0] {
			return nodeAt(value, path[1:]...)
		}
	}
	return nil
}

func textAt(n *yaml.Node, path ...string) string {
	n = nodeAt(n, path...)
	if n == nil || n.Tag == "!!null" {
		return ""
	}
	return n.Value
}

// line returns where a field such as spec.a[0].b[key] is written, or else the
// nearest one above it.
func (d *document) line(path string) int {
	n, line := d.root, d.root.Line
	for n != nil && path != "" {
		var at int
		n, at, path = descend(n, strings.TrimPrefix(path, "."))
		if n != nil {
			line = at
		}
	}
	return line
}

func descend(n *yaml.Node, path string) (child *yaml.Node, line int, rest string) {
	if n.Kind == yaml.SequenceNode {
		index, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(n.Content) {
			return resolved(n.Content[i]), n.Content[i].Line, rest
		}
	}
	for key, value := range entries(n) {
		for _, spelling := range []string{key.Value, "[" + key.Value + "]"} {
			if rest, found := strings.CutPrefix(path, spelling); found && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				return value, key.Line, rest
			}
		}
	}
	return nil, 0, ""
}

// An object is a mapping of decoded values: objects, []any, strings, bools,
// int64s and float64s. A field that is null is absent.
type object = map[string]any

func child(o object, path ...string) object {
	for _, key := range path {
		o, _ = o[key].(object)
	}
	return o
}

func children(o object, key string) (list []object) {
	items, _ := o[key].([]any)
	for _, item := range items {
		if item, ok := item.(object); ok {
			list = append(list, item)
		}
	}
	return list
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// decode returns its fields, without the status of any but a Node.
func (d *document) decode(r *report) object {
	o := d.mapping(d.root, r)
	if d.gvk == nodeKind.GroupVersionKind && o["status"] != nil {
		o["status"] = nodeStatus(o["status"])
	} else {
		delete(o, "status")
	}
	o["apiVersion"], o["kind"] = d.gvk.ToAPIVersionAndKind()
	return o
}

func (d *document) value(n *yaml.Node, r *report) any {
	n = resolved(n)
	switch n.Kind {
	case yaml.MappingNode:
		return d.mapping(n, r)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = d.value(item, r)
		}
		return list
	}
	return scalar(n)
}

func (d *document) mapping(n *yaml.Node, r *report) object {
	lines := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key := resolved(n.Content[i])
		if line, seen := lines[key.Value]; seen && key.Tag != "!!merge" {
			cure := "keep one of the two"
			if n == d.root {
				cure += ", or put a line with --- between two objects"
			}
			r.fail(d.source, key.Line, "%s: %s: is already set on line %d; %s", d, key.Value, line, cure)
		}
		lines[key.Value] = key.Line
	}
	o, seen := object{}, map[string]bool{}
	for key, value := range entries(n) {
		if key.Kind != yaml.ScalarNode {
			r.fail(d.source, key.Line, "%s: found a mapping or a list in place of a name; if this is a template, render it first", d)
		} else if !seen[key.Value] && value.Tag != "!!null" {
			o[key.Value] = d.value(value, r)
		}
		seen[key.Value] = true
	}
	return o
}

// These are truth values to kubectl, which reads YAML 1.1.
var (
	truths     = strings.Fields("y Y yes Yes YES on On ON true True TRUE")
	falsehoods = strings.Fields("n N no No NO off Off OFF false False FALSE")
)

func scalar(n *yaml.Node) any {
	plain := n.Style == 0 || n.Tag == "!!bool"
	var whole int64
	var number float64
	switch {
	case n.Tag == "!!null":
		return nil
	case plain && slices.Contains(truths, n.Value):
		return true
	case plain && slices.Contains(falsehoods, n.Value):
		return false
	case n.Tag == "!!int" && n.Decode(&whole) == nil:
		return whole
	case (n.Tag != "!!int" && n.Tag != "!!float") || n.Decode(&number) != nil || math.IsInf(number, 0) || math.IsNaN(number):
		return n.Value
	case number == math.Trunc(number) && math.Abs(number) < math.MaxInt64:
		return int64(number)
	}
	return number
}
