package dashboard_test

import (
	"flag"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/docket-queue/docket/internal/cli/dashboard"
	"github.com/docket-queue/docket/store"
)

var screenshot = flag.Bool("screenshot", false, "take docs/images/dashboard.png again")

// incident is the morning of docs/getting-started/incident.md, as the manual's picture shows it.
func incident(t *testing.T, b browser) {
	file, err := os.Open("../../../examples/incident.docket")
	check(t, err)
	defer file.Close()
	var records []store.Record
	for record, err := range store.ReadFile(file) {
		check(t, err)
		records = append(records, record)
	}
	server := httptest.NewServer(dashboard.Handler(engine(t, records), dashboard.Source{Name: "incident.docket"}, token))
	t.Cleanup(server.Close)

	b = b.visit(t, server.URL+"/"+token+"/#queue=vision&namespace=speech&name=release&at=2026-03-01T11:00:00Z")
	b.prefer("light")
	b.resize(1366, 850) // keeps the picture under 200 KB
	b.holds(loaded)
	b.sees("#cards", "32 of 16 16 borrowed")
	b.sees("#explanation", "Place 1 of 1", "vision/sweep-", "reclaimWithinCohort is Never")
	if *screenshot {
		b.holds(`document.getAnimations().length === 0`)
		b.screenshot("../../../docs/images/dashboard.png")
	}
}
