package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
)

// TestTranscripts runs what needs no cluster. The input is the results to read,
// or the API server's metrics.
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			out, err := transcript(t, d)
			if err != nil {
				return "error: " + err.Error()
			}
			return out
		})
	})
}

func transcript(t *testing.T, d *datadriven.TestData) (string, error) {
	var out strings.Builder
	switch d.Cmd {
	case "flags":
		opts, err := parse(strings.Fields(d.Input), io.Discard)
		return fmt.Sprint(opts.scenarios, ", one-queue bursts ", opts.burstSizes()), err
	case "writes":
		w, err := parseWrites(d.Input)
		return fmt.Sprint(w), err
	}
	file := filepath.Join(t.TempDir(), "results.json")
	if err := os.WriteFile(file, []byte(d.Input), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := loadResults(file)
	if err != nil {
		return "error: " + strings.ReplaceAll(err.Error(), file, "FILE"), nil
	}
	if d.Cmd == "table" {
		err := printTable(&out, r)
		return out.String(), err
	}
	svg, err := plot(r)
	if err == nil {
		err = xml.Unmarshal(svg, new(struct{}))
	}
	return string(svg), err
}

func TestMedianAndPercentile(t *testing.T) {
	var hundred []float64
	for i := range 100 {
		hundred = append(hundred, float64(100-i))
	}
	got := []float64{
		median(nil), median([]float64{7}), median([]float64{9, 1, 2}), median(hundred),
		percentile(nil, 95), percentile([]float64{7}, 95), percentile(hundred, 95), percentile(hundred, 100),
	}
	if want := []float64{0, 7, 2, 50.5, 0, 7, 95, 100}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCurveKeepsItsEnds(t *testing.T) {
	began, times := time.Unix(0, 0), map[string]time.Time{}
	for i := 1; i <= 2001; i++ {
		times[jobName(i)] = began.Add(time.Duration(i) * time.Second)
	}
	c := newCurve(began, times)
	if len(c) > curvePoints+2 || c[0] != (point{1, 1}) || c[len(c)-1] != (point{2001, 2001}) {
		t.Errorf("got %v", c)
	}
}

func TestScaleAndFloodFigures(t *testing.T) {
	small := flooded{jobs: 100, beforeMiB: 100, peakMiB: 110, outcome: outcome{resumed: curve{{2, 100}}}}
	large := flooded{
		jobs: 1000, beforeMiB: 100, peakMiB: 150, outcome: outcome{resumed: curve{{25, 1000}}},
		idle: []float64{10, 20, 90}, delays: []float64{30, 520, 50},
	}
	var s sample
	s.addScale(small, large)
	s.addFlood("burst", large)
	got := []float64{
		value(t, s, "Scale, per Job", "time until resumed, growth"),
		value(t, s, "Scale, per Job", "memory added at the peak, growth"),
		value(t, s, "Flood, a burst of 1000 Jobs", "their delay beyond that, median"),
		value(t, s, "Flood, a burst of 1000 Jobs", "their delay beyond that, worst"),
	}
	if want := []float64{25, -50, 30, 500}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
