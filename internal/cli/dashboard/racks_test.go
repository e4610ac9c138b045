package dashboard_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
)

var racksPicture = flag.String("racks", "", "save a picture of the racks in this file")

// racks has two racks of three nodes with two GPUs, and a job that only their sum would hold.
func racks(t *testing.T, b browser) {
	log := logtest.New(t)
	facts := append(
		logtest.Opening(log.ID().String(), 100),
		fact(
			events.Object{
				Kind:     events.KindTopology,
				Name:     "dc",
				Topology: &events.Topology{Levels: []string{"rack", events.HostnameLabel}},
			},
		),
		fact(events.Object{Kind: events.KindResourceFlavor, Name: logtest.Flavor, Flavor: &events.Flavor{Topology: "dc"}}),
		fact(
			events.Object{
				Kind: events.KindNodeLoad,
				Name: "n5",
				Load: &events.NodeLoad{Taken: []events.Quantity{{Resource: logtest.GPU, Value: 1}}},
			},
		),
	)
	for i := range 6 {
		name := fmt.Sprint("n", i)
		facts = append(facts, fact(events.Object{
			Kind:   events.KindNode,
			Name:   name,
			Labels: []events.Label{{Key: events.HostnameLabel, Value: name}, {Key: "rack", Value: fmt.Sprint("r", i/3)}},
			Node: &events.Node{
				Ready:       true,
				Allocatable: []events.Quantity{{Resource: logtest.GPU, Value: 2}, {Resource: "pods", Value: 10}},
			},
		}))
	}
	log.Observe(facts...)
	wide := logtest.Job("wide", 1)
	podSet := &wide.Object.Job.Spec.PodSets[0]
	podSet.Count, podSet.Topology = 6, &events.TopologyRequest{Mode: events.Required, Level: "rack"}
	log.Observe(logtest.Job("small", 2), wide)

	b = b.visit(t, serve(t, engine(t, log.Records), false)+"#queue=research&namespace=lab&name=wide")
	b.sees(".racks", "r0 4 of 6 free", "r1 5 of 6 free")
	b.holds(`document.querySelectorAll('.leaf').length === 6`)
	b.sees("#explanation", "Fragmented: 9 pods fit on all nodes together", "the best rack, r0, fits 4", "lab/small")
	if *racksPicture != "" {
		b.screenshot(*racksPicture)
	}
}
