package install

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	// persistFor outlasts several of the API server's own timeouts of a minute.
	persistFor            = 5 * time.Minute
	firstPause, lastPause = 250 * time.Millisecond, 5 * time.Second
)

// Persist repeats a step of the installation while the API server is too busy for
// it, as a small one can be while it compiles the CRDs' rules. It also repeats it,
// without end, while MayInstall refuses, and tells waiting why.
func (in *Installer) Persist(ctx context.Context, step func(context.Context) error, waiting func(why string)) error {
	deadline, reported := time.Now().Add(persistFor), ""
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		err := step(ctx)
		held, isHeld := errors.AsType[HeldError](err)
		switch {
		case ctx.Err() != nil:
			return err
		case isHeld:
			if held.Error() != reported {
				reported = held.Error()
				in.Logger.Warn("waiting to install", "cause", held)
				waiting(reported)
			}
			deadline, pause = time.Now().Add(persistFor), firstPause
		case transient(err) && time.Now().Before(deadline):
			in.Logger.Warn("the API server is busy or failing; trying again", "error", err)
		default:
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// transient leaves out a refused connection, which is mostly a wrong kubeconfig.
func transient(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		code := status.ErrStatus.Code
		return code == http.StatusTooManyRequests || code == http.StatusConflict || code >= http.StatusInternalServerError
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return true
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsConnectionReset(err) ||
		utilnet.IsHTTP2ConnectionLost(err)
}
