package certs

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const host = "webhook.example.svc"

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func advanced(t *testing.T, k keyring, host string, now time.Time) (keyring, bool) {
	t.Helper()
	k, reason, err := k.advance([]string{host}, now)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := k.verify(k.cert, k.key, []string{host}, now); err != nil {
		t.Fatalf("unusable after %q: %v", reason, err)
	}
	return k, reason != ""
}

// A replica or an API server may be one step behind the other.
func TestRenewalNeverBreaksTrust(t *testing.T) {
	ring, _ := advanced(t, keyring{}, host, epoch)
	renewals := 0
	for now := epoch; now.Before(epoch.Add(5 * lifetime)); now = now.Add(10 * 24 * time.Hour) {
		old := ring
		ring, _ = advanced(t, ring, host, now)
		if _, err := old.verify(ring.cert, ring.key, []string{host}, now); err != nil {
			t.Fatalf("%s: the old bundle rejects the new certificate: %v", now, err)
		}
		if _, err := ring.verify(old.cert, old.key, []string{host}, now); err != nil {
			t.Fatalf("%s: the new bundle rejects the old certificate: %v", now, err)
		}
		if _, changed := advanced(t, ring, host, now.Add(overlap/2)); changed {
			t.Fatalf("%s: a second step followed within the overlap", now)
		}
		if !bytes.Equal(old.cert, ring.cert) {
			renewals++
		}
	}
	if cas := len(parseCertificates(ring.bundle)); renewals != 7 || cas > 2 {
		t.Errorf("got %d renewals and %d CAs, want 7 and at most 2", renewals, cas)
	}
}

func TestUnusableKeyringIsReplaced(t *testing.T) {
	good, _ := advanced(t, keyring{}, host, epoch)
	other, _ := advanced(t, keyring{}, host, epoch)
	for name, ring := range map[string]keyring{
		"cut-off certificate": {bundle: good.bundle, cert: good.cert[:90], key: good.key},
		"another key":         {bundle: good.bundle, cert: good.cert, key: other.key},
		"another CA":          {bundle: other.bundle, cert: good.cert, key: good.key},
		"no CA":               {bundle: []byte("junk"), cert: good.cert, key: good.key},
	} {
		if _, changed := advanced(t, ring, host, epoch); !changed {
			t.Errorf("%s: kept", name)
		}
	}
	if _, changed := advanced(t, good, host, epoch.Add(2*lifetime)); !changed {
		t.Error("expired: kept")
	}
}

func TestReplicasWithDifferentHostsAgree(t *testing.T) {
	ring, _ := advanced(t, keyring{}, host, epoch)
	ring, _ = advanced(t, ring, "127.0.0.1", epoch)
	if _, changed := advanced(t, ring, host, epoch); changed {
		t.Error("the first replica replaced the second's certificate")
	}
}

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := Folder(dir).Refresh(t.Context(), epoch); err == nil || !strings.Contains(err.Error(), "webhook.certDir") {
		t.Errorf("empty folder: got %v", err)
	}
	for range 2 {
		ring, _ := advanced(t, keyring{}, host, epoch)
		for name, content := range map[string][]byte{"tls.crt": ring.cert, "tls.key": ring.key, "ca.crt": ring.bundle} {
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got, err := Folder(dir).Refresh(t.Context(), epoch)
		if err != nil || !bytes.Equal(got.CABundle, ring.bundle) || !bytes.Equal(encodeCertificate(got.Serving.Leaf.Raw), ring.cert) {
			t.Errorf("did not read the current files: %v", err)
		}
	}
	if _, err := Folder(dir).Refresh(t.Context(), epoch.Add(2*lifetime)); err == nil || !strings.Contains(err.Error(), "expired") {
		t.Errorf("expired: got %v", err)
	}
}
