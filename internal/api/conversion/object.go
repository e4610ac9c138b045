package conversion

import (
	"encoding/json"
	"math"
)

// object is a decoded JSON object. Its methods treat a field of an unexpected
// type as absent, and work on nil, so that paths need no checks along the way.
type object map[string]any

func (o object) child(key string) object {
	child, _ := o[key].(map[string]any)
	return child
}

func (o object) list(key string) []any {
	list, _ := o[key].([]any)
	return list
}

// children returns the items of a list of objects.
func (o object) children(key string) []object {
	var children []object
	for _, item := range o.list(key) {
		child, _ := item.(map[string]any)
		children = append(children, child)
	}
	return children
}

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

// move moves a field, if present, to dest under a new name.
func (o object) move(key string, dest object, newKey string) {
	if value, ok := o[key]; ok {
		delete(o, key)
		dest[newKey] = value
	}
}

func (o object) rename(key, newKey string) { o.move(key, o, newKey) }

// count reads a JSON number, limited to what a non-negative int32 holds.
func count(value any) int64 {
	number, _ := value.(json.Number)
	f, _ := number.Float64() // 0 or ±Inf on failure
	return int64(min(max(f, 0), math.MaxInt32))
}
