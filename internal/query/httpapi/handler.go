// Package httpapi carries questions and answers over HTTP.
package httpapi

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/query"
)

const (
	// failureTrailer says why a stream ended early, since its status has gone out by then.
	failureTrailer = "Docket-Error"
	// ownHeader tells Docket's refusals from those of an API server in front of it.
	ownHeader = "Docket-Refusal"
)

// Identify returns what a request's sender may see, or refuses with a query.Error.
type Identify func(*http.Request, query.Request) (query.Viewer, error)

// Handler answers below query.Path.
func Handler(a query.Answerer, identify Identify) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			Refuse(w, &query.Error{Code: http.StatusMethodNotAllowed, Message: "questions change nothing; use GET"})
			return
		}
		request, err := query.Parse(query.Topic(strings.TrimPrefix(r.URL.Path, query.Path)), r.URL.Query())
		var viewer query.Viewer
		if err == nil {
			viewer, err = identify(r, request)
		}
		out := &response{w: w, topic: request.Topic, csv: request.Report.CSV()}
		if err == nil {
			err = a.Answer(r.Context(), viewer, request, out)
		}
		switch {
		case err != nil && out.begun:
			w.Header().Set(failureTrailer, strings.Join(strings.Fields(err.Error()), " "))
		case err != nil:
			Refuse(w, err)
		}
	})
}

// response sends its header with the first write, which may be empty.
type response struct {
	w     http.ResponseWriter
	topic query.Topic
	csv   bool
	begun bool
}

// stall is how long a client may leave a stream unread.
const stall = time.Minute

func (r *response) Write(data []byte) (int, error) {
	header, control := r.w.Header(), http.NewResponseController(r.w)
	if !r.begun {
		r.begun = true
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Trailer", failureTrailer)
		header.Set("Content-Type", "application/json")
		if r.topic == query.AboutLog {
			header.Set("Content-Type", "application/octet-stream")
		}
		if r.csv {
			header.Set("Content-Type", "text/csv; charset=utf-8")
			header.Set("Content-Disposition", `attachment; filename="report.csv"`)
		}
	}
	if !r.topic.Streams() {
		return r.w.Write(data)
	}
	// A server's timeouts are for requests that end. Not every ResponseWriter has them.
	_, _ = control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Now().Add(stall))
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	n, err := r.w.Write(data)
	if err == nil {
		err = control.Flush()
	}
	return n, err
}

var reasons = map[int]metav1.StatusReason{
	http.StatusBadRequest: metav1.StatusReasonBadRequest, http.StatusUnauthorized: metav1.StatusReasonUnauthorized,
	http.StatusForbidden: metav1.StatusReasonForbidden, http.StatusNotFound: metav1.StatusReasonNotFound,
	http.StatusMethodNotAllowed: metav1.StatusReasonMethodNotAllowed, http.StatusServiceUnavailable: metav1.StatusReasonServiceUnavailable,
	http.StatusInternalServerError: metav1.StatusReasonInternalError,
}

// Refuse writes an error as the Kubernetes API does.
func Refuse(w http.ResponseWriter, err error) {
	code := http.StatusInternalServerError
	if refusal, ok := errors.AsType[*query.Error](err); ok {
		code = refusal.Code
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set(ownHeader, "true")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(metav1.Status{ // the client may be gone
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(code), Reason: reasons[code], Message: err.Error(),
	})
}

// NamesLoopback reports whether a request was addressed to this machine. A web
// page can make its own host's name resolve to loopback, but not change this.
func NamesLoopback(r *http.Request) bool {
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}
