package certs

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// Keys of the Secret beside tls.crt and tls.key.
const (
	bundleKey   = "ca.crt"
	nextCertKey = "next.crt"
	nextKeyKey  = "next.key"
)

const (
	// OwnSecret is used in place of a Secret that is Kueue's. It is not the chart's, which Helm would then refuse to install.
	OwnSecret = "docket-webhook-server-cert"
	// kueueSecret is the name in Kueue's default configuration.
	kueueSecret = "kueue-webhook-server-cert"
	commonName  = "docket-webhook"
)

// Secret keeps a self-made certificate in a Kubernetes Secret. Any number of
// replicas may use the same one: whoever writes first wins, and the others
// adopt what it wrote. If the Secret of that name is Kueue's, which needs it on
// the way back, OwnSecret is used instead.
type Secret struct {
	Client          corev1client.SecretsGetter
	Namespace, Name string
	// Hosts are the names and IP addresses that the certificate must cover.
	Hosts  []string
	Logger *slog.Logger

	inUse string
}

// InUse returns the name of the Secret that the last Refresh has used.
func (s *Secret) InUse() string { return cmp.Or(s.inUse, s.Name) }

// Refresh returns what to serve now. It writes the Secret only if that is
// missing or unusable, or a step of renewal is due.
func (s *Secret) Refresh(ctx context.Context, now time.Time) (Material, error) {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	var ring keyring
	err := retry.OnError(retry.DefaultRetry, lostRace, func() (err error) {
		ring, err = s.sync(ctx, now)
		return err
	})
	if err != nil {
		return Material{}, fmt.Errorf("cannot keep the webhook certificate in Secret %s/%s: %w", s.Namespace, s.InUse(), err)
	}
	pair, err := tls.X509KeyPair(ring.cert, ring.key)
	return Material{Serving: pair, CABundle: ring.bundle}, err
}

func (s *Secret) sync(ctx context.Context, now time.Time) (keyring, error) {
	secrets := s.Client.Secrets(s.Namespace)
	secret, err := s.choose(ctx, now)
	missing := apierrors.IsNotFound(err)
	if missing {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.inUse}}
	} else if err != nil {
		return keyring{}, err
	}
	ring, reason, err := readKeyring(secret).advance(s.Hosts, now)
	if err != nil || reason == "" {
		return ring, err
	}
	writeKeyring(secret, ring)
	if missing {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
	} else {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	if err == nil {
		s.Logger.Info("updated the webhook's Secret", "secret", s.Namespace+"/"+s.inUse, "change", reason)
	}
	return ring, err
}

// choose reads the Secret to use, and notes its name.
func (s *Secret) choose(ctx context.Context, now time.Time) (*corev1.Secret, error) {
	secrets := s.Client.Secrets(s.Namespace)
	s.inUse = s.Name
	named, err := secrets.Get(ctx, s.Name, metav1.GetOptions{})
	exists := err == nil
	if kueues := (exists && isKueues(named)) || (apierrors.IsNotFound(err) && s.Name == kueueSecret); !kueues {
		return named, err
	}
	own, err := secrets.Get(ctx, OwnSecret, metav1.GetOptions{})
	if exists && (apierrors.IsNotFound(err) || apierrors.IsForbidden(err)) {
		// Behind Kueue's own Service its certificate will do, as long as it needs no change. Other replicas may be serving it.
		if _, change, err := readKeyring(named).advance(s.Hosts, now); err == nil && change == "" {
			return named, nil
		}
	}
	s.inUse = OwnSecret
	return own, err
}

// isKueues knows Kueue's Secret by its label, or by the CA's key, which Docket does not keep.
// One that already has a certificate of Docket's stays in use.
func isKueues(secret *corev1.Secret) bool {
	if certs := parseCertificates(secret.Data[corev1.TLSCertKey]); len(certs) > 0 && certs[0].Subject.CommonName == commonName {
		return false
	}
	return secret.Labels["app.kubernetes.io/name"] == "kueue" || len(secret.Data["ca.key"]) > 0 ||
		(secret.Name == kueueSecret && len(secret.Data[bundleKey]) > 0)
}

func readKeyring(secret *corev1.Secret) keyring {
	return keyring{
		bundle:   secret.Data[bundleKey],
		cert:     secret.Data[corev1.TLSCertKey],
		key:      secret.Data[corev1.TLSPrivateKeyKey],
		nextCert: secret.Data[nextCertKey],
		nextKey:  secret.Data[nextKeyKey],
	}
}

func writeKeyring(secret *corev1.Secret, ring keyring) {
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, value := range map[string][]byte{
		bundleKey:               ring.bundle,
		corev1.TLSCertKey:       ring.cert,
		corev1.TLSPrivateKeyKey: ring.key,
		nextCertKey:             ring.nextCert,
		nextKeyKey:              ring.nextKey,
	} {
		if len(value) == 0 {
			delete(secret.Data, key)
		} else {
			secret.Data[key] = value
		}
	}
}
