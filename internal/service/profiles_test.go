package service

import (
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestProfilesAreServedOnlyOnLoopback(t *testing.T) {
	for _, addr := range []string{":6060", "0.0.0.0:6060", "127.0.0.1"} {
		if _, err := serveProfiles(t.Context(), addr); err == nil || !strings.Contains(err.Error(), "127.0.0.1:6060") {
			t.Errorf("%s gives %v", addr, err)
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	stop, err := serveProfiles(t.Context(), free.Addr().String())
	must(t, err)
	defer stop()
	reply, err := http.Get("http://" + free.Addr().String() + "/debug/pprof/heap")
	must(t, err)
	must(t, reply.Body.Close())
	if reply.StatusCode != http.StatusOK {
		t.Errorf("the heap's profile has status %d", reply.StatusCode)
	}
}
