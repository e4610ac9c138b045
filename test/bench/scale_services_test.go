//go:build linux

package bench

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/metrics"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

// roleVariable makes the test binary play a service, so that each has a process to measure.
const roleVariable = "DOCKET_BENCH_ROLE"

type role struct {
	Site site
	// Facts is the file that ingest writes. The actuator has NATS instead.
	Facts, NATS string
	Profile     string
}

func init() {
	text := os.Getenv(roleVariable)
	if text == "" {
		return
	}
	var r role
	check(json.Unmarshal([]byte(text), &r))
	service.TaperGarbage()
	if r.Facts != "" {
		r.ingest()
	} else {
		r.profile()
		go r.actuate()
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // it lives until the benchmark ends, however that does
	pprof.StopCPUProfile()
	if r.Profile != "" {
		check(pprof.WriteHeapProfile(must(os.Create(r.Profile + ".heap"))))
	}
	os.Exit(0)
}

func (r *role) profile() {
	if r.Profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(r.Profile + ".cpu"))))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// ingest observes all the work, and writes each record after its length.
func (r *role) ingest() {
	out := bufio.NewWriter(must(os.Create(r.Facts)))
	var feeds []*observe.Feed
	observeAll := func(item func(int) observe.Seen) {
		feed := observe.NewFeed(item(0).Kind, siteConfig, events.NewestFormat)
		feeds = append(feeds, feed)
		for from := 0; from < r.Site.Size; from += scaleBatch {
			var facts [][]byte
			for i := from; i < min(from+scaleBatch, r.Site.Size); i++ {
				facts = append(facts, feed.Changed(item(i), false))
			}
			record := events.JoinFacts(facts)
			must(out.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(record))), record...)))
		}
	}
	observeAll(r.Site.work)
	if r.Site.Jobs {
		observeAll(r.Site.workloadOf)
	}
	check(out.Flush())
	fmt.Println(r.Site.Size, 0)
	_, _ = io.Copy(io.Discard, os.Stdin)
	fmt.Println(len(feeds), 0) // so that they have stayed in memory
}

// standIn is the actuator's loop, with an API server that accepts every write at once.
type standIn struct {
	site    *site
	cache   *cache.Cache
	queue   *writequeue.Queue
	version uint64
	// facts counts those of work. planned counts the Workloads whose status was first written.
	facts, planned int
}

// actuate prints how many Workloads it has planned for and how many writes wait, whenever it has looked.
func (r *role) actuate() {
	ctx := context.Background()
	f := fold.New()
	follower, err := f.Resume(ctx, must(store.Open(ctx, must(nats.Connect(r.NATS)))))
	check(err)
	a := &standIn{site: &r.Site, cache: cache.New()}
	a.queue = writequeue.New(f.State, a.cache)
	recorder := metrics.NewRecorder(f.State, a.cache)
	f.Hooks = fold.Hooks{BeforeCycle: recorder.Cycle, BeforeDecision: recorder.Decision}
	for _, item := range r.Site.setting() {
		if item.Kind != events.KindNamespace {
			a.queue.Watched(a.stored(item), false)
		}
	}
	take := func(record store.Record, open bool) {
		if !open {
			panic(follower.Err())
		}
		if record.Subject == store.Facts {
			a.watch(int(binary.BigEndian.Uint32(record.Data[2:]))) // their number
		}
		check(f.Take(record))
	}
	for wake := time.NewTimer(0); ; {
		select {
		case record, open := <-follower.Records():
			take(record, open)
		case <-wake.C:
		}
		for range len(follower.Records()) {
			take(<-follower.Records(), true)
		}
		now := service.Now()
		a.queue.Changed(now)
		var sent []*writequeue.Request
		for r := a.queue.Next(now); r != nil; r = a.queue.Next(now) {
			sent = append(sent, r)
		}
		before := a.planned
		for _, r := range sent {
			if result := a.queue.Done(r, writequeue.Outcome{Object: a.answer(r.Write)}, now); result != writequeue.Took {
				panic(fmt.Sprintf("tried to %s: %s", r.Doing, result))
			}
			recorder.Wrote(r, now)
		}
		service.Alarm(wake, a.queue.Wake())
		if sent != nil {
			wake.Reset(0)
		}
		if sent == nil || a.planned/scaleBatch != before/scaleBatch {
			fmt.Println(a.planned, a.queue.Waiting()+len(sent))
		}
	}
}

// watch delivers the objects of the next n facts, but for those that the actuator has created itself.
func (a *standIn) watch(n int) {
	for range n {
		if i := a.facts; !a.site.Jobs || i < a.site.Size || i >= 2*a.site.Size {
			a.queue.Watched(a.stored(a.site.work(i)), false)
		}
		a.facts++
	}
}

func (a *standIn) stored(item observe.Seen) *cache.Object {
	a.version++
	item.Object.SetResourceVersion(strconv.FormatUint(a.version, 10))
	return cache.NewObject(item)
}

// answer returns the object as a write leaves it.
func (a *standIn) answer(w *apiwrite.Write) *cache.Object {
	reply := observe.Seen{Kind: w.Target.Kind}
	if w.Verb == apiwrite.Create {
		reply.Object = w.Body.(metav1.Object)
		reply.Object.SetUID(uidOf(w.Target.Kind, w.Target.Name))
		reply.Object.SetCreationTimestamp(metav1.NewTime(a.site.Created))
		return a.stored(reply)
	}
	old := a.cache.Get(w.Target).Object
	if w.Verb == apiwrite.Apply { // the common case does without JSON, which would cost more than the actuator
		workload := *old.(*v1beta2.Workload)
		if len(workload.Status.Conditions) == 0 {
			a.planned++
		}
		workload.Status = reflect.ValueOf(w.Body).FieldByName("Status").Elem().FieldByName("WorkloadStatus").Interface().(v1beta2.WorkloadStatus)
		reply.Object = &workload
		return a.stored(reply)
	}
	reply.Object = reflect.New(reflect.TypeOf(old).Elem()).Interface().(metav1.Object)
	data := must(json.Marshal(w.Body))
	switch {
	case w.Verb == apiwrite.JSONPatch:
		data = must(must(jsonpatch.DecodePatch(data)).Apply(must(json.Marshal(old))))
	case w.Status: // a queue's, which is written whole
		object := reflect.ValueOf(reply.Object).Elem()
		object.Set(reflect.ValueOf(old).Elem())
		object.FieldByName("Status").SetZero()
	default:
		data = must(jsonpatch.MergePatch(must(json.Marshal(old)), data))
	}
	check(json.Unmarshal(data, reply.Object))
	return a.stored(reply)
}
