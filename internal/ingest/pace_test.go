package ingest

import (
	"testing"
	"testing/synctest"
	"time"
)

// The clock is a fake one.
func TestOnlyASteadyStreamOfFactsIsBatched(t *testing.T) {
	batchesOf := func(facts int, every time.Duration) (batches int) {
		synctest.Test(t, func(t *testing.T) {
			queue := make(chan []byte, backlog)
			go func() {
				for range facts {
					time.Sleep(every)
					queue <- []byte("fact")
				}
			}()
			for b, left := newBatcher(queue), facts; left > 0; batches++ {
				left -= len(b.after(t.Context(), <-queue))
			}
		})
		return batches
	}
	if got := batchesOf(freeBatches, time.Millisecond); got != freeBatches {
		t.Errorf("a short run of %d facts makes %d batches", freeBatches, got)
	}
	if got := batchesOf(100, 2*batchEvery); got != 100 {
		t.Errorf("100 rare facts make %d batches", got)
	}
	if got := batchesOf(10_000, time.Millisecond); got < 450 || got > 550 {
		t.Errorf("1,000 facts a second make %d batches in 10 seconds", got)
	}
}
