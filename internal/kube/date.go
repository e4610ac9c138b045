package kube

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// Date checks that the API server answers, and returns its time, to a second. That is
// the zero time if it tells none.
func (c *Client) Date(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.version().URL().String(), http.NoBody)
	if err != nil {
		return time.Time{}, err
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return time.Time{}, err
	}
	_ = reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return time.Time{}, fmt.Errorf("the API server answered %s", reply.Status)
	}
	date, _ := http.ParseTime(reply.Header.Get("Date"))
	return date, nil
}
