package main

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// writes counts requests, refused ones too, by names such as "APPLY workloads/status".
type writes map[string]float64

// The API server sorts the labels.
var writeMetric = regexp.MustCompile(
	`^apiserver_request_total\{.*\bresource="([^"]*)".*\bsubresource="([^"]*)".*\bverb="(POST|PUT|PATCH|APPLY|DELETE\w*)".*\} (\S+)`,
)

// writes costs the API server some CPU, so it is never called while Jobs are timed.
func (c *cluster) writes(ctx context.Context) (writes, error) {
	text, err := c.batch.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read the API server's metrics: %w", err)
	}
	return parseWrites(string(text))
}

// parseWrites leaves out Leases. The API server renews its own, and neither
// manager holds one as it is run here.
func parseWrites(metrics string) (writes, error) {
	w := writes{}
	for line := range strings.Lines(metrics) {
		m := writeMetric.FindStringSubmatch(line)
		if m == nil || m[1] == "leases" {
			continue
		}
		count, err := strconv.ParseFloat(m[4], 64)
		if err != nil {
			return nil, fmt.Errorf("cannot read the metric %q: %w", line, err)
		}
		w[strings.TrimSuffix(m[3]+" "+m[1]+"/"+m[2], "/")] += count
	}
	return w, nil
}

func (w writes) total() (sum float64) {
	for _, count := range w {
		sum += count
	}
	return sum
}

func (w writes) since(before writes) writes {
	added := writes{}
	for name, count := range w {
		if count > before[name] {
			added[name] = count - before[name]
		}
	}
	return added
}

func (s *sample) addWrites(section, name string, w writes, per float64) {
	s.add(section, name, "", w.total()/per)
	for _, kind := range slices.Sorted(maps.Keys(w)) {
		s.add(section+": "+name, kind, "", w[kind]/per)
	}
}
