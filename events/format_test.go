package events

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// pinned returns the sorted lines of a file.
func pinned(name string) []string {
	return slices.Sorted(strings.Lines(string(must(os.ReadFile(filepath.Join("testdata", name))))))
}

// schema returns the type, key, JSON name and Go type of each field that a format has.
func schema(t *testing.T, format Format) (lines []string) {
	todo, seen := []reflect.Type{reflect.TypeFor[Fact](), reflect.TypeFor[Cycle]()}, map[reflect.Type]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		typ := todo[0]
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct || seen[typ] {
			continue
		}
		seen[typ] = true
		keys := map[string]bool{}
		for field := range typ.Fields() {
			key, options, _ := strings.Cut(field.Tag.Get("cbor"), ",")
			if field.Type == reflect.TypeFor[Format]() && key == "-" {
				continue
			}
			if keys[key] || options != "keyasint,omitzero" {
				t.Errorf("%s.%s needs a number of its own", typ.Name(), field.Name)
			}
			keys[key] = true
			since := field.Tag.Get("since")
			if since > fmt.Sprint(NewestFormat) {
				t.Errorf("%s.%s is of format %s, and the newest is %d", typ.Name(), field.Name, since, NewestFormat)
			}
			if since > fmt.Sprint(format) {
				continue
			}
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			lines = append(
				lines,
				fmt.Sprintf("%s %s %s %s\n", typ.Name(), key, name, strings.ReplaceAll(field.Type.String(), "events.", "")),
			)
			todo = append(todo, field.Type)
		}
	}
	slices.Sort(lines)
	return lines
}

// Stored logs depend on a field's number, and scripts on its JSON name.
func TestFormat1HasTheReleasedFields(t *testing.T) {
	if diff := cmp.Diff(pinned("format1-fields"), schema(t, Format1)); diff != "" {
		t.Errorf(
			"format 1 is released, so leave its fields and testdata as they are, and tag a new field since:\"%d\":\n%s",
			NewestFormat,
			diff,
		)
	}
	schema(t, NewestFormat)
}

// constants returns the type and value of each typed string constant.
func constants() (lines []string) {
	for _, path := range must(filepath.Glob("*.go")) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		ast.Inspect(must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)), func(node ast.Node) bool {
			if spec, ok := node.(*ast.ValueSpec); ok && spec.Type != nil && len(spec.Values) == 1 {
				if text, ok := spec.Values[0].(*ast.BasicLit); ok && text.Kind == token.STRING {
					lines = append(lines, fmt.Sprintln(spec.Type, text.Value))
				}
			}
			return true
		})
	}
	slices.Sort(lines)
	return lines
}

func TestFormat1HasTheReleasedValues(t *testing.T) {
	released := pinned("format1-values")
	got := slices.DeleteFunc(constants(), func(line string) bool {
		for value := range laterValues {
			if line == fmt.Sprintf("%s %q\n", reflect.TypeOf(value).Name(), value) {
				return true
			}
		}
		// All of a later type lies behind a later field.
		typ, _, _ := strings.Cut(line, " ")
		return !slices.ContainsFunc(released, func(old string) bool { return strings.HasPrefix(old, typ+" ") })
	})
	if diff := cmp.Diff(released, got); diff != "" {
		t.Errorf("format 1 is released, so list a new constant in laterValues. A record that has it raises the log's level, "+
			"so at level 1 write it only where nothing else will do:\n%s", diff)
	}
}

func TestALaterFieldOrValueNeedsItsFormat(t *testing.T) {
	type inner struct {
		Cause Cause
		Later *Step `since:"2"`
	}
	type outer struct {
		Name  string
		Many  []inner
		One   *inner
		Later bool `since:"2"`
	}
	gauge := gaugeOf(reflect.TypeFor[outer](), map[any]Format{Cause("New"): Format2})
	for want, values := range map[Format][]outer{
		Format1: {{}, {Name: "New", Many: []inner{{Cause: WaitNoFit}}, One: &inner{}}},
		Format2: {{Later: true}, {One: &inner{Later: &Step{}}}, {Many: []inner{{}, {Cause: "New"}, {}}}},
	} {
		for _, v := range values {
			if got := gauge.of(reflect.ValueOf(v)); got != want {
				t.Errorf("%+v needs format %d, want %d", v, got, want)
			}
		}
	}
}

func TestARecordHasTheLevelOrWhatItsFactsNeed(t *testing.T) {
	watermark := Fact{Watermark: &Watermark{Time: 1}}
	plain := EncodeFact(&watermark)
	later := append([]byte{byte(Format2)}, plain...)
	for _, c := range []struct {
		level, want Format
		second      []byte
	}{{Format1, Format1, plain}, {Format2, Format2, plain}, {Format1, Format2, later}} {
		record := JoinFactsAt(c.level, [][]byte{plain, c.second, plain})
		facts, err := DecodeFacts(record)
		if FormatOf(record) != c.want || err != nil || !reflect.DeepEqual(facts, []Fact{watermark, watermark, watermark}) {
			t.Errorf("at level %d got %x, want format %d: %v", c.level, record, c.want, err)
		}
	}
}
