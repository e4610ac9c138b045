package manifests

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api"
)

func TestEverySchemaCompiles(t *testing.T) {
	all := slices.Collect(maps.Values(workSchemas))
	for _, k := range fixedKinds {
		if k.schemas != nil {
			all = append(all, k.schemas)
		}
	}
	for _, versions := range all {
		if len(versions()) == 0 {
			t.Error("a kind has no schema")
		}
		for _, schema := range versions() {
			schema().check(object{}) // it panics if it does not compile
		}
	}
}

// The OpenAPI validator alone would take minutes to merge this many errors.
func TestManyWrongValuesInOneObjectAreCounted(t *testing.T) {
	const wrong = 100_000
	_, err := readText(shorthand.Replace("JOB\nmetadata: {name: a, finalizers: [" + strings.Repeat("1,", wrong) + "]}"))
	if err == nil || !strings.HasSuffix(err.Error(), fmt.Sprintf("and %d more", wrong-maxMistakes)) {
		t.Errorf("got %v", err)
	}
}

// TestAgreesWithTheAPIServer reads the transcripts that deploy/crds runs against
// a real one. Each creation must be refused for the same fields, or for none.
func TestAgreesWithTheAPIServer(t *testing.T) {
	mapKey := regexp.MustCompile(`\[(\D.*?)\]`)
	creations := 0
	for _, name := range []string{"checks", "flavors", "queues", "workloads"} {
		datadriven.RunTestFromString(t, load(t, "../../../deploy/crds/testdata/"+name), func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd != "create" {
				return d.Expected
			}
			creations++
			version, named := "v1beta2", d.CmdArgs[0].Key
			d.MaybeScanArgs(t, "version", &version)
			text, err := yaml.YAMLToJSON(fmt.Appendf(nil, "kind: %s\napiVersion: %s/%s\n%s", named, api.Group, version, d.Input))
			if err != nil {
				t.Fatal(err)
			}
			in := &input{report: &report{}}
			in.parse(source{}, text)
			var refused []string
			k := fixedKinds[slices.IndexFunc(fixedKinds, func(k *kind) bool { return k.Kind == named })]
			for _, v := range k.schema(version).check(in.documents[0].decode(in.report)) {
				refused = append(refused, "refused "+mapKey.ReplaceAllString(v.path, ".$1"))
			}
			slices.Sort(refused)
			if len(refused) == 0 && !strings.HasPrefix(d.Expected, "refused") {
				return d.Expected
			}
			return strings.Join(refused, "\n")
		})
	}
	if creations < 10 {
		t.Errorf("found only %d creations", creations)
	}
}
