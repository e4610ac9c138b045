package kube

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/docket-queue/docket/internal/observe"
)

type diary []string

func (d *diary) Listed(_ []observe.Seen, version string) { *d = append(*d, "list "+version) }
func (d *diary) Changed(item observe.Seen, _ bool)       { *d = append(*d, string(item.Kind)) }
func (d *diary) Connected(open bool)                     { *d = append(*d, strconv.FormatBool(open)) }

func TestASharedWatchListsForEachNewcomerAndEndsWithTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s shared
		changes, lists, running := make(chan observe.Seen), 0, 0
		follow := func(ctx context.Context, sink Sink) {
			lists++
			running++
			sink.Listed(nil, strconv.Itoa(lists))
			sink.Connected(true)
			for {
				select {
				case item := <-changes:
					sink.Changed(item, false)
				case <-ctx.Done():
					running--
					sink.Connected(false)
					return
				}
			}
		}
		join := func(d *diary) context.CancelFunc {
			ctx, leave := context.WithCancel(t.Context())
			go s.join(ctx, d, follow)
			return leave
		}
		change := func(item observe.Seen) {
			synctest.Wait()
			if running != 1 {
				t.Fatalf("%d watches run", running)
			}
			changes <- item
			synctest.Wait()
		}
		var first, second diary
		firstLeaves := join(&first)
		change(observe.Seen{Kind: "a"})
		secondLeaves := join(&second)
		change(observe.Seen{Kind: "b"})
		firstLeaves()
		change(observe.Seen{Kind: "c"})
		secondLeaves()
		synctest.Wait()
		if want := (diary{"list 1", "true", "a", "false", "list 2", "true", "b", "false"}); !slices.Equal(first, want) {
			t.Errorf("the first saw %q", first)
		}
		if want := (diary{"list 2", "true", "b", "c", "false"}); !slices.Equal(second, want) {
			t.Errorf("the second saw %q", second)
		}
		if running != 0 {
			t.Error("the watch outlives its sinks")
		}
	})
}
