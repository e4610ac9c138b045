package manifests

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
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
	openAPI    *spec.Schema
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
	return &objectSchema{structural: structural, openAPI: converted, rules: rules}, nil
}

// A violation is a field that its schema refuses, with the cause and the cure.
type violation struct{ path, message string }

func (s *objectSchema) applyDefaults(o object) { defaulting.Default(o, s.structural) }

// check prunes, defaults and validates a new object, as the API server does with
// strict field validation. The violations are ordered by path.
func (s *objectSchema) check(o object) []violation {
	unknown := pruning.PruneWithOptions(o, s.structural, false, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	s.applyDefaults(o)
	var found []violation
	valueValidator{schema: s.openAPI, found: &found}.Validate(o)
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
			found = append(found, violation{err.Field, fmt.Sprintf("repeats %s of an earlier entry; keep one of the two", encode(err.BadValue))})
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

// A valueValidator runs the API server's OpenAPI validator on one value, and has
// it call another valueValidator for each value inside.
//
// One call for the whole object would be simpler. But its errors lack the schema,
// which the cure needs, and merging them takes time quadratic in their number.
type valueValidator struct {
	// ValueValidator is nil: only Validate is called on the validators of inner values.
	validate.ValueValidator

	schema *spec.Schema
	path   string
	found  *[]violation
}

// Validate keeps the errors to itself.
func (v valueValidator) Validate(value any) *validate.Result {
	result := validate.NewSchemaValidator(v.schema, nil, "", strfmt.Default, v.handleInnerValues).Validate(value)
	*v.found = append(*v.found, describeErrors(result.Errors, v.schema, v.path, value)...)
	return &validate.Result{}
}

func (v valueValidator) handleInnerValues(options *validate.SchemaValidatorOptions) {
	options.NewValidatorForField = func(name string, schema *spec.Schema, _ any, _ string, _ strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		if v.schema.AdditionalProperties != nil {
			return valueValidator{schema: schema, path: v.path + "[" + name + "]", found: v.found}
		}
		return valueValidator{schema: schema, path: yamlnode.Join(v.path, name), found: v.found}
	}
	options.NewValidatorForIndex = func(index int, schema *spec.Schema, _ any, _ string, _ strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		return valueValidator{schema: schema, path: fmt.Sprintf("%s[%d]", v.path, index), found: v.found}
	}
}
