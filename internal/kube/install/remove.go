package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/docket-queue/docket/internal/query"
)

// Remover deletes what Docket has registered, and nothing of another's.
type Remover struct {
	Core    kubernetes.Interface
	Objects dynamic.Interface
	DryRun  []string
	// Removed is told of each object.
	Removed func(kind, name string)

	// only, if set, chooses among Docket's APIServices.
	only func(*object) bool
}

// Remover returns one that logs what it removes.
func (in *Installer) Remover() Remover {
	return Remover{
		Core:    in.Core,
		Objects: in.Objects,
		Removed: func(kind, name string) { in.Logger.Info("removed", "kind", kind, "name", name) },
	}
}

// APIService removes one, and with that of the questions the Service that Docket made for them all.
func (r Remover) APIService(ctx context.Context, a APIService) error {
	client := r.Objects.Resource(APIServiceResource)
	live, err := client.Get(ctx, a.Name(), metav1.GetOptions{})
	if err != nil || !OwnsAPIService(live) || (r.only != nil && !r.only(live)) {
		return r.outcome("APIService", a.Name(), cmp.Or(err, ErrForeign))
	}
	// First, since nothing else says where it is.
	if namespace, name := serviceOf(live); name == aliasName && a.Group == query.Group {
		if err := removeOwn(ctx, r, "Service", name, r.Core.CoreV1().Services(namespace)); err != nil {
			return err
		}
	}
	return r.outcome("APIService", a.Name(), client.Delete(ctx, a.Name(), r.options(live)))
}

// QueryRole removes what ApplyQueryRole made.
func (r Remover) QueryRole(ctx context.Context) error {
	return cmp.Or(removeOwn(ctx, r, "ClusterRoleBinding", queryRole, r.Core.RbacV1().ClusterRoleBindings()),
		removeOwn(ctx, r, "ClusterRole", queryRole, r.Core.RbacV1().ClusterRoles()))
}

type removable[T metav1.Object] interface {
	Get(context.Context, string, metav1.GetOptions) (T, error)
	Delete(context.Context, string, metav1.DeleteOptions) error
}

func removeOwn[T metav1.Object](ctx context.Context, r Remover, kind, name string, client removable[T]) error {
	live, err := client.Get(ctx, name, metav1.GetOptions{})
	if err != nil || !isOwn(live) {
		return r.outcome(kind, name, cmp.Or(err, ErrForeign))
	}
	return r.outcome(kind, name, client.Delete(ctx, name, r.options(live)))
}

func (r Remover) options(live metav1.Object) metav1.DeleteOptions {
	return metav1.DeleteOptions{DryRun: r.DryRun, Preconditions: &metav1.Preconditions{UID: new(live.GetUID())}}
}

func (r Remover) outcome(kind, name string, err error) error {
	switch {
	case err == nil:
		r.Removed(kind, name)
	case !apierrors.IsNotFound(err) && !errors.Is(err, ErrForeign):
		return fmt.Errorf("cannot remove %s %s: %w", kind, name, err)
	}
	return nil
}

const managedByLabel = "app.kubernetes.io/managed-by"

func ownMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{managedByLabel: "docket"}}
}

func isOwn(o metav1.Object) bool { return o.GetLabels()[managedByLabel] == "docket" }
