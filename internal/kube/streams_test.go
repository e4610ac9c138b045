package kube

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// fading sends a byte a minute, and then nothing.
type fading struct{ bytes int }

func (f fading) RoundTrip(r *http.Request) (*http.Response, error) {
	body, server := io.Pipe()
	context.AfterFunc(r.Context(), func() { server.CloseWithError(r.Context().Err()) })
	go func() {
		for range f.bytes {
			time.Sleep(time.Minute)
			_, _ = server.Write([]byte{'.'})
		}
	}()
	return &http.Response{Body: body}, nil
}

func TestAWatchEndsOnlyWhenItFallsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reply, err := watchdog{fading{5}}.RoundTrip(new(http.Request))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = reply.Body.Close() }()
		if got, err := io.ReadAll(reply.Body); len(got) != 5 || err != nil {
			t.Errorf("it read %q, and ended with %v", got, err)
		}
	})
}
