package store_test

import (
	"bytes"
	"crypto/rand"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
)

func TestAttachments(t *testing.T) {
	ctx, s := begin(t), startServer(t)
	log := s.create(ctx)
	want := func(name string, data []byte) {
		t.Helper()
		if got := must(log.Attachment(ctx, name)); !bytes.Equal(got, data) {
			t.Errorf("%s has %d bytes, want %d", name, len(got), len(data))
		}
	}
	want("large", nil)
	large := make([]byte, 3<<20)
	must(rand.Read(large))
	for _, name := range []string{"large", "small"} {
		check(log.PutAttachment(ctx, name, large))
	}
	check(log.PutAttachment(ctx, "small", []byte("new")))

	records := fill(ctx, log, 3, "a")
	check(log.PutSnapshot(ctx, records[2].Position, []byte("state")))
	check(log.Trim(ctx, 0, 0))
	// A put that was cut off after its first part of two.
	const subjects = "$O." + bucket + ".C.attached."
	must(s.admin().Publish(ctx, subjects+"small", append(make([]byte, 23), 2, 'x')))
	want("large", large)
	want("small", []byte("new"))

	stream := must(s.admin().Stream(ctx, ofBucket))
	if kept := must(stream.Info(ctx, jetstream.WithSubjectFilter(subjects+"small"))).State.Subjects[subjects+"small"]; kept != 2 {
		t.Errorf("%d messages are kept of an attachment that was replaced", kept)
	}
	check(log.RemoveAttachments(ctx, func(name string) bool { return name == "small" }))
	want("small", nil)
	check(stream.Purge(ctx, jetstream.WithPurgeSubject(subjects+"large"), jetstream.WithPurgeKeep(5)))
	want("large", nil)
}
