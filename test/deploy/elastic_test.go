package deploy

import (
	"strings"
	"testing"
)

func TestRightsToUngatePodsOutlastTheFeatureGates(t *testing.T) {
	t.Parallel()
	for gate, deletes := range map[string]bool{"": true, ", ElasticJobsViaWorkloadSlices: false": false} {
		out, err := render(
			t,
			configuration(t, "integrations: {frameworks: [ray.io/rayjob]}\nfeatureGates: {TopologyAwareScheduling: false"+gate+"}"),
		)
		if err != nil {
			t.Fatal(err)
		}
		for rule, want := range map[string]bool{
			"[pods], verbs: [get, list, watch, patch]": true, "[pods], verbs: [delete]": deletes, `["rayclusters"], verbs: [get, patch]`: true,
		} {
			if strings.Contains(out, rule) != want {
				t.Errorf("%q: want the rule %s to be there: %t", gate, rule, want)
			}
		}
	}
}
