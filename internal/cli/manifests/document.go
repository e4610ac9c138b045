package manifests

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/api/yamlnode"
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
	n = yamlnode.Resolve(n)
	h := header{cmp.Or(yamlnode.Text(n, "apiVersion"), implied.apiVersion), cmp.Or(yamlnode.Text(n, "kind"), implied.kind)}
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
	case isList && yamlnode.Find(n, "items") != nil:
		if itemKind == "" {
			h.apiVersion = ""
		}
		in.collect(from, yamlnode.Find(n, "items"), header{h.apiVersion, itemKind})
	case h.apiVersion == "":
		in.fail(from, n.Line, "apiVersion: is missing; %s", cure)
	default:
		in.documents = append(in.documents, &document{from, n, schema.FromAPIVersionAndKind(h.apiVersion, h.kind)})
	}
}

// String names it in messages.
func (d *document) String() string {
	name := cmp.Or(yamlnode.Text(d.root, "metadata", "name"), yamlnode.Text(d.root, "metadata", "generateName"))
	return strings.TrimSpace(fmt.Sprintf("%.63s %.253s", d.gvk.Kind, name))
}

// line returns where a field is written, or else the nearest field above it.
func (d *document) line(path string) int { return yamlnode.Line(d.root, path) }

// An object is a mapping of decoded Values: objects, []any, strings, bools,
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

// as returns the zero value if value has another type.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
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
	n = yamlnode.Resolve(n)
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
	for key, earlierLine := range yamlnode.Duplicates(n) {
		if yamlnode.IsMerge(key) {
			continue
		}
		cure := "keep one of the two"
		if n == d.root {
			cure += ", or put a line with --- between two objects"
		}
		r.fail(d.source, key.Line, "%s: %s: is already set on line %d; %s", d, key.Value, earlierLine, cure)
	}
	o := object{}
	for key, value := range yamlnode.Entries(n) {
		if key.Kind != yaml.ScalarNode {
			r.fail(d.source, key.Line, "%s: found a mapping or a list in place of a name; if this is a template, render it first", d)
		} else if !yamlnode.IsNull(value) {
			o[key.Value] = d.value(value, r)
		}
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
