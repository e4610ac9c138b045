package manifests

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// builtInQuantity is the title of a quantity's schema in a built-in kind, or in Docket's own. Unlike
// one in Kueue's kinds, such a quantity may be a bare fraction.
const builtInQuantity = "quantity"

var anyValue = openAPI{XPreserveUnknownFields: new(true)}

// schemaOf describes one of Kubernetes' own types, so that a mistake in a Job
// is found and worded like one in a queue.
func schemaOf(t reflect.Type) openAPI {
	switch {
	case t == reflect.TypeFor[resource.Quantity]():
		return openAPI{Title: builtInQuantity, AnyOf: []openAPI{{Type: "string"}, {Type: "number"}}}
	case t == reflect.TypeFor[intstr.IntOrString]():
		return openAPI{XIntOrString: true}
	case t == reflect.TypeFor[metav1.Time]():
		return openAPI{Type: "string"}
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return anyValue
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Struct:
		return structSchema(t)
	case reflect.Map:
		return openAPI{
			Type:                 "object",
			AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(schemaOf(t.Elem()))},
		}
	case reflect.Slice:
		return openAPI{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(schemaOf(t.Elem()))}}
	case reflect.String:
		return openAPI{Type: "string"}
	case reflect.Bool:
		return openAPI{Type: "boolean"}
	case reflect.Int32, reflect.Int64:
		return openAPI{Type: "integer", Format: t.Kind().String()}
	}
	return anyValue
}

func structSchema(t reflect.Type) openAPI {
	s := openAPI{Type: "object", Properties: map[string]openAPI{}}
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			s.Properties[name] = schemaOf(f.Type)
		} else if f.Anonymous {
			maps.Copy(s.Properties, schemaOf(f.Type).Properties)
		}
	}
	return s
}
