// Package yamlnode parses YAML and JSON into nodes that know their lines, and
// walks them, for error messages that point into a user's file.
//
// Aliases can make a short file expand without bound, or hold themselves. So
// measure a root with a Meter before passing it to any other function.
package yamlnode

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Resolve returns the node that an alias stands for, or else n.
func Resolve(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// IsNull reports whether a value is null or left empty.
func IsNull(n *yaml.Node) bool { return Resolve(n).Tag == "!!null" }

// IsMerge reports whether a key is "<<".
func IsMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// Entries yields a mapping's keys and values with aliases resolved: its own,
// then those that it merges. Only the first of a name is yielded. A "<<" whose
// value cannot be merged is yielded like any other key.
func Entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		seen := map[string]bool{}
		for key, value := range allEntries(n) {
			if seen[key.Value] {
				continue
			}
			seen[key.Value] = true
			if !yield(key, value) {
				return
			}
		}
	}
}

// Duplicates yields each key that is written again in one mapping, with the
// line of the earlier one. It includes the mappings that n merges.
func Duplicates(n *yaml.Node) iter.Seq2[*yaml.Node, int] {
	return func(yield func(key *yaml.Node, earlierLine int) bool) {
		visitMappings(n, func(mapping *yaml.Node) bool {
			lines := map[string]int{}
			for key := range ownEntries(mapping) {
				if line, seen := lines[key.Value]; seen && !yield(key, line) {
					return false
				}
				lines[key.Value] = key.Line
			}
			return true
		})
	}
}

func ownEntries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(Resolve(mapping.Content[i]), Resolve(mapping.Content[i+1])) {
				return
			}
		}
	}
}

// allEntries is Entries with the overridden ones, which spares a search the set of names.
func allEntries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		visitMappings(n, func(mapping *yaml.Node) bool {
			for key, value := range ownEntries(mapping) {
				merged := IsMerge(key) && canMerge(value)
				if !merged && !yield(key, value) {
					return false
				}
			}
			return true
		})
	}
}

// visitMappings visits n, if it is a mapping, and then the mappings that it
// merges, in order of precedence. It returns false once visit has.
func visitMappings(n *yaml.Node, visit func(mapping *yaml.Node) bool) bool {
	n = Resolve(n)
	if n.Kind != yaml.MappingNode {
		return true
	}
	if !visit(n) {
		return false
	}
	for key, value := range ownEntries(n) {
		if !IsMerge(key) {
			continue
		}
		for _, merged := range oneOrMany(value) {
			if !visitMappings(merged, visit) {
				return false
			}
		}
	}
	return true
}

func oneOrMany(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

func canMerge(value *yaml.Node) bool {
	for _, merged := range oneOrMany(value) {
		if Resolve(merged).Kind != yaml.MappingNode {
			return false
		}
	}
	return true
}

// Find returns the value at a path of keys, or nil.
func Find(n *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return n
	}
	for key, value := range allEntries(n) {
		if key.Value == path[0] {
			return Find(value, path[1:]...)
		}
	}
	return nil
}

// Text returns the scalar at a path of keys, or "".
func Text(n *yaml.Node, path ...string) string {
	n = Find(n, path...)
	if n == nil || IsNull(n) {
		return ""
	}
	return n.Value
}

// Line returns where a field such as spec.a[0].b[key] is written, or else the
// nearest field above it.
func Line(n *yaml.Node, path string) int {
	line := n.Line
	for path != "" {
		child, childLine, rest := descend(n, strings.TrimPrefix(path, "."))
		if child == nil {
			break
		}
		n = child
		line = childLine
		path = rest
	}
	return line
}

// descend takes the first step of a path. It matches keys against the path, and
// does not split the path, because a key may hold dots.
func descend(n *yaml.Node, path string) (child *yaml.Node, line int, rest string) {
	if n.Kind == yaml.SequenceNode {
		index, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(n.Content) {
			return Resolve(n.Content[i]), n.Content[i].Line, rest
		}
	}
	for key, value := range allEntries(n) {
		for _, spelling := range []string{key.Value, "[" + key.Value + "]"} {
			rest, found := strings.CutPrefix(path, spelling)
			if found && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				return value, key.Line, rest
			}
		}
	}
	return nil, 0, ""
}

// Join extends the path of a field, which is "" for the root.
func Join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
