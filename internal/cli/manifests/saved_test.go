package manifests

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"unicode"

	"github.com/docket-queue/docket/internal/api/yamlnode"
	"github.com/google/go-cmp/cmp"
	yamlv3 "go.yaml.in/yaml/v3"
	utf "golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func zipped(text string) string {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

// A real cluster's dump is tested in test/e2e.
func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := load(t, "testdata/clean.yaml")
	documents := strings.Split(clean, "---\n")
	var values, typed []string
	for _, doc := range documents {
		value := string(must(yaml.YAMLToJSON([]byte(doc))))
		values = append(values, strings.ReplaceAll(value, "/", `\/`))
		header := regexp.MustCompile(`"apiVersion":"(.*?)","kind":"(.*?)",`).FindStringSubmatch(value)
		typed = append(
			typed,
			fmt.Sprintf(`{"apiVersion":%q,"kind":"%sList","items":[%s]}`, header[1], header[2], strings.Replace(value, header[0], "", 1)),
		)
	}
	list := `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(values, ",\n\t") + "]}"
	want := mustRead(t, clean).Objects
	if len(want) != len(documents) {
		t.Fatalf("got %d facts of %d documents", len(want), len(documents))
	}
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\ufeff" + clean,
		"joined BOMs":     "\ufeff" + strings.Join(documents, "---\n\ufeff"),
		"UTF-16LE":        must(utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().String(clean)),
		"UTF-16BE JSON":   must(utf.UTF16(utf.BigEndian, utf.UseBOM).NewEncoder().String(list)),
		"Latin-1 comment": "# caf\xe9\n" + clean,
		"gzip":            zipped(clean),
		"empty documents": "---\n# nothing\n---\n" + strings.Join(documents, "...\n---\n{}\n--- # next\n") + "---\n",
		"JSON values":     "\ufeff" + strings.Join(values, ""),
		"JSON array":      "[" + strings.Join(values, ",") + "]",
		"JSON documents":  strings.ReplaceAll(strings.Join(values, "\n---\n"), `\/`, "/"),
		"JSON List":       list,
		"YAML List":       string(must(yaml.JSONToYAML([]byte(strings.ReplaceAll(list, `\/`, "/"))))),
		"typed lists":     strings.Join(typed, "\n"),
		"an empty List":   "{apiVersion: v1, kind: List, items: null}\n---\n" + clean,
		"v1beta1":         strings.NewReplacer("v1beta2", "v1beta1", "cohortName", "cohort").Replace(clean),
		"unrelated kinds": strings.Join(documents, "---\n{apiVersion: v1, kind: Secret, data: {a: 1, a: 2}}\n---\n{apiVersion: apps/v1, kind: Deployment}\n---\n"),
		"started":         strings.Replace(clean, "  parallelism: 2\n", "  parallelism: 2\n  suspend: false\n", 1),
		"written twice":   clean + "---\n" + clean,
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, mustRead(t, text).Objects); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// endless is an input that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestLimits(t *testing.T) {
	bomb := func(first, step string) string {
		text := "a0: &a0 " + first + "\n"
		for i := range 30 {
			text += fmt.Sprintf("a%d: &a%[1]d "+step+"\n", i+1, fmt.Sprint("*a", i))
		}
		return text
	}
	for name, c := range map[string]struct {
		input io.Reader
		want  error
	}{
		"endless":      {endless{}, errTooLarge},
		"gzip":         {strings.NewReader(strings.Repeat(zipped(strings.Repeat("#", 1<<20)), 5000)), errTooLarge},
		"tiny values":  {strings.NewReader("[" + strings.Repeat("1,", maxValues) + "]"), errTooLarge},
		"aliases":      {strings.NewReader(bomb("x", "[%[2]s, %[2]s, %[2]s]")), errTooLarge},
		"merges":       {strings.NewReader(bomb("{}", "{<<: [%[2]s, %[2]s, %[2]s]}")), errTooLarge},
		"long aliases": {strings.NewReader("- &a " + strings.Repeat("x", 1<<20) + strings.Repeat("\n- *a", 70)), errTooLarge},
		"deep JSON":    {strings.NewReader(strings.Repeat("[", 1<<20)), yamlnode.ErrTooDeep},
		"deep YAML":    {strings.NewReader(strings.Repeat("- ", 5000) + "x"), yamlnode.ErrTooDeep},
		"deep aliases": {strings.NewReader(bomb("x", "[[[[%[2]s]]]]")), yamlnode.ErrTooDeep},
		"a cycle":      {strings.NewReader("&a {<<: *a}"), yamlnode.ErrTooDeep},
	} {
		if _, err := Read([]string{"-"}, c.input, ""); err == nil || !strings.Contains(err.Error(), c.want.Error()) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestManyMistakesAreCounted(t *testing.T) {
	_, err := readText(strings.Repeat("- text\n", maxMistakes+5))
	if err == nil || !strings.HasSuffix(err.Error(), "\nand 5 more") {
		t.Errorf("got %v", err)
	}
}

func samples(t testing.TB) (texts []string) {
	const queue = "{KUEUE, kind: LocalQueue, metadata: {name: default}}\n---\n"
	for _, path := range []string{"testdata/clean.yaml", "../../../test/e2e/testdata/frameworks.yaml"} {
		for doc := range strings.SplitSeq(load(t, path), "---\n") {
			texts = append(texts, shorthand.Replace(queue+doc))
		}
	}
	input := regexp.MustCompile(`(?ms)^read[^\n]*\n(.*?)\n----$`)
	for _, path := range must(filepath.Glob("testdata/transcripts/*")) {
		for _, match := range input.FindAllStringSubmatch(load(t, path), -1) {
			texts = append(texts, shorthand.Replace(match[1]))
		}
	}
	return texts
}

// survives fails on a panic, or on words that could disturb a terminal.
func survives(t *testing.T, text string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%v\n%s\nfrom:\n%s", cause, debug.Stack(), text)
		}
	}()
	set, err := readText(text)
	if err == nil {
		err = errors.New(strings.Join(set.Notes, "\n"))
	}
	if strings.ContainsFunc(err.Error(), func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("%q is not printable", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(survives)
}

var thorough = flag.Bool("thorough", false, "try each wrong value in each place, not just one")

// Most of the fuzzer's inputs are not YAML. These all get past the parser.
func TestAWrongValueInAnyPlace(t *testing.T) {
	wrong, _, _ := yamlnode.Parse([]byte(`[null, [], {}, [null], "\e", -1, 1e99, true]`))
	values, turn := wrong[0].Content, 0
	for _, text := range samples(t) {
		roots, _, _ := yamlnode.Parse([]byte(text))
		all := &yamlv3.Node{Kind: yamlv3.SequenceNode, Content: roots}
		var vary func(*yamlv3.Node)
		vary = func(n *yamlv3.Node) {
			for i, right := range n.Content {
				if n.Kind == yamlv3.MappingNode && i%2 == 0 {
					continue
				}
				turn++
				for j, value := range values {
					n.Content[i] = value
					if *thorough || j == turn%len(values) {
						survives(t, string(must(yamlv3.Marshal(all))))
					}
				}
				n.Content[i] = right
				vary(right)
			}
		}
		vary(all)
	}
}
