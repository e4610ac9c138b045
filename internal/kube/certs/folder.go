package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Folder is a directory in which something else, such as cert-manager, keeps
// tls.crt, tls.key and perhaps ca.crt.
type Folder string

// Refresh reads the files again.
func (f Folder) Refresh(_ context.Context, now time.Time) (Material, error) {
	dir := string(f)
	pair, err := tls.LoadX509KeyPair(filepath.Join(dir, corev1.TLSCertKey), filepath.Join(dir, corev1.TLSPrivateKeyKey))
	if err != nil {
		return Material{}, fmt.Errorf("cannot load the webhook certificate from webhook.certDir: %w; "+
			"put tls.crt and tls.key in %s, or set internalCertManagement.enable to true", err, dir)
	}
	if now.After(pair.Leaf.NotAfter) {
		return Material{}, fmt.Errorf("the webhook certificate in %s expired at %s; replace it",
			dir, pair.Leaf.NotAfter.Format(time.RFC3339))
	}
	bundle, err := os.ReadFile(filepath.Join(dir, bundleKey))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Material{}, fmt.Errorf("cannot read the webhook's CA: %w", err)
	}
	if len(bundle) > 0 && len(parseCertificates(bundle)) == 0 {
		return Material{}, fmt.Errorf("%s holds no PEM certificate; replace or remove it", filepath.Join(dir, bundleKey))
	}
	return Material{Serving: pair, CABundle: bundle}, nil
}
