package manifests_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/query/whatif"
)

const someDevices = `
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: n1}
spec: {driver: example.com, nodeName: n1, pool: {name: n1, resourceSliceCount: 1}, devices: [{name: a}, {name: b}, {name: c}]}
`

func TestTheGuideToDevicesCanBeSimulated(t *testing.T) {
	page, err := os.ReadFile("../../../docs/guides/devices.md")
	if err != nil {
		t.Fatal(err)
	}
	var guide string
	for _, block := range regexp.MustCompile("(?s)```yaml\n(apiVersion.*?)```").FindAllStringSubmatch(string(page), -1) {
		guide += block[1] + "---\n"
	}
	selecting := strings.Replace(guide, "count: 2}", `count: 2, selectors: [{cel: {expression: "true"}}]}`, 1)
	for files, want := range map[string]string{
		guide:                   "example.com/gpu=6",
		guide + someDevices:     "example.com/gpu=6",
		selecting + someDevices: "can serve at most 1 of its claims",
	} {
		set, err := manifests.Read([]string{"-"}, strings.NewReader(files), "")
		if err != nil || len(set.Notes) > 0 {
			t.Fatalf("got the error %v, or notes in %+v", err, set)
		}
		sim, err := whatif.Simulate(t.Context(), set.ConfigOrDefault(), set.Objects, 1000, func(int, int) {})
		if err != nil {
			t.Fatal(err)
		}
		got := sim.Jobs[0].Message
		for _, a := range sim.Jobs[0].Quota {
			got = a.Resource + "=" + a.Quantity.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
