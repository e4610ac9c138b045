package certs

import (
	"context"
	"log/slog"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// secrets has at most one Secret to read, and notes those that are written.
type secrets struct {
	corev1client.SecretInterface
	found   *corev1.Secret
	written []string
}

func (s *secrets) Secrets(string) corev1client.SecretInterface { return s }

func (s *secrets) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.Secret, error) {
	if s.found == nil || s.found.Name != name {
		return nil, apierrors.NewNotFound(corev1.Resource("secrets"), name)
	}
	return s.found, nil
}

func (s *secrets) Create(ctx context.Context, secret *corev1.Secret, _ metav1.CreateOptions) (*corev1.Secret, error) {
	return s.Update(ctx, secret, metav1.UpdateOptions{})
}

func (s *secrets) Update(_ context.Context, secret *corev1.Secret, _ metav1.UpdateOptions) (*corev1.Secret, error) {
	s.written = append(s.written, secret.Name)
	return secret, nil
}

func TestKueuesSecretIsNeverWritten(t *testing.T) {
	labelled := metav1.ObjectMeta{Name: kueueSecret, Labels: map[string]string{"app.kubernetes.io/name": "kueue"}}
	earlier := &corev1.Secret{ObjectMeta: labelled}
	ring, _ := advanced(t, keyring{}, host, epoch)
	writeKeyring(earlier, ring)
	renamed := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "renamed"}, Data: map[string][]byte{"ca.key": []byte("key")}}
	for name, c := range map[string]struct {
		configured, used string
		found            *corev1.Secret
		written          []string
	}{
		"Kueue has yet to be installed": {kueueSecret, OwnSecret, nil, []string{OwnSecret}},
		"Kueue has yet to fill it":      {kueueSecret, OwnSecret, &corev1.Secret{ObjectMeta: labelled}, []string{OwnSecret}},
		"Kueue's has another name":      {"renamed", OwnSecret, renamed, []string{OwnSecret}},
		"a name of the user's":          {"mine", "mine", nil, []string{"mine"}},
		"an earlier Docket filled it":   {kueueSecret, kueueSecret, earlier, nil},
	} {
		client := &secrets{found: c.found}
		secret := Secret{Client: client, Name: c.configured, Hosts: []string{host}, Logger: slog.New(slog.DiscardHandler)}
		if _, err := secret.Refresh(
			t.Context(),
			epoch,
		); err != nil || secret.InUse() != c.used ||
			!slices.Equal(client.written, c.written) {
			t.Errorf(
				"%s: used %s and wrote %q, with the error %v; want %s and %q",
				name,
				secret.InUse(),
				client.written,
				err,
				c.used,
				c.written,
			)
		}
	}
}
