package config_test

import (
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/cockroachdb/datadriven"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api/config"
)

const header = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fullFile() string { return string(must(os.ReadFile("testdata/full.yaml"))) }

// sections returns each top-level field of c as a line.
func sections(c *config.Configuration) []string {
	var lines []string
	for field, value := range reflect.ValueOf(*c).Fields() {
		if field.IsExported() {
			lines = append(lines, fmt.Sprintf("%s: %s", field.Tag.Get("json"), must(json.Marshal(value.Interface()))))
		}
	}
	return lines
}

func TestTranscripts(t *testing.T) {
	defaults := sections(config.Default(""))
	for _, path := range []string{"testdata/accepted", "testdata/refused"} {
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			file := d.Input + "\n" + header
			switch {
			case d.Cmd == "defaults":
				return strings.Join(defaults, "\n")
			case d.Cmd == "full":
				file = fullFile()
			case d.HasArg("v1beta1"):
				file = strings.Replace(file, "v1beta2", "v1beta1", 1)
			}
			c, err := config.Parse([]byte(file), "")
			if err != nil {
				return err.Error()
			}
			changed := slices.DeleteFunc(sections(c), func(line string) bool { return slices.Contains(defaults, line) })
			return strings.Join(append(changed, c.Unhonoured()...), "\n")
		})
	}
}

func TestHeaderAloneGivesTheDefaults(t *testing.T) {
	c := must(config.Parse([]byte(header), "mine"))
	if !slices.Equal(sections(c), sections(config.Default("mine"))) || c.Namespace != "mine" || len(c.Unhonoured()) > 0 {
		t.Errorf("got %q with warnings %q", sections(c), c.Unhonoured())
	}
}

func TestWaysOfSavingAgree(t *testing.T) {
	file := fullFile()
	want := sections(must(config.Parse([]byte(file), "")))
	asJSON := json.RawMessage(must(yaml.YAMLToJSON([]byte(file))))
	wide := utf16.Encode([]rune("\ufeff" + file))
	for name, saved := range map[string]string{
		"BOM and CRLF":  "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
		"separators":    "# first\n---\n" + file + "---\n# last\n",
		"JSON":          string(must(json.MarshalIndent(asJSON, "", "\t"))),
		"JSON with \\/": strings.ReplaceAll(string(asJSON), "/", `\/`),
		"UTF-16 LE":     string(must(binary.Append(nil, binary.LittleEndian, wide))),
		"UTF-16 BE":     string(must(binary.Append(nil, binary.BigEndian, wide))),
	} {
		if c, err := config.Parse([]byte(saved), ""); err != nil || !slices.Equal(sections(c), want) {
			t.Errorf("%s reads differently (error %v)", name, err)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for file, want := range map[string]string{
		"# nothing\n":                    "is empty",
		"- a\n":                          "not a mapping",
		"a\x00p\x00":                     "save it as UTF-8",
		"kind: ConfigMap\n":              "this is a ConfigMap",
		"namespace: a\n":                 `kind: found ""`,
		"kind: Configuration\n":          `apiVersion: found ""`,
		header + "---\n" + header:        "line 4 starts a second document",
		header + "webhook:\n\tport: 1\n": "line 4",
	} {
		if _, err := config.Parse([]byte(file), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want one with %q", file, err, want)
		}
	}
}

func TestQueries(t *testing.T) {
	c := must(config.Parse([]byte(fullFile()), ""))
	for gate, want := range map[string]bool{"ShortWorkloadNames": true, "PartialAdmission": false, "ReclaimablePods": true, "PriorityBoost": false} {
		if c.Gate(gate) != want {
			t.Errorf("gate %s is %t", gate, !want)
		}
	}
	for framework, want := range map[string]bool{"batch/job": true, "pod": true, "statefulset": false} {
		if c.Manages(framework) != want {
			t.Errorf("Manages(%q) is %t", framework, !want)
		}
	}
	want := config.TLSOptions{
		MinVersion:       tls.VersionTLS12,
		CipherSuites:     []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256},
		CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256},
	}
	if got := c.TLSOptions(); !reflect.DeepEqual(got, want) {
		t.Errorf("got TLS options %v, want %v", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fullFile())
	f.Add(strings.Replace(header, "v1beta2", "v1beta1", 1) + "waitForPodsReady: {enable: true}\nfairSharing: {enable: true}\n")
	f.Fuzz(func(t *testing.T, file string) {
		if c, err := config.Parse([]byte(file), ""); err == nil && (c.Namespace == "" || c.ManagedJobsNamespaceSelector == nil) {
			t.Errorf("defaults are missing: %q", sections(c))
		}
	})
}
