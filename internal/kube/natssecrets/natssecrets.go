// Package natssecrets fills the Secrets that the chart leaves empty, so that it needs no random value.
//
// It keeps whatever a Secret has, and needs no right to create one: with that it
// could get the token of any account in its namespace.
package natssecrets

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/internal/kube/certs"
)

var (
	users    = []string{"ingest", "scheduler", "actuator", "reader", "route"}
	tlsFiles = []string{"ca.crt", corev1.TLSCertKey, corev1.TLSPrivateKeyKey}
)

// Data is that of a Secret.
type Data = map[string][]byte

// A Secret is one to fill.
type Secret struct {
	Client core.SecretInterface
	Name   string
	// Former names the Secret in which an older chart kept the same keys. It need not exist.
	Former string
}

// Passwords gives each user a password that has none.
func (s Secret) Passwords(ctx context.Context) error {
	_, err := s.fill(ctx, users, func(data, former Data) error {
		for _, user := range users {
			if len(data[user]) == 0 {
				data[user] = former[user]
			}
			if len(data[user]) == 0 {
				data[user] = []byte(rand.Text())
			}
		}
		return nil
	})
	return err
}

// Certificate makes one for the hosts if there is none, and writes its files to dir. A
// volume of the Secret would show them only some time after the server has started.
func (s Secret) Certificate(ctx context.Context, hosts []string, dir string) error {
	data, err := s.fill(ctx, tlsFiles, func(data, former Data) (err error) {
		if hasAll(former, tlsFiles) {
			maps.Copy(data, former)
			return nil
		}
		data["ca.crt"], data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey], err = certs.Peer("docket-nats", hosts...)
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range tlsFiles {
		// The server may run as another user of the pod, which alone can enter dir.
		if err := os.WriteFile(filepath.Join(dir, name), data[name], 0o644); err != nil { //nolint:gosec // as above
			return err
		}
	}
	return nil
}

// fill returns the Secret's data, after complete has added to it if it lacked a key.
func (s Secret) fill(ctx context.Context, keys []string, complete func(data, former Data) error) (data Data, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error { // with another server
		secret, err := s.Client.Get(ctx, s.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		data = Data{}
		maps.Copy(data, secret.Data)
		if hasAll(data, keys) {
			return nil
		}
		former, err := s.former(ctx)
		if err != nil {
			return err
		}
		if err := complete(data, former); err != nil {
			return err
		}
		secret.Data = data
		_, err = s.Client.Update(ctx, secret, metav1.UpdateOptions{})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf(
			"cannot fill the Secret %s: %w; it must exist, and this pod must be allowed to get and update it",
			s.Name,
			err,
		)
	}
	return data, nil
}

func (s Secret) former(ctx context.Context) (Data, error) {
	if s.Former == "" {
		return Data{}, nil
	}
	secret, err := s.Client.Get(ctx, s.Former, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Data{}, nil
	} else if err != nil {
		return nil, err
	}
	return secret.Data, nil
}

func hasAll(data Data, keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return len(data[key]) == 0 })
}
