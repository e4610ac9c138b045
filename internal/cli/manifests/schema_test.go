package manifests

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api"
)

// TestEveryKeywordOfTheCRDsIsChecked also compiles every rule.
func TestEveryKeywordOfTheCRDsIsChecked(t *testing.T) {
	known := strings.Fields(`type format properties additionalProperties items required default enum pattern
		minimum maximum minLength maxLength minItems maxItems minProperties maxProperties description anyOf
		x-kubernetes-int-or-string x-kubernetes-list-type x-kubernetes-list-map-keys x-kubernetes-map-type x-kubernetes-validations`)
	var walk func(s *shape, path string)
	walk = func(s *shape, path string) {
		own := *s.openAPI
		own.Properties, own.Items = nil, nil
		var keywords map[string]json.RawMessage
		if err := json.Unmarshal(encode(own), &keywords); err != nil {
			t.Fatal(err)
		}
		for keyword := range keywords {
			if !slices.Contains(known, keyword) || (keyword == "anyOf" && !s.XIntOrString) {
				t.Errorf("%s has %s, which checker ignores", path, keyword)
			}
		}
		for name, field := range s.fields {
			walk(field, path+"."+name)
		}
		if s.element != nil {
			walk(s.element, path+"[]")
		}
	}
	for _, k := range fixedKinds {
		if k.Group == api.Group {
			for version, s := range k.shapes() {
				walk(s, k.Kind+"."+version)
			}
		}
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
			check := &checker{refuse: func(path, _ string, _ ...any) {
				refused = append(refused, "refused "+mapKey.ReplaceAllString(path, ".$1"))
			}}
			check.check(in.documents[0].decode(in.report), k.shapes()[version], "")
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
