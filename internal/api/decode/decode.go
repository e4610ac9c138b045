// Package decode reads API objects from JSON that nobody has checked.
package decode

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Parsing a quantity takes time that grows with its exponent and its length:
// 1e-999999999 passes the CRD's pattern, and would take hours. No real amount
// comes near these bounds.
const (
	maxExponentDigits = 2
	maxDigits         = 100
)

var quantityType = reflect.TypeFor[resource.Quantity]()

// JSON reads an object, in bounded time.
func JSON[T any](raw []byte) (*T, *field.Error) {
	// A commit hash such as 1e23456 looks the same, so only the type can tell.
	if mayHoldAbsurdNumber(raw) {
		if fault := findBadQuantity[T](raw); fault != nil {
			return nil, fault
		}
	}
	obj := new(T)
	if Quickly(raw, obj) == nil {
		return obj, nil
	}
	obj = new(T) // the API server's own decoder has the last word
	if err := kubejson.Unmarshal(raw, obj); err != nil {
		if fault := findBadQuantity[T](raw); fault != nil {
			return nil, fault // unlike err, it has the path
		}
		return nil, Unreadable(err)
	}
	return obj, nil
}

var lenient = jsonv2.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Quickly decodes in half the time of encoding/json. Like the API server, it
// matches names exactly. Unlike JSON, it does not guard against absurd quantities.
func Quickly[T any](raw []byte, into *T) error { return jsonv2.Unmarshal(raw, into, lenient) }

// Unreadable reports an object that could not be decoded.
func Unreadable(err error) *field.Error {
	return field.TypeInvalid(field.NewPath("object"), field.OmitValueType{}, "cannot be read: "+err.Error()+"; correct that value")
}

// mayHoldAbsurdNumber is a cheap scan for a number beyond the bounds. It
// passes over those that follow a letter, as in most UIDs and image digests.
func mayHoldAbsurdNumber(text []byte) bool {
	digits, inWord := 0, false
	for i, c := range text {
		if '0' <= c && c <= '9' {
			digits++
			if digits > maxDigits {
				return true
			}
			continue
		}
		digits = 0
		switch lower := c | 0x20; {
		case c == '"' || c == ':':
			inWord = false
		case lower == 'e' && !inWord && longExponent(text[i+1:]):
			return true
		case 'a' <= lower && lower <= 'z':
			inWord = true
		}
	}
	return false
}

func longExponent(text []byte) bool {
	text = bytes.TrimLeft(text, "+-")
	return len(text)-len(bytes.TrimLeft(text, "0123456789")) > maxExponentDigits
}

func findBadQuantity[T any](raw []byte) *field.Error {
	var tree any
	if err := kubejson.Unmarshal(raw, &tree); err != nil {
		return Unreadable(err)
	}
	return badQuantityIn(tree, reflect.TypeFor[T](), nil)
}

// badQuantityIn walks decoded JSON beside the Go type that it is meant for.
func badQuantityIn(value any, t reflect.Type, path *field.Path) *field.Error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if text, ok := value.(string); ok && t == quantityType {
		return quantityFault(text, path)
	}
	object, _ := value.(map[string]any)
	switch t.Kind() {
	case reflect.Struct:
		return badQuantityInStruct(object, t, path)
	case reflect.Map:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if fault := badQuantityIn(object[key], t.Elem(), path.Key(key)); fault != nil {
				return fault
			}
		}
	case reflect.Slice:
		list, _ := value.([]any)
		for i, item := range list {
			if fault := badQuantityIn(item, t.Elem(), path.Index(i)); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func badQuantityInStruct(object map[string]any, t reflect.Type, path *field.Path) *field.Error {
	for f := range t.Fields() {
		var fault *field.Error
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if value, ok := object[name]; ok && name != "" {
			fault = badQuantityIn(value, f.Type, path.Child(name))
		} else if name == "" && f.Anonymous {
			fault = badQuantityIn(object, f.Type, path)
		}
		if fault != nil {
			return fault
		}
	}
	return nil
}

func quantityFault(text string, path *field.Path) *field.Error {
	const example = "; write a quantity such as 2, 500m or 5Gi"
	if len(text) > maxDigits {
		return field.Invalid(path, field.OmitValueType{}, "has too many digits"+example)
	}
	if mayHoldAbsurdNumber([]byte(text)) {
		return field.Invalid(path, text, "has an exponent beyond ±99"+example)
	}
	if _, err := resource.ParseQuantity(strings.TrimSpace(text)); err != nil {
		return field.Invalid(path, text, "is not a quantity"+example)
	}
	return nil
}
