package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
)

// Sink takes what Watch sees of one kind, from one goroutine.
type Sink interface {
	// Listed gives every object that exists: at first, and after any gap.
	Listed(items []observe.Seen, resourceVersion string)
	Changed(item observe.Seen, deleted bool)
	// Connected says whether changes are arriving.
	Connected(bool)
}

const (
	pageSize    = "1000"
	listTimeout = 2 * time.Minute
	firstRetry  = 50 * time.Millisecond
	maxRetry    = 3 * time.Second
	// servedEvery is how soon a new CRD is noticed. Asking costs the API server
	// a 404 for each absent kind, and needs no right to watch CRDs.
	servedEvery = 2 * time.Second
	// watchSeconds ends a watch that a proxy has silently dropped.
	watchSeconds = "600"
)

// errGap means that changes were missed, so the kind has to be listed again.
var errGap = errors.New("the watch has a gap")

// Watch follows a kind until ctx ends. Unlike an informer it keeps no objects,
// never starts from a stale list, and says where each list begins and ends.
// An optional kind is empty and connected while the cluster does not serve it.
func (c *Client) Watch(ctx context.Context, kind events.Kind, sink Sink, logger *slog.Logger) {
	follow := func(ctx context.Context, sink Sink) { c.follow(ctx, kind, sink, logger) }
	switch {
	case kind == kindTrainJob:
		c.watchTrainJobs(ctx, sink, logger)
	case c.shared[kind] != nil:
		c.shared[kind].join(ctx, sink, follow)
	default:
		follow(ctx, sink)
	}
}

func (c *Client) follow(ctx context.Context, kind events.Kind, sink Sink, logger *slog.Logger) {
	w := watcher{c: c, kind: kind, logger: logger}
	w.sink = monitored{sink, &w}
	defer c.failures.note(&w, nil)
	reported := ""
	for delay := firstRetry; ctx.Err() == nil; delay = min(2*delay, maxRetry) {
		began := time.Now()
		err := w.run(ctx)
		c.failures.note(&w, err)
		if time.Since(began) > maxRetry {
			delay, reported = firstRetry, ""
		}
		// A new kind's cache answers 429 at first, so one failure is no news.
		if err != nil && ctx.Err() == nil && delay > 4*firstRetry && err.Error() != reported {
			reported = err.Error()
			logger.Warn("cannot watch; retrying", "kind", kind, "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
	}
}

type watcher struct {
	c       *Client
	kind    events.Kind
	sink    Sink
	logger  *slog.Logger
	version string // empty if the kind has to be listed
	// strict makes it an error that the kind is not served.
	strict bool
	// namespace and name, if set, pick one object.
	namespace, name string
}

func (w *watcher) run(ctx context.Context) error {
	defer w.sink.Connected(false)
	if w.version == "" {
		items, version, err := w.list(ctx)
		if w.unserved(err) {
			items, version, err = w.awaitServed(ctx, err)
		}
		if err != nil {
			return err
		}
		w.version = version
		w.sink.Listed(items, version)
		w.passed()
	}
	r := w.request(cmp.Or(w.c.streams[w.kind], w.c.clients[w.kind])).Param("watch", "true").Param("resourceVersion", w.version).
		Param("allowWatchBookmarks", "true").Param("timeoutSeconds", watchSeconds)
	follow := w.followTyped
	if w.c.resources[w.kind].fromJSON != nil {
		follow = w.followJSON
	}
	err := follow(ctx, r)
	switch {
	case errors.Is(err, errGap) || apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.IsTimeout(err):
		w.version = ""
	case w.unserved(err) && apierrors.IsNotFound(err):
		w.version, err = "", nil
	case w.unserved(err): // it may be listed and yet not watched, which is worth reporting
		w.version = ""
	}
	return err
}

func (w *watcher) unserved(err error) bool {
	r := w.c.resources[w.kind]
	dispensable := r.forNodes || r.forDevices || r.ofJobs || r.ofPolicies || r.only != nil
	return !w.strict && ((r.optional && apierrors.IsNotFound(err)) || (dispensable && apierrors.IsForbidden(err)))
}

// awaitServed reports the kind as empty, and returns its first list.
func (w *watcher) awaitServed(ctx context.Context, cause error) (items []observe.Seen, version string, err error) {
	switch forbidden := apierrors.IsForbidden(cause); {
	case forbidden && w.c.resources[w.kind].ofJobs:
		w.logger.Error(
			"jobs of this kind keep their quota, but none starts or stops; let Docket list and watch it",
			"kind",
			w.kind,
			"error",
			cause,
		)
	case forbidden && w.c.resources[w.kind].only != nil:
		w.logger.Error("no stuck pod can be forced out; let the actuator list and watch nodes and pods in all namespaces", "error", cause)
	case forbidden && w.c.resources[w.kind].forDevices:
		w.logger.Error("claimed devices cannot be charged in full; let ingest list and watch this kind", "kind", w.kind, "error", cause)
	case forbidden && w.c.resources[w.kind].ofPolicies:
		w.logger.Error("changes of this kind are not heeded; let ingest and the actuator list and watch it", "kind", w.kind, "error", cause)
	case forbidden:
		w.logger.Error("nothing can be placed by topology; let ingest list and watch nodes and pods in all namespaces", "error", cause)
	default:
		w.logger.Info("the cluster does not serve this kind; it is watched once it does", "kind", w.kind)
	}
	w.sink.Listed(nil, "")
	w.sink.Connected(true)
	defer w.sink.Connected(false)
	for {
		select {
		case <-ctx.Done():
			return nil, "", ctx.Err()
		case <-time.After(servedEvery):
		}
		items, version, err = w.list(ctx)
		if !w.unserved(err) {
			return items, version, err
		}
	}
}

func (w *watcher) request(client *rest.RESTClient) *rest.Request {
	r := w.c.requestBy(client, "GET", apiwrite.Ref{Kind: w.kind, Namespace: w.namespace}).MaxRetries(0)
	if w.name != "" {
		r = r.Param("fieldSelector", fields.OneTermEqualSelector("metadata.name", w.name).String())
	}
	if selector := w.c.resources[w.kind].fields; selector != "" {
		r = r.Param("fieldSelector", selector)
	}
	if selector := w.c.resources[w.kind].selector; selector != "" {
		r = r.Param("labelSelector", selector)
	}
	return r
}

// List returns all objects of a kind.
func (c *Client) List(ctx context.Context, kind events.Kind) ([]observe.Seen, error) {
	items, _, err := (&watcher{c: c, kind: kind}).list(ctx)
	return items, err
}

// ListIn is List for one namespace.
func (c *Client) ListIn(ctx context.Context, kind events.Kind, namespace string) ([]observe.Seen, error) {
	items, _, err := (&watcher{c: c, kind: kind, namespace: namespace}).list(ctx)
	return items, err
}

func (w *watcher) list(ctx context.Context) (items []observe.Seen, version string, err error) {
	// Each time, since a CRD may have come back under another plural.
	if err := w.c.discover(ctx, w.kind); err != nil {
		return nil, "", err
	}
	for token := ""; ; {
		result := w.request(w.c.clients[w.kind]).Param("limit", pageSize).Param("continue", token).Timeout(listTimeout).Do(ctx)
		page, listMeta, err := w.page(result)
		if err != nil {
			return nil, "", err
		}
		items, token = append(items, page...), listMeta.GetContinue()
		if token == "" {
			return items, listMeta.GetResourceVersion(), nil
		}
	}
}

func (w *watcher) page(result rest.Result) (items []observe.Seen, _ metav1.ListInterface, err error) {
	if err := result.Error(); err != nil {
		return nil, nil, err
	}
	add := func(item observe.Seen, err error) error {
		if err == nil && w.c.resources[w.kind].leavesOut(item.Object) {
			return nil
		}
		if err == nil && w.c.resources[w.kind].forNodes {
			item.Object = observe.Slim(item.Object)
		}
		items = append(items, item)
		return err
	}
	if w.c.resources[w.kind].fromJSON == nil {
		list, err := result.Get()
		if err != nil {
			return nil, nil, err
		}
		if err := meta.EachListItemWithAlloc(list, func(o runtime.Object) error { return add(fromTyped(w.kind, o)) }); err != nil {
			return nil, nil, err
		}
		listMeta, err := meta.ListAccessor(list)
		return items, listMeta, err
	}
	var list struct {
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	raw, _ := result.Raw() // its error was checked above
	err = decode.Quickly(raw, &list)
	for _, item := range list.Items {
		err = errors.Join(err, add(w.c.fromJSON(w.kind, item)))
	}
	return items, &list.Metadata, err
}

func (w *watcher) followTyped(ctx context.Context, r *rest.Request) error {
	stream, err := r.Watch(ctx)
	if err != nil {
		return err
	}
	defer stream.Stop()
	w.sink.Connected(true)
	for event := range stream.ResultChan() {
		if event.Type == watch.Error {
			return errors.Join(errGap, apierrors.FromObject(event.Object))
		}
		item, err := fromTyped(w.kind, event.Object)
		if err != nil {
			return errors.Join(errGap, err)
		}
		w.deliver(event.Type, item)
	}
	return nil
}

func (w *watcher) followJSON(ctx context.Context, r *rest.Request) error {
	stream, err := r.Stream(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	w.sink.Connected(true)
	for decoder := jsontext.NewDecoder(stream, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); ; {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object jsontext.Value  `json:"object"`
		}
		if err := jsonv2.UnmarshalDecode(decoder, &event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if event.Type == watch.Error {
			return errGap
		}
		item, err := w.c.fromJSON(w.kind, event.Object)
		if err != nil {
			return errors.Join(errGap, err)
		}
		w.deliver(event.Type, item)
	}
}

func (w *watcher) deliver(change watch.EventType, item observe.Seen) {
	w.version = item.Object.GetResourceVersion()
	if change != watch.Bookmark {
		w.sink.Changed(item, change == watch.Deleted || w.c.resources[w.kind].leavesOut(item.Object))
	}
	w.passed()
}
