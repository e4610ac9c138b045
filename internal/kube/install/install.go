package install

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/lease"
)

const runInstall = "start Docket once with --install"

// Installer writes to one cluster. Wherever a CA bundle is empty, it keeps the
// one in the cluster, which something else then injects.
type Installer struct {
	Core     kubernetes.Interface
	CRDs     apiextensionsclient.CustomResourceDefinitionInterface
	Objects  dynamic.Interface
	Config   *config.Configuration
	Endpoint Endpoint
	Logger   *slog.Logger
	// Owns lets it create and repair. Without it, it only publishes.
	Owns bool
	// APIServices are those that this replica would have registered.
	APIServices []APIService
	// MayInstall, if set, is asked before each write, from several goroutines at once.
	MayInstall func(context.Context) error

	marks           marks
	wrote, repaired atomic.Bool
	// injected is the last CA bundle seen in the cluster, for an object that has lost its own.
	injected atomic.Pointer[[]byte]
}

// Wrote reports whether any CRD or webhook configuration had to be written.
func (in *Installer) Wrote() bool { return in.wrote.Load() }

// Repaired reports whether more than a CA bundle or the list of default queues
// was found wrong since the last call.
func (in *Installer) Repaired() bool { return in.repaired.Swap(false) }

// HeldError is the answer of MayInstall.
type HeldError struct{ error }

func (e HeldError) Unwrap() error { return e.error }

// Permitted returns an error while Kueue runs, and a HeldError while MayInstall refuses.
func (in *Installer) Permitted(ctx context.Context) error {
	if err := RefuseWhileKueueRuns(ctx, in.Core.CoordinationV1(), in.Config.LeaderElection); err != nil {
		return err
	}
	return in.mayInstall(ctx)
}

func (in *Installer) mayInstall(ctx context.Context) error {
	if in.MayInstall == nil {
		return nil
	}
	if err := in.MayInstall(ctx); err != nil {
		return HeldError{err}
	}
	return nil
}

// Prepare comes before any other write of an installation. It refuses unless
// that is permitted, and creates Docket's namespace if that is missing.
func (in *Installer) Prepare(ctx context.Context) error {
	if err := in.permittedDuring(ctx, lease.Standby, lease.Joining, lease.Yielded); err != nil {
		return err
	}
	namespaces, name := in.Core.CoreV1().Namespaces(), in.Config.Namespace
	_, err := namespaces.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = namespaces.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("cannot make sure that namespace %s exists: %w", name, err)
	}
	return nil
}

// Apply creates or updates the webhook configurations and the CRDs, whichever
// replica wrote them, and returns once the CRDs are established.
func (in *Installer) Apply(ctx context.Context, caBundle []byte) error {
	in.marks.claim()
	defer in.marks.endClaim()
	// Webhooks first, so that no queue can be created unchecked.
	if err := in.KeepWebhooks(ctx, caBundle, nil); err != nil {
		return err
	}
	return in.KeepCRDs(ctx, caBundle, nil)
}

// Check returns an error unless the CRDs and webhook configurations are there.
// It writes nothing.
func (in *Installer) Check(ctx context.Context) error {
	if err := in.checkCRDs(ctx); err != nil {
		return err
	}
	return in.checkWebhooks(ctx)
}

// objects is the part of a typed client that edit needs.
type objects[T any] interface {
	Get(context.Context, string, metav1.GetOptions) (*T, error)
	Create(context.Context, *T, metav1.CreateOptions) (*T, error)
	Update(context.Context, *T, metav1.UpdateOptions) (*T, error)
}

// An edit is a read, a change and, if that changed anything, a write.
type edit[T any] struct {
	client     objects[T]
	kind, name string
	// change edits the object in place and reports whether it did.
	change func(*T) bool
	// blank returns the object to start from if there is none. If blank is
	// nil, a missing object is an error.
	blank func() *T
	// during has the stages of a switch in which it may write beside Kueue.
	during []lease.Stage
}

// run returns the object as stored. It starts over when another replica wins.
func (e edit[T]) run(ctx context.Context, in *Installer) (stored *T, err error) {
	err = retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		stored, err = e.client.Get(ctx, e.name, metav1.GetOptions{})
		missing := apierrors.IsNotFound(err) && e.blank != nil
		if missing {
			stored = e.blank()
			e.change(stored)
		} else if err != nil || !e.change(stored) {
			return err
		}
		if err := in.permittedDuring(ctx, e.during...); err != nil {
			return err
		}
		if missing {
			stored, err = e.client.Create(ctx, stored, metav1.CreateOptions{})
		} else {
			stored, err = e.client.Update(ctx, stored, metav1.UpdateOptions{})
		}
		if err == nil || transient(err) { // a write that timed out may have landed
			in.wrote.Store(true)
		}
		if err == nil {
			in.Logger.Info("installed", "kind", e.kind, "name", e.name)
		}
		return err
	})
	switch {
	case apierrors.IsNotFound(err):
		return nil, missingError{fmt.Errorf("the cluster has no %s %s; %s", e.kind, e.name, runInstall)}
	case err != nil:
		return nil, fmt.Errorf("%s %s: %w", e.kind, e.name, err)
	}
	return stored, nil
}

type missingError struct{ error }

func lostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

func unchanged[T any](*T) bool { return false }

// bundleFor returns the first that is not empty of Docket's own CA bundle, an
// object's, and the last that any object had.
func (in *Installer) bundleFor(own, live []byte) []byte {
	if len(own) > 0 {
		return own
	}
	if len(live) > 0 {
		in.injected.Store(&live)
	} else if last := in.injected.Load(); last != nil {
		return *last
	}
	return live
}
