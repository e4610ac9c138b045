package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/kube/install"
)

const (
	// maxAdmissionBytes holds an object and its old self, at the API server's
	// limit of 3 MiB each.
	maxAdmissionBytes = 7 << 20
	// maxConversionBytes holds a whole list: some 50,000 Workloads. Clients
	// must page through a longer one.
	maxConversionBytes = 512 << 20
)

type (
	request  = admissionv1.AdmissionRequest
	response = admissionv1.AdmissionResponse
)

type handlers struct {
	config   *config.Configuration
	rules    jobrules.Rules
	cluster  *lookups
	limiter  *limiter
	logger   *slog.Logger
	duration *prometheus.HistogramVec
}

func newHandlers(opts Options, cluster *lookups, limiter *limiter) (http.Handler, error) {
	h := &handlers{config: opts.Config, rules: jobrules.For(opts.Config), cluster: cluster, limiter: limiter, logger: opts.Logger}
	h.duration = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "docket_webhook_duration_seconds",
		Help:    "Time taken to answer the API server, by webhook and result.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 4, 8),
	}, []string{"webhook", "result"})
	if opts.Metrics != nil {
		if err := opts.Metrics.Register(h.duration); err != nil {
			return nil, fmt.Errorf("cannot register the webhooks' metrics: %w", err)
		}
	}
	atLevel1 := *h
	atLevel1.rules.Format1 = true
	byLevel := func(decide func(*handlers, context.Context, *request) (*response, error)) answerer {
		return admit(func(ctx context.Context, req *request) (*response, error) {
			if opts.Format1 != nil && opts.Format1() {
				return decide(&atLevel1, ctx, req)
			}
			return decide(h, ctx, req)
		})
	}
	mux := http.NewServeMux()
	mux.Handle("POST "+install.MutatePath, h.route("mutate", maxAdmissionBytes, byLevel((*handlers).mutate)))
	mux.Handle("POST "+install.StripPath, h.route("strip", maxAdmissionBytes, admit(strip)))
	mux.Handle("POST "+install.DrainPath, h.route("drain", maxAdmissionBytes, byLevel((*handlers).drain)))
	mux.Handle("POST "+install.ElasticPodPath, h.route("elastic-pod", maxAdmissionBytes, admit(h.guardElasticPod)))
	mux.Handle("POST "+install.ExecutorPath, h.route("executor", maxAdmissionBytes, byLevel((*handlers).validateExecutor)))
	mux.Handle("POST "+install.ValidatePath, h.route("validate", maxAdmissionBytes, byLevel((*handlers).validate)))
	mux.Handle("POST "+install.StandbyPath, h.route("standby", maxAdmissionBytes, answerStandby(opts)))
	mux.Handle("POST "+install.ConvertPath, h.route("convert", maxConversionBytes, convert))
	if opts.API != nil {
		mux.Handle("/apis/", opts.API.Handler)
		mux.Handle("/openapi/", opts.API.Handler)
		mux.Handle("/apis", http.NotFoundHandler()) // not a redirect: the API server then asks for each version
	}
	return mux, nil
}

// An answerer turns a review into its reply. An error is a failure of the
// webhook and not a refusal, so the API server applies the failure policy.
type answerer func(ctx context.Context, body []byte) (reply any, allowed bool, err error)

var errNoRequest = errors.New("the body is not a review with a request")

func (h *handlers) route(name string, limit int64, answer answerer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		began, result := time.Now(), "error"
		defer func() { h.duration.WithLabelValues(name, result).Observe(time.Since(began).Seconds()) }()
		body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), maxAdmissionBytes)+bytes.MinRead))
		if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, limit)); err != nil {
			http.Error(w, "cannot read the review: "+err.Error(), http.StatusBadRequest)
			return
		}
		ctx := r.Context()
		if timeout, err := time.ParseDuration(r.URL.Query().Get("timeout")); err == nil { // how long the API server waits
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, began.Add(timeout))
			defer cancel()
		}
		reply, passed, err := answer(ctx, body.Bytes())
		switch {
		case errors.Is(err, errNoRequest):
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		case err != nil:
			h.logger.Warn("a webhook cannot answer", "webhook", name, "error", err)
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		case passed:
			result = "allowed"
		default:
			result = "refused"
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // fails only if the API server has hung up
	}
}

func admit(decide func(context.Context, *request) (*response, error)) answerer {
	return func(ctx context.Context, body []byte) (any, bool, error) {
		var review admissionv1.AdmissionReview
		if err := decode.Quickly(body, &review); err != nil || review.Request == nil || review.Request.Object.Raw == nil {
			return nil, false, errNoRequest
		}
		answer, err := decide(ctx, review.Request)
		if err != nil {
			return nil, false, err
		}
		answer.UID = review.Request.UID
		return admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: answer}, answer.Allowed, nil
	}
}

func (h *handlers) around(ctx context.Context, req *request) requestLookups {
	return requestLookups{
		lookups: h.cluster, rules: h.rules, limiter: h.limiter, ctx: ctx, namespace: req.Namespace, writer: req.UserInfo,
		owners: map[ownerKey]*metav1.ObjectMeta{},
	}
}

func allowed() *response { return &response{Allowed: true} }

// verdict refuses with each field's path. The status is 403, as that of Kueue's webhooks, since clients test for it.
func verdict(req *request, errs field.ErrorList, warnings []string) *response {
	if len(errs) == 0 {
		return &response{Allowed: true, Warnings: warnings}
	}
	refusal := apierrors.NewInvalid(schema.GroupKind{Group: req.Kind.Group, Kind: req.Kind.Kind}, req.Name, errs).ErrStatus
	refusal.Code, refusal.Reason = http.StatusForbidden, metav1.StatusReasonForbidden
	return &response{Result: &refusal}
}

func convert(_ context.Context, body []byte) (any, bool, error) {
	var review apiextensionsv1.ConversionReview
	if err := decode.Quickly(body, &review); err != nil || review.Request == nil {
		return nil, false, errNoRequest
	}
	answer := &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	reply := apiextensionsv1.ConversionReview{TypeMeta: review.TypeMeta, Response: answer}
	for _, obj := range review.Request.Objects {
		converted, err := conversion.ForAPIServer(obj.Raw, review.Request.DesiredAPIVersion)
		if err != nil {
			answer.ConvertedObjects, answer.Result = nil, metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
			return reply, false, nil
		}
		answer.ConvertedObjects = append(answer.ConvertedObjects, runtime.RawExtension{Raw: converted})
	}
	return reply, true, nil
}
