package manifests

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/yamlnode"
)

const quantityWords = "a quantity such as 2, 500m or 5Gi"

var typeWords = map[string]string{
	"object":  "a mapping of name: value",
	"array":   "a list, such as [a, b]",
	"boolean": "true or false",
	"integer": "a whole number",
	"string":  "text, in quotes if it looks like a number or a truth value",
}

// describeErrors words the OpenAPI validator's errors about one value: each missing
// field, and the first other error, since the later ones follow from it.
func describeErrors(errs []error, schema *spec.Schema, path string, value any) (found []violation) {
	described := false
	for _, err := range errs {
		failure, ok := errors.AsType[*openapierrors.Validation](err)
		switch {
		case ok && failure.Code() == openapierrors.RequiredFailCode:
			found = append(found, violation{yamlnode.Join(path, strings.TrimPrefix(failure.Name, ".")), "is required; add it"})
		case described:
		case ok:
			found = append(found, violation{path, describeFailure(failure, schema, value)})
			described = true
		default:
			found = append(found, violation{path, describeWrongType(schema, value)})
			described = true
		}
	}
	return found
}

func describeFailure(failure *openapierrors.Validation, schema *spec.Schema, value any) string {
	switch failure.Code() {
	case openapierrors.InvalidTypeCode:
		return describeWrongType(schema, value)
	case openapierrors.EnumFailCode:
		choices := make([]string, len(schema.Enum))
		for i, choice := range schema.Enum {
			choices[i] = fmt.Sprint(choice)
		}
		return foundAndWanted(value, "one of "+strings.Join(choices, ", "))
	case openapierrors.PatternFailCode:
		return foundAndWanted(value, patternWords(schema))
	case openapierrors.MinFailCode:
		return foundAndWanted(value, fmt.Sprintf("at least %.0f", *schema.Minimum))
	case openapierrors.MaxFailCode:
		return foundAndWanted(value, fmt.Sprintf("at most %.0f", *schema.Maximum))
	case openapierrors.TooShortFailCode, openapierrors.MinItemsFailCode, openapierrors.TooFewPropertiesCode:
		return fmt.Sprintf("has %s; give at least %v", lengthWords(value), failure.Valid)
	case openapierrors.TooLongFailCode, openapierrors.MaxItemsFailCode, openapierrors.TooManyPropertiesCode:
		return fmt.Sprintf("has %s; keep at most %v", lengthWords(value), failure.Valid)
	}
	return strings.TrimSpace(failure.Error())
}

// describeWrongType also words a value that has its type but not its format.
func describeWrongType(schema *spec.Schema, value any) string {
	number, isInteger := value.(int64)
	switch {
	case schema.Title == builtInQuantity:
		return foundAndWanted(value, quantityWords)
	case isIntOrString(schema):
		return foundAndWanted(value, `a whole number, or text in quotes such as "0.5"`)
	case schema.Format == "date-time":
		return foundAndWanted(value, "a time such as 2030-01-31T12:00:00Z")
	case schema.Format == "int32" && isInteger && number > 0:
		return foundAndWanted(value, fmt.Sprint("at most ", math.MaxInt32))
	case schema.Format == "int32" && isInteger && schema.Minimum != nil:
		return foundAndWanted(value, fmt.Sprintf("at least %.0f", *schema.Minimum))
	case schema.Format == "int32" && isInteger:
		return foundAndWanted(value, fmt.Sprint("at least ", math.MinInt32))
	}
	return foundAndWanted(value, typeWords[strings.Join(schema.Type, ",")])
}

func isIntOrString(schema *spec.Schema) bool {
	return schema.Type.Contains("integer") && schema.Type.Contains("string")
}

func patternWords(schema *spec.Schema) string {
	switch {
	case isIntOrString(schema), schema.Title == builtInQuantity:
		return quantityWords
	case strings.HasPrefix(schema.Pattern, "^[a-z0-9]"):
		return "a name of lower-case letters and digits, with hyphens only between them"
	}
	return "text that matches " + schema.Pattern
}

func lengthWords(value any) string {
	if text, ok := value.(string); ok {
		return fmt.Sprintf("%d characters", utf8.RuneCountInString(text))
	}
	return fmt.Sprintf("%d entries", len(as[[]any](value))+len(as[object](value)))
}

func foundAndWanted(value any, wanted string) string {
	var found string
	switch value := value.(type) {
	case nil:
		found = "nothing"
	case object:
		found = "a mapping"
	case []any:
		found = "a list"
	case string:
		found = fmt.Sprintf("%.80q", value)
	default:
		found = fmt.Sprint(value)
	}
	return "found " + found + "; write " + wanted
}

// suggestion names what a word may be a slip for, or else the choices if they are few.
func suggestion(word string, choices []string, otherwise string) string {
	const few = 12
	if near := config.Nearest(word, choices); near != "" {
		return "did you mean " + near + "?"
	}
	if len(choices) == 0 || len(choices) > few {
		return otherwise
	}
	return otherwise + ", or use one of " + strings.Join(choices, ", ")
}
