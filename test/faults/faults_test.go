//go:build unix

// Package faults breaks a replicated Docket in one way after another, under a
// stream of Jobs.
package faults

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestMain(m *testing.M) { os.Exit(story.Main(m)) }

// steady is a Job that runs through all the faults.
const steady = "steady"

type scene struct {
	*story.Story
	docket    *story.Replicated
	traffic   *traffic
	steadyPod types.UID
}

// The faults are split between two installations, since each fault is mostly
// a wait for a lease or an election.
func TestFaultsOfServices(t *testing.T) {
	causeFaults(t, func(fault faultFunc) {
		for _, service := range story.Services {
			fault("kill "+service, func(s scene) {
				s.leader(service).Kill()
				s.flows()
			})
			fault("pause "+service, func(s scene) { s.pauseLeader(service) })
		}
		fault("Pebble is deleted and corrupt", scene.losePebble)
	})
}

func TestFaultsOfNATSAndAPIServer(t *testing.T) {
	causeFaults(t, func(fault faultFunc) {
		fault("kill the NATS leader", func(s scene) {
			s.natsLeader().Kill()
			s.flows()
		})
		fault("a NATS server loses its disk", scene.loseDisk)
		fault("NATS loses its quorum", scene.loseQuorum)
		fault("restart the API server", scene.restartAPIServer)
		fault("leaders lose the API server", scene.cutLeadersOff)
		fault("compacted watch", scene.compactWatch)
		fault("wiped stream", scene.wipeStream)
	})
}

// A faultFunc causes one fault in a subtest, and checks the recovery.
type faultFunc func(name string, cause func(scene))

// causeFaults runs the faults one after another on a new installation, under traffic.
func causeFaults(t *testing.T, faults func(faultFunc)) {
	whole, docket := story.Replicate(t)
	whole.Queue(queue, quota)
	whole.Submit(steady, queue, 1)
	whole.Runs(steady)
	traffic, stop := startTraffic(whole)
	defer stop()
	traffic.flows(whole)
	pod := whole.Pods(steady)[0].UID

	fault := func(name string, cause func(scene)) {
		if !t.Run(name, func(t *testing.T) {
			part := *whole
			part.T = t
			s := scene{&part, docket, traffic, pod}
			cause(s)
			s.recovers()
		}) {
			t.FailNow() // the next would begin from a broken system
		}
	}
	fault("full log", scene.fillLog) // first, so that the others meet a trimmed log
	faults(fault)
}

// recovers brings back what is down, and checks all that must hold after a fault.
func (s scene) recovers() {
	s.Must(s.docket.Heal())
	s.flows()
	s.traffic.quietly(func() {
		s.CheckInvariants()
		s.Must(s.traffic.harmless())
		pods := s.Pods(steady)
		s.Must(story.Want(len(pods) == 1 && pods[0].UID == s.steadyPod, "the steady Job has lost its pod"))
		s.Must(story.Contains(s.ReadLog("verify"), "Verified", "Skipped none"))
	})
}

func (s scene) flows() {
	s.Helper()
	s.traffic.flows(s.Story)
}

func (s scene) leader(service string) *story.Process {
	s.Helper()
	p, err := s.docket.Leader(service)
	s.Must(err)
	return p
}

func (s scene) natsLeader() *story.Process {
	s.Helper()
	p, err := s.docket.NATSLeader()
	s.Must(err)
	return p
}

func (s scene) log() *store.Log {
	s.Helper()
	log, err := store.Open(s.Context(), s.docket.JetStream.Conn())
	s.Must(err)
	return log
}

func (s scene) usage() store.Usage {
	s.Helper()
	u, err := s.log().Usage(s.Context())
	s.Must(err)
	return u
}

func (s scene) pauseLeader(service string) {
	// Of both, and counted first: on a starved machine the lead also moves by itself.
	standings := func() (n int) {
		for _, p := range s.docket.Replicas[service] {
			n += len(p.Logged("standing by"))
		}
		return n
	}
	before := standings()
	s.Must(s.docket.Pause(s.leader(service)))
	s.flows()
	s.Must(s.docket.Heal())
	s.Eventually("a deposed leader stands by", func() error { return story.Want(standings() > before, "none has said so") })
}

// fillLog lets the log fill up while no scheduler runs.
func (s scene) fillLog() {
	setLimit := func(bytes int64) {
		s.Eventually("the stream's limit is set", func() error {
			stream, err := s.docket.JetStream.Stream(s.Context(), "DOCKET")
			if err == nil {
				config := stream.CachedInfo().Config
				config.MaxBytes = bytes
				_, err = s.docket.JetStream.UpdateStream(s.Context(), config)
			}
			return err
		})
	}
	for _, p := range s.docket.Replicas["scheduler"] {
		p.Kill()
	}
	before := s.usage()
	setLimit(before.Bytes + 64<<10)
	s.Eventually("ingest finds the log full", func() error {
		for range 20 { // a namespace's labels are in its fact
			s.relabel()
		}
		return story.Want(len(s.leader("ingest").Logged("the log is full")) > 0, "it has not said so")
	})
	s.Eventually("the metrics show the outage", s.alarming)
	s.Must(s.docket.Heal())
	s.flows()
	s.Eventually("the gauges show a trimmed log", func() error {
		scheduler := s.leader("scheduler")
		bytes, err1 := scheduler.Metric("docket_log_bytes")
		limit, err2 := scheduler.Metric("docket_log_max_bytes")
		taken, err3 := scheduler.Metric("docket_snapshot_timestamp_seconds")
		return cmp.Or(err1, err2, err3, story.Equal("the limit", int64(limit), before.Bytes+64<<10),
			story.Want(bytes > 0 && bytes < limit*0.75, "it has %v of %v bytes", bytes, limit),
			story.Want(int64(taken) >= before.SnapshotTime.Unix(), "the snapshot is older than the log"))
	})
	setLimit(before.MaxBytes)
	u := s.usage()
	s.Must(story.Want(u.Snapshot > 0 && u.Records < u.Head, "the log was not trimmed: %+v", u))
	s.Eventually("the snapshots are replicated", func() error { return s.docket.Copies("OBJ_DOCKET_SNAPSHOTS") })
}

func (s scene) losePebble() {
	deleted, corrupt := s.docket.Replicas["scheduler"][0], s.docket.Replicas["scheduler"][1]
	deleted.Kill()
	corrupt.Kill()
	s.Must(os.RemoveAll(deleted.Flag("--data-dir")))
	files, err := filepath.Glob(filepath.Join(corrupt.Flag("--data-dir"), "projection", "*"))
	s.Must(cmp.Or(err, story.Want(len(files) > 0, "the scheduler has no projection")))
	for _, path := range files {
		data, err := os.ReadFile(path)
		s.Must(err)
		for i := len(data) / 2; i < len(data); i += 7 {
			data[i] ^= 0xff
		}
		s.Must(os.WriteFile(path, data, 0o600))
	}
	// Each has to lead in turn.
	s.Must(corrupt.Start())
	s.flows()
	s.Must(deleted.Start())
	corrupt.Kill()
	s.flows()
}

func (s scene) loseDisk() {
	lost := s.docket.NATS[(slices.Index(s.docket.NATS, s.natsLeader())+1)%len(s.docket.NATS)]
	lost.Kill()
	s.Must(os.RemoveAll(strings.TrimSuffix(lost.Flag("--config"), ".conf")))
}

func (s scene) loseQuorum() {
	leader := s.natsLeader()
	other := s.docket.NATS[(slices.Index(s.docket.NATS, leader)+1)%len(s.docket.NATS)]
	leader.Kill()
	other.Kill()
	s.Insist(s.NewJob(prefix+"without-quorum", queue, 1))
	s.Stays("nothing starts without a quorum", func() error {
		return story.Want(story.Suspended(s.Job(prefix+"without-quorum")), "the Job has started")
	})
	s.Eventually("the metrics show the outage", s.alarming)
	s.Must(other.Start())
	s.flows() // on two of the three
}

// alarming returns nil if DocketLogUnavailable or DocketNoLeader would fire in time.
func (s scene) alarming() error {
	var blocked, leaders float64
	for _, p := range s.docket.Replicas["ingest"] {
		seconds, err1 := p.Metric("docket_ingest_blocked_seconds")
		leads, err2 := p.Metric("docket_leader")
		s.Must(errors.Join(err1, err2))
		blocked, leaders = max(blocked, seconds), leaders+leads
	}
	return story.Want(blocked > 1 || leaders == 0, "ingest leads, and has waited for %v s", blocked)
}

func (s scene) restartAPIServer() {
	s.Must(s.docket.RestartAPIServer())
	s.Eventually("the API server serves Workloads", func() error { return s.Client.List(s.Context(), &v1beta2.WorkloadList{}) })
}

// compactWatch deletes a running Job in a stretch of history that the API server
// has forgotten when Docket's watches come back.
func (s scene) compactWatch() {
	const missed = "missed"
	s.Insist(s.NewJob(missed, queue, 1))
	s.Runs(missed)
	head := s.usage().Head
	s.traffic.quietly(func() {
		for _, p := range slices.Concat(s.docket.Replicas["ingest"], s.docket.Replicas["actuator"]) {
			s.Must(s.docket.Pause(p))
		}
		// A restart comes first too, or the deletion would wait in the sockets.
		s.restartAPIServer()
		s.Delete(s.Job(missed))
		s.restartAPIServer()
		s.Must(s.docket.Heal())
	})
	s.Eventually("the Jobs are listed again", func() error { return story.Want(s.listsJobsAfter(head), "the log has no list") })
}

func (s scene) listsJobsAfter(seq uint64) bool {
	for record, err := range s.log().Read(s.Context()) {
		s.Must(err)
		if record.Seq <= seq || record.Subject != store.Facts {
			continue
		}
		facts, err := events.DecodeFacts(record.Data)
		s.Must(err)
		if slices.ContainsFunc(facts, func(f events.Fact) bool { return f.List != nil && f.List.End && f.List.Kind == jobs.BatchJob }) {
			return true
		}
	}
	return false
}

func (s scene) wipeStream() {
	old := s.log().ID()
	// A new log stops a Job whose Workload does not show its admission yet.
	s.traffic.quietly(func() {
		s.Eventually("no Job is about to start", s.traffic.settled)
		s.CheckInvariants()
		s.Eventually("the stream is deleted", func() error {
			err := s.docket.JetStream.DeleteStream(s.Context(), "DOCKET")
			if errors.Is(err, jetstream.ErrStreamNotFound) { // the answer to an earlier try was lost
				return nil
			}
			return err
		})
	})
	s.flows()
	s.Must(story.Want(s.log().ID() != old, "the log is the same"))
	s.Must(story.Contains(s.ReadLog("replay"), "adopt"))
}

// relabel changes the story's namespace by some kilobytes of facts.
func (s scene) relabel() {
	labels := map[string]string{}
	for i := range 20 {
		labels[fmt.Sprint("filler-", i)] = rand.Text() + rand.Text()
	}
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {Labels: labels}})
	s.Must(err)
	s.Patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}, string(patch))
}
