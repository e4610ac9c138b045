package projections_test

import (
	"context"
	"fmt"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

// Who was waiting when a log was exported, and why.
func ExampleRead() {
	file, err := os.Open("today.docket")
	if err != nil {
		panic(err)
	}
	defer file.Close()
	state, err := projections.Read(store.ReadFile(file))
	if err != nil {
		panic(err)
	}
	for _, w := range state.Workloads("") {
		if w.Phase == projections.Pending {
			fmt.Printf("%s/%s: %s\n", w.Namespace, w.Name, w.Message)
		}
	}
}

// Each queue's length, whenever the scheduler has run.
func ExampleFollow() {
	ctx := context.Background()
	nc, err := nats.Connect(os.Getenv("NATS_URL"), nats.MaxReconnects(-1))
	if err != nil {
		panic(err)
	}
	defer nc.Close()
	log, err := store.Open(ctx, nc)
	if err != nil {
		panic(err)
	}
	err = projections.Follow(ctx, log, "state", func(state *projections.State) error {
		for _, queue := range state.ClusterQueues() {
			fmt.Println(queue.Name, queue.Pending)
		}
		return nil
	})
	fmt.Println("stopped:", err)
}
