package manifests

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/docket-queue/docket/internal/api/yamlnode"
)

type openAPI = apiextensionsv1.JSONSchemaProps

// An objectSchema is one version of a kind, in the forms that the API server's code needs.
type objectSchema struct {
	structural *structuralschema.Structural
	values     *valueValidator
	// rules returns nil if the schema has no CEL rules.
	rules func() *cel.Validator
}

// A lazySchema is built when the first object needs it.
type lazySchema func() *objectSchema

func newLazySchema(source func() *openAPI) lazySchema {
	return sync.OnceValue(func() *objectSchema {
		s, err := newObjectSchema(source())
		if err != nil {
			panic(err) // every schema is part of the program
		}
		return s
	})
}

func newObjectSchema(source *openAPI) (*objectSchema, error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(source, &props, nil); err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	_, converted, err := validation.NewSchemaValidator(&props)
	if err != nil {
		return nil, err
	}
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) })
	return &objectSchema{structural: structural, values: newValueValidator(converted), rules: rules}, nil
}

// A violation is a field that its schema refuses, with the cause and the cure.
type violation struct{ path, message string }

func (s *objectSchema) applyDefaults(o object) { defaulting.Default(o, s.structural) }

// check prunes, defaults and validates a new object, as the API server does with
// strict field validation. The violations are ordered by path.
func (s *objectSchema) check(o object) []violation {
	unknown := pruning.PruneWithOptions(o, s.structural, false, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	s.applyDefaults(o)
	found := s.values.validate(nil, "", o)
	hasWrongValues := len(found) > 0
	for _, path := range unknown {
		parent, name := s.parentOf(path)
		if len(parent.Properties) == 0 && hasWrongValues {
			continue // a key of a mapping that is refused as a whole
		}
		cure := suggestion(name, slices.Sorted(maps.Keys(parent.Properties)), "check its indentation and the apiVersion")
		found = append(found, violation{path, "unknown field; " + cure})
	}
	for _, err := range listtype.ValidateListSetsAndMaps(nil, s.structural, o) {
		if err.Type == field.ErrorTypeDuplicate { // the others repeat a wrong type
			found = append(
				found,
				violation{err.Field, fmt.Sprintf("repeats %s of an earlier entry; keep one of the two", encode(err.BadValue))},
			)
		}
	}
	if len(found) == 0 { // CEL rules rely on the types and the bounds
		errs, _ := s.rules().Validate(context.Background(), nil, s.structural, o, nil, celconfig.RuntimeCELCostBudget)
		for _, err := range errs {
			found = append(found, violation{err.Field, cmp.Or(err.Detail, err.ErrorBody())})
		}
	}
	slices.SortStableFunc(found, func(a, b violation) int { return cmp.Compare(a.path, b.path) })
	return found
}

// parentOf splits the path of an unknown field into the schema that lacks the
// field, and its name.
func (s *objectSchema) parentOf(path string) (parent *structuralschema.Structural, name string) {
	parent = s.structural
	for {
		end := strings.IndexAny(path, ".[")
		if end < 0 {
			return parent, path
		}
		property, known := parent.Properties[path[:end]]
		switch {
		case known:
			parent = &property
			path = path[end:]
		case path[0] == '[' && parent.Items != nil:
			parent = parent.Items
			_, path, _ = strings.Cut(path, "]")
		default:
			return parent, path
		}
		path = strings.TrimPrefix(path, ".")
	}
}

// A valueValidator runs the API server's OpenAPI validator on one value at a time.
//
// One call for the whole object would be simpler. But that builds a validator
// for every value anew, its errors lack the schema that the cure needs, and
// merging them takes time quadratic in their number.
type valueValidator struct {
	// schema has the keywords that are about the value itself.
	schema     spec.Schema
	validator  *validate.SchemaValidator
	properties map[string]*valueValidator
	element    *valueValidator // of a list or a map
}

func newValueValidator(schema *spec.Schema) *valueValidator {
	v := &valueValidator{schema: *schema, properties: map[string]*valueValidator{}}
	for name, property := range schema.Properties {
		v.properties[name] = newValueValidator(&property)
	}
	switch {
	case schema.Items != nil:
		v.element = newValueValidator(schema.Items.Schema)
	case schema.AdditionalProperties != nil:
		v.element = newValueValidator(schema.AdditionalProperties.Schema)
	}
	v.schema.Properties = nil
	v.schema.Items = nil
	v.schema.AdditionalProperties = nil
	v.validator = validate.NewSchemaValidator(&v.schema, nil, "", strfmt.Default)
	return v
}

// validate appends the violations of a value, and of the values inside it, to found.
func (v *valueValidator) validate(found []violation, path string, value any) []violation {
	found = append(found, describeErrors(v.validator.Validate(value).Errors, &v.schema, path, value)...)
	for name, inner := range as[object](value) {
		if property := v.properties[name]; property != nil {
			found = property.validate(found, yamlnode.Join(path, name), inner)
		} else if v.element != nil {
			found = v.element.validate(found, path+"["+name+"]", inner)
		}
	}
	if v.element != nil && v.schema.Type.Contains("array") {
		for i, item := range as[[]any](value) {
			found = v.element.validate(found, path+"["+strconv.Itoa(i)+"]", item)
		}
	}
	return found
}
