package install

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestKueueRunning(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	lease := func(holder string, age time.Duration) *coordinationv1.Lease {
		return &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &holder, LeaseDurationSeconds: new(int32(15)), RenewTime: new(metav1.NewMicroTime(now.Add(-age))),
		}}
	}
	if !KueueRunning(lease("kueue-0", 14*time.Second), now) {
		t.Error("a fresh lease is not held")
	}
	for name, free := range map[string]*coordinationv1.Lease{
		"missing": nil, "empty": {}, "released": lease("", 0), "expired": lease("kueue-0", 15*time.Second),
	} {
		if KueueRunning(free, now) {
			t.Errorf("%s lease is held", name)
		}
	}
}

func TestAtURL(t *testing.T) {
	for text, host := range map[string]string{
		"https://docket.test": "docket.test", "https://[::1]:9443/": "::1",
		"http://docket.test": "", "https://docket.test/path": "", "https://me@docket.test": "", "docket.test:9443": "", "https://": "",
	} {
		if endpoint, err := AtURL(text); endpoint.Host() != host || (err == nil) != (host != "") {
			t.Errorf("%s: got host %q and error %v, want host %q", text, endpoint.Host(), err, host)
		}
	}
}
