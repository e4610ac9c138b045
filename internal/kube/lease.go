package kube

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/store"
)

// Lease returns a Lease, or nil if it does not exist.
func (c *Client) Lease(ctx context.Context, name events.Lease) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, lease.Duration)
	defer cancel()
	seen, err := c.Get(ctx, apiwrite.Ref{Kind: KindLease, Namespace: name.Namespace, Name: name.Name})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read Lease %s/%s: %w", name.Namespace, name.Name, err)
	}
	return seen.Object.(*coordinationv1.Lease), nil
}

// PutLease creates a Lease, or replaces it if it is still at its resourceVersion.
func (c *Client) PutLease(ctx context.Context, object *coordinationv1.Lease) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, lease.Duration)
	defer cancel()
	ref := apiwrite.Ref{Kind: KindLease, Namespace: object.Namespace}
	r := c.request("POST", ref)
	if object.ResourceVersion != "" {
		r = c.request("PUT", ref).Name(object.Name)
	}
	var reply coordinationv1.Lease
	if err := r.MaxRetries(0).Body(object).Do(ctx).Into(&reply); err != nil {
		return nil, fmt.Errorf("cannot write Lease %s/%s: %w", object.Namespace, object.Name, err)
	}
	return &reply, nil
}

// ReadLeases reads Docket's Lease and Kueue's, and returns the object of the first too.
func (c *Client) ReadLeases(
	ctx context.Context,
	log *store.Log,
	namespace string,
	kueue events.Lease,
) (lease.Reading, *coordinationv1.Lease, error) {
	object, err := c.Lease(ctx, events.Lease{Namespace: namespace, Name: lease.Name})
	if err != nil {
		return lease.Reading{}, nil, err
	}
	theirs, err := c.Lease(ctx, kueue)
	if err != nil {
		return lease.Reading{}, nil, err
	}
	now := time.Now()
	r := lease.Reading{Docket: lease.Read(object), Kueue: lease.ReadKueue(theirs, now), At: now}
	if r.Docket != nil {
		id, _ := uuid.Parse(r.Docket.Log) // anything else is no log's
		ctx, cancel := context.WithTimeout(ctx, lease.Duration/2)
		defer cancel()
		r.Own, err = log.Has(ctx, store.Position{Log: id, Seq: r.Docket.Sequence, Hash: r.Docket.Hash})
	}
	return r, object, err
}

const keyField = "key"

// SigningKey reads the key that signs the records of starts.
func (c *Client) SigningKey(ctx context.Context, namespace string) (jobs.Key, error) {
	ctx, cancel := context.WithTimeout(ctx, lease.Duration)
	defer cancel()
	seen, err := c.Get(ctx, apiwrite.Ref{Kind: kindSecret, Namespace: namespace, Name: lease.KeySecret})
	if err != nil {
		return jobs.Key{}, fmt.Errorf("cannot read Secret %s/%s: %w", namespace, lease.KeySecret, err)
	}
	var key jobs.Key
	data := seen.Object.(*corev1.Secret).Data[keyField]
	if len(data) != len(key) {
		return key, fmt.Errorf(
			"the entry %q of Secret %s/%s does not have %d bytes; delete the Secret, and Docket makes it again",
			keyField,
			namespace,
			lease.KeySecret,
			len(key),
		)
	}
	return jobs.Key(data), nil
}

// CreateSigningKey stores a key.
func (c *Client) CreateSigningKey(ctx context.Context, namespace string, key jobs.Key) error {
	ctx, cancel := context.WithTimeout(ctx, lease.Duration)
	defer cancel()
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: lease.KeySecret},
		Immutable:  new(true),
		Data:       map[string][]byte{keyField: key[:]},
	}
	if err := c.request("POST", apiwrite.Ref{Kind: kindSecret, Namespace: namespace}).Body(secret).Do(ctx).Error(); err != nil {
		return fmt.Errorf(
			"cannot create Secret %s/%s: %w; check that the namespace exists, and that ingest may create Secrets in it",
			namespace,
			lease.KeySecret,
			err,
		)
	}
	return nil
}
