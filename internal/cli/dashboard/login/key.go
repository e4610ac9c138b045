package login

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

const (
	minKeyBytes = 32
	// keyField is the key's name in a Secret.
	keyField = "key"
	// rereadKey is how long replicas may disagree after the key was replaced, which signs everyone out.
	rereadKey = 10 * time.Second
)

// KeySource reads the secret that seals cookies.
type KeySource func(context.Context) ([]byte, error)

// KeyInFile needs no rights in the cluster.
func KeyInFile(path string) KeySource {
	return func(context.Context) ([]byte, error) {
		key, err := os.ReadFile(path)
		return bytes.TrimSpace(key), err
	}
}

// KeyInSecret fills a Secret that has no key. So a chart needs no random value, and the dashboard
// no right to create Secrets, with which it could get the token of any account in its namespace.
func KeyInSecret(secrets core.SecretInterface, name string) KeySource {
	return func(ctx context.Context) (key []byte, err error) {
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error { // with another replica
			secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			if key = secret.Data[keyField]; len(key) > 0 {
				return nil
			}
			if secret.Data == nil {
				secret.Data = map[string][]byte{}
			}
			key = []byte(rand.Text() + rand.Text())
			secret.Data[keyField] = key
			_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%w; the Secret %s must exist, and the dashboard must be allowed to get and update it", err, name)
		}
		return key, nil
	}
}

func (source KeySource) read(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	key, err := source(ctx)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the session key: %w", err)
	case len(key) < minKeyBytes:
		return nil, fmt.Errorf("the session key has %d bytes and needs %d; make one with: openssl rand -base64 32", len(key), minKeyBytes)
	}
	return key, nil
}

// Follow reads the key now, and again from time to time until the context ends. It returns an Options.Key.
func (source KeySource) Follow(ctx context.Context, logger *slog.Logger) (func() []byte, error) {
	first, err := source.read(ctx)
	if err != nil {
		return nil, err
	}
	var current atomic.Pointer[[]byte]
	current.Store(&first)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		if key, err := source.read(ctx); err == nil {
			current.Store(&key)
		} else if ctx.Err() == nil {
			logger.Warn("keeping the last session key", "cause", err)
		}
	}, rereadKey)
	return func() []byte { return *current.Load() }, nil
}
