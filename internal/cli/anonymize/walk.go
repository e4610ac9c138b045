package anonymize

import (
	"fmt"
	"reflect"

	"github.com/docket-queue/docket/events"
)

// A visit replaces the texts and hashes in a value. holder is the struct that
// the value is a field of.
type visit func(m *mapper, value, holder reflect.Value)

// walk changes what a pointer leads to. It leaves a failure in m.err.
func (m *mapper) walk(pointer any) {
	t := reflect.TypeOf(pointer)
	if m.visits[t] == nil && m.err == nil {
		m.visits[t], m.err = plan(t, t.String(), nil)
	}
	if m.err == nil {
		m.visits[t](m, reflect.ValueOf(pointer), reflect.Value{})
	}
}

// plan returns nil for a type with nothing to replace. It fails on a text that
// has no class, since that would get out as it is. A field's class holds for all
// texts beneath it.
func plan(t reflect.Type, field string, inherited class) (visit, error) {
	if t == reflect.TypeFor[events.Hash]() {
		return func(m *mapper, v, _ reflect.Value) {
			hash := v.Addr().Interface().(*events.Hash)
			*hash = m.hash(*hash)
		}, nil
	}
	switch t.Kind() {
	case reflect.String:
		return planText(t, field, inherited)
	case reflect.Struct:
		return planStruct(t, inherited)
	case reflect.Pointer, reflect.Slice:
		inner, err := plan(t.Elem(), field, inherited)
		if inner == nil {
			return nil, err
		}
		return func(m *mapper, v, holder reflect.Value) {
			switch {
			case v.IsNil():
			case v.Kind() == reflect.Pointer:
				inner(m, v.Elem(), holder)
			default:
				for i := range v.Len() {
					inner(m, v.Index(i), holder)
				}
			}
		}, nil
	case reflect.Bool, reflect.Int32, reflect.Int64, reflect.Uint8, reflect.Uint32, reflect.Uint64, reflect.Float32, reflect.Float64:
		return nil, nil
	}
	return nil, fmt.Errorf("the anonymizer cannot look into the %s of %s", t, field)
}

func planText(t reflect.Type, field string, replace class) (visit, error) {
	if replace == nil {
		replace = classOfType[t]
	}
	if replace == nil {
		return nil, fmt.Errorf("the anonymizer has no class for %s", field)
	}
	return func(m *mapper, v, holder reflect.Value) {
		if v.Len() == 0 {
			return
		}
		if text := replace(m, v.String(), holder); m.sealed {
			v.SetString(text)
		}
	}, nil
}

func planStruct(t reflect.Type, inherited class) (visit, error) {
	var visits []visit
	for i := range t.NumField() {
		f := t.Field(i)
		if !f.IsExported() || f.Tag.Get("ledger") == "derived" {
			continue
		}
		name, own := t.String()+"."+f.Name, inherited
		if own == nil {
			own = classOfField[name]
		}
		inner, err := plan(f.Type, name, own)
		if err != nil {
			return nil, err
		} else if inner != nil {
			visits = append(visits, func(m *mapper, v, _ reflect.Value) { inner(m, v.Field(i), v) })
		}
	}
	before, after := hooks[t].before, hooks[t].after
	return func(m *mapper, v, _ reflect.Value) {
		if before != nil && !m.sealed {
			before(m, v)
		}
		for _, inner := range visits {
			inner(m, v, v)
		}
		if after != nil && m.sealed {
			after(m, v)
		}
	}, nil
}
