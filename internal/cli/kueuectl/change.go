package kueuectl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// DryRun is the flag --dry-run. Its zero value is none.
type DryRun string

const (
	onClient DryRun = "client"
	onServer DryRun = "server"
)

// Set reads the flag.
func (d *DryRun) Set(text string) error {
	*d = DryRun(text)
	switch *d {
	case "none":
		*d = ""
	case onClient, onServer:
	default:
		return errors.New("use none, client or server")
	}
	return nil
}

func (d *DryRun) String() string { return string(*d) }

// Type names the flag's value in help.
func (*DryRun) Type() string { return "none|client|server" }

func (d DryRun) option() []string {
	if d == onServer {
		return []string{metav1.DryRunAll}
	}
	return nil
}

// Change is the flags of a command that writes.
type Change struct {
	Output
	DryRun DryRun
}

func (s *Session) report(name, done string, dry DryRun) error {
	if dry != "" {
		done += " (" + string(dry) + " dry run)"
	}
	_, err := fmt.Fprintln(s.Out, name, done)
	return err
}

// change runs write, and prints the object that it returns.
func (s *Session) change(n *Noun, c Change, done string, write func() (*object, error)) error {
	p, err := c.printer()
	if err != nil {
		return err
	}
	o, err := write()
	switch {
	case err != nil:
		return err
	case p.encoder != nil:
		return p.encode(s.Out, p.content(o))
	case p.names():
		_, err := fmt.Fprintln(s.Out, n.qualified(o.GetName()))
		return err
	}
	return s.report(n.qualified(o.GetName()), done, c.DryRun)
}

// Stop deactivates a Workload, or holds a queue and, unless keepRunning is set, drains it.
func (s *Session) Stop(ctx context.Context, n *Noun, name string, keepRunning bool, c Change) error {
	switch {
	case n == Workload:
		return s.set(ctx, n, name, "active", false, c, "stopped")
	case keepRunning:
		return s.set(ctx, n, name, "stopPolicy", string(v1beta2.StopPolicyHold), c, "stopped")
	}
	return s.set(ctx, n, name, "stopPolicy", string(v1beta2.StopPolicyHoldAndDrain), c, "stopped")
}

// Resume undoes Stop.
func (s *Session) Resume(ctx context.Context, n *Noun, name string, c Change) error {
	if n == Workload {
		return s.set(ctx, n, name, "active", true, c, "resumed")
	}
	return s.set(ctx, n, name, "stopPolicy", string(v1beta2.StopPolicyNone), c, "resumed")
}

// set writes one field of a spec.
func (s *Session) set(ctx context.Context, n *Noun, name, field string, value any, c Change, done string) error {
	return s.change(n, c, done, func() (*object, error) {
		objects, err := s.objects(n, s.Namespace)
		if err != nil {
			return nil, err
		}
		if c.DryRun == onClient {
			o, err := objects.Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return nil, s.missing(n, name, err)
			}
			return o, unstructured.SetNestedField(o.Object, value, "spec", field)
		}
		patch, err := json.Marshal(map[string]any{"spec": map[string]any{field: value}})
		if err != nil {
			return nil, err
		}
		o, err := objects.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{DryRun: c.DryRun.option()})
		return o, s.missing(n, name, err)
	})
}

// missing is failure for a request that names an object.
func (s *Session) missing(n *Noun, name string, err error) error {
	err = failure(err)
	switch {
	case !apierrors.IsNotFound(err):
		return err
	case n.Namespaced:
		return fmt.Errorf("%s %q is not found in namespace %s; see: docket list %s -A", n.Kind, name, s.Namespace, n.short[0])
	}
	return fmt.Errorf("%s %q is not found; see: docket list %s", n.Kind, name, n.short[0])
}
