package manifests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/docket-queue/docket/internal/api/config"
)

type openAPI = apiextensionsv1.JSONSchemaProps

// A shape is a schema that is ready for use. The API server's own code for this
// would bring the whole server along. A test holds it to the keywords that the
// CRDs use.
type shape struct {
	*openAPI
	fields   map[string]*shape
	element  *shape // of a list or a map
	defaults map[string][]byte
	pattern  *regexp.Regexp
	rules    []rule
}

func compile(schema openAPI) *shape {
	s := &shape{openAPI: &schema, fields: map[string]*shape{}, defaults: map[string][]byte{}, rules: creationRules(schema.XValidations)}
	for name, field := range schema.Properties {
		s.fields[name] = compile(field)
		if field.Default != nil {
			s.defaults[name] = field.Default.Raw
		}
	}
	if schema.Items != nil {
		s.element = compile(*schema.Items.Schema)
	} else if schema.AdditionalProperties != nil {
		s.element = compile(*schema.AdditionalProperties.Schema)
	}
	if schema.Pattern != "" {
		s.pattern = regexp.MustCompile(schema.Pattern)
	}
	return s
}

// A checker holds values to their shapes, and fills in the defaults.
type checker struct {
	refuse func(path, format string, args ...any)
	faults int // other than broken rules
}

func (c *checker) fault(path, format string, args ...any) {
	c.faults++
	c.refuse(path, format, args...)
}

func (c *checker) check(value any, s *shape, path string) {
	if want := s.mismatch(value); want != "" {
		c.fault(path, "found %s; write %s", spelled(value), want)
		return
	}
	before := c.faults
	switch value := value.(type) {
	case object:
		c.object(value, s, path)
	case []any:
		c.list(value, s, path)
	case string:
		c.text(value, s, path)
	case int64:
		c.number(value, s, path)
	}
	if c.faults > before {
		return // rules rely on the types and the bounds
	}
	for _, rule := range s.rules {
		if rule.broken(value) {
			c.refuse(path+rule.FieldPath, "%s", rule.Message)
		}
	}
}

// mismatch words the type that is wanted, unless the value has it.
func (s *shape) mismatch(value any) string {
	var found string
	switch value.(type) {
	case object:
		found = "object"
	case []any:
		found = "array"
	case string:
		found = "string"
	case bool:
		found = "boolean"
	case int64:
		found = "integer"
	case float64:
		found = "number"
	}
	switch {
	case s.XIntOrString && found != "integer" && found != "string":
		return `a whole number, or text in quotes such as "0.5"`
	case s.Type == "" || s.Type == found:
		return ""
	case s.Type == quantityType && slices.Contains([]string{"string", "integer", "number"}, found):
		return ""
	}
	return typeWords[s.Type]
}

var typeWords = map[string]string{
	"object": "a mapping of name: value", "array": "a list, such as [a, b]", "boolean": "true or false", "integer": "a whole number",
	"string": "text, in quotes if it looks like a number or a truth value", quantityType: "a quantity such as 2, 500m or 5Gi",
}

func spelled(value any) string {
	switch value := value.(type) {
	case nil:
		return "nothing"
	case object:
		return "a mapping"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("%.80q", value)
	}
	return fmt.Sprint(value)
}

func (c *checker) object(o object, s *shape, path string) {
	for name, raw := range s.defaults {
		if _, set := o[name]; !set {
			var value any
			_ = kubejson.Unmarshal(raw, &value) // it was parsed with the CRD
			o[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		switch {
		case s.fields[name] != nil:
			c.check(o[name], s.fields[name], join(path, name))
		case s.element != nil:
			c.check(o[name], s.element, path+"["+name+"]")
		case len(s.fields) > 0:
			c.fault(join(path, name), "unknown field; %s", suggestion(name, slices.Sorted(maps.Keys(s.fields)), "check its indentation and the apiVersion"))
		}
	}
	for _, name := range s.Required {
		if _, set := o[name]; !set {
			c.fault(join(path, name), "is required; add it")
		}
	}
	c.length(len(o), s.MinProperties, s.MaxProperties, "entries", path)
}

// suggestion names what a word may be a slip for, or else the choices if they are few.
func suggestion(word string, choices []string, otherwise string) string {
	const few = 12
	if near := config.Nearest(word, choices); near != "" {
		return "did you mean " + near + "?"
	} else if len(choices) > few {
		return otherwise
	}
	return otherwise + ", or use one of " + strings.Join(choices, ", ")
}

func (c *checker) list(items []any, s *shape, path string) {
	c.length(len(items), s.MinItems, s.MaxItems, "entries", path)
	first := map[string]int{}
	for i, item := range items {
		if s.element == nil {
			return
		}
		at := fmt.Sprintf("%s[%d]", path, i)
		c.check(item, s.element, at)
		key := s.keyOf(item)
		if earlier, seen := first[key]; seen {
			c.fault(at, "repeats %s of entry %d; keep one of the two", key, earlier)
		} else if key != "" {
			first[key] = i
		}
	}
}

// keyOf returns what must be unique in a list, or "".
func (s *shape) keyOf(item any) string {
	var key []byte
	if fields, ok := item.(object); ok && len(s.XListMapKeys) > 0 {
		own := object{}
		for _, name := range s.XListMapKeys {
			own[name] = fields[name]
		}
		key, _ = json.Marshal(own) // decoded values always encode
	} else if s.XListType != nil && *s.XListType == "set" {
		key, _ = json.Marshal(item)
	}
	return string(key)
}

func (c *checker) length(n int, least, most *int64, unit, path string) {
	if least != nil && int64(n) < *least {
		c.fault(path, "has %d %s; give at least %d", n, unit, *least)
	} else if most != nil && int64(n) > *most {
		c.fault(path, "has %d %s; keep at most %d", n, unit, *most)
	}
}

func (c *checker) text(text string, s *shape, path string) {
	var choices []string
	for _, choice := range s.Enum {
		choices = append(choices, strings.Trim(string(choice.Raw), `"`))
	}
	switch {
	case len(choices) > 0 && !slices.Contains(choices, text):
		c.fault(path, "found %s; write one of %s", spelled(text), strings.Join(choices, ", "))
	case s.pattern == nil || s.pattern.MatchString(text):
		c.length(utf8.RuneCountInString(text), s.MinLength, s.MaxLength, "characters", path)
	case s.XIntOrString:
		c.fault(path, "found %s; write %s", spelled(text), typeWords[quantityType])
	case strings.HasPrefix(s.Pattern, "^[a-z0-9]"):
		c.fault(path, "found %s; write a name of lower-case letters and digits, with hyphens only between them", spelled(text))
	default:
		c.fault(path, "found %s; write text that matches %s", spelled(text), s.Pattern)
	}
}

func (c *checker) number(n int64, s *shape, path string) {
	least, most := math.Inf(-1), math.Inf(1)
	if s.Format == "int32" {
		least, most = math.MinInt32, math.MaxInt32
	}
	least = *cmp.Or(s.Minimum, &least)
	if float64(n) < least {
		c.fault(path, "found %d; write at least %.0f", n, least)
	} else {
		most = *cmp.Or(s.Maximum, &most)
		if float64(n) > most {
			c.fault(path, "found %d; write at most %.0f", n, most)
		}
	}
}
