package yamlnode

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func mustParse(t *testing.T, text string) *yaml.Node {
	t.Helper()
	roots, _, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return roots[0]
}

func TestOwnKeysComeBeforeMergedOnes(t *testing.T) {
	root := mustParse(t, `
base: &base {a: base, b: base}
first: &first {<<: *base, c: first}
all: {<<: [*first, {b: second, c: second, d: second}], a: own}`)
	var got []string
	for key, value := range Entries(Find(root, "all")) {
		got = append(got, key.Value+"="+value.Value)
	}
	if want := "a=own c=first b=base d=second"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestDuplicatesAreFoundInMergedMappings(t *testing.T) {
	var got []string
	for key, line := range Duplicates(mustParse(t, "a: 1\n<<: {a: 2, b: 1,\n  b: 2}\na: 3")) {
		got = append(got, fmt.Sprintf("%s:%d,%d", key.Value, line, key.Line))
	}
	if want := "a:1,4 b:2,3"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestYAMLAndJSONHaveTheSameLines(t *testing.T) {
	for _, text := range []string{
		"spec:\n  list:\n  - x\n  - labels:\n      a.b/c: x",
		"{\"spec\": {\n\"list\": [\n\"x\",\n{\"labels\": {\n\"a.b\\/c\": \"x\"}}]}}",
	} {
		root := mustParse(t, text)
		for path, want := range map[string]int{"spec": 1, "spec.list[0]": 3, "spec.list[1].labels[a.b/c]": 5, "spec.list[7].absent": 2} {
			if got := Line(root, path); got != want {
				t.Errorf("%s in %q: got line %d, want %d", path, text, got, want)
			}
		}
	}
}

func TestAnchorsOutsideTheRootAreMeasured(t *testing.T) {
	root := mustParse(t, "a: &a [x, x, x]\nb: [*a, *a]\nc: &c [*c]\nd: [*c]")
	if got, err := NewMeter(Size{100, 9}).Measure(Find(root, "b")); err != nil || got.Values != 9 {
		t.Errorf("got %d values and %v, want 9", got.Values, err)
	}
	for key, want := range map[string]error{"b": ErrTooLarge, "c": ErrTooDeep, "d": ErrTooDeep} {
		if _, err := NewMeter(Size{100, 8}).Measure(Find(root, key)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", key, err, want)
		}
	}
}
