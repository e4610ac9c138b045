package conversion

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"
)

// object is a decoded JSON object. Its methods treat a field of an unexpected
// type as absent, and work on nil, so that paths need no checks along the way.
type object map[string]any

func readObject(raw []byte) (object, error) {
	value, err := read(jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)), "")
	obj, ok := value.(map[string]any)
	if err == nil && !ok {
		err = errors.New("it is another value")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot convert what is not a JSON object: %w", err)
	}
	return obj, nil
}

// read decodes the value of a key. Numbers keep their digits, and the large
// parts that no conversion looks into stay text.
func read(d *jsontext.Decoder, key string) (any, error) {
	if key == "template" || key == "managedFields" || key == "conditions" {
		raw, err := d.ReadValue()
		return json.RawMessage(raw.Clone()), err
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return readFields(d)
	case '[':
		return readItems(d)
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func readFields(d *jsontext.Decoder) (map[string]any, error) {
	for fields := map[string]any{}; ; {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		key := token.String()
		if fields[key], err = read(d, key); err != nil {
			return nil, err
		}
	}
}

func readItems(d *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for d.PeekKind() != ']' {
		item, err := read(d, "")
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.ReadToken()
	return items, err
}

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
