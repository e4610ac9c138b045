package kueuectl

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
)

const (
	// imagePatience is short, since most who ask for the version want the client's.
	imagePatience = 3 * time.Second
	// services selects the chart's Deployments.
	services = "app.kubernetes.io/name=docket,app.kubernetes.io/component in (ingest,scheduler,actuator)"
)

// Images returns those that Docket's services run: several during an upgrade,
// and none if no cluster tells in time.
func (s *Session) Images(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, imagePatience)
	defer cancel()
	found := make(chan []string, 1)
	go func() { found <- s.images(ctx) }() // a credential plugin heeds no context
	select {
	case images := <-found:
		return images
	case <-ctx.Done():
		return nil
	}
}

func (s *Session) images(ctx context.Context) (images []string) {
	config, err := s.Config()
	if err != nil {
		return nil
	}
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = true
	}
	apps, err := appsclient.NewForConfig(config)
	if err != nil {
		return nil
	}
	for _, namespace := range []string{metav1.NamespaceAll, s.Namespace, "kueue-system"} {
		list, err := apps.Deployments(namespace).List(ctx, metav1.ListOptions{LabelSelector: services})
		if apierrors.IsForbidden(err) {
			continue
		} else if err != nil {
			return nil
		}
		for _, d := range list.Items {
			for _, c := range d.Spec.Template.Spec.Containers {
				if c.Name == d.Labels["app.kubernetes.io/component"] {
					images = append(images, clean(c.Image))
				}
			}
		}
		if len(images) > 0 || namespace == metav1.NamespaceAll {
			break
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}
