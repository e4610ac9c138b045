package deploy

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/test/e2e/story"
)

// checkNATSUsers shows that each user is refused what is another's. The server
// logs those refusals, so it is not held to a clean log afterwards.
func (c *cluster) checkNATSUsers(address string) {
	server := c.pod("docket-nats-0").process
	c.Must(story.Want(!denial.MatchString(server.log()), "NATS denied something: %s", denial.FindString(server.log())))
	server.provoked = true
	patient := nats.Timeout(time.Minute)
	_, err := nats.Connect(address, patient)
	c.Must(story.Want(errors.Is(err, nats.ErrAuthorization), "connecting with no password gave %v", err))
	// These name no log or stream that exists.
	for subject, allowed := range map[string]string{
		"docket.none.facts": "ingest", "docket.none.cycles": "scheduler", "$JS.API.STREAM.DELETE.NONE": "",
	} {
		for user, password := range c.secret(passwords) {
			if user == "route" {
				continue
			}
			nc, err := nats.Connect(
				address,
				patient,
				nats.UserInfo(user, password),
				nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
			)
			c.Must(err)
			c.Must(errors.Join(nc.Publish(subject, nil), nc.Flush()))
			c.Must(story.Equal("whether "+user+" may publish to "+subject, nc.LastError() == nil, user == allowed))
			nc.Close()
		}
	}
}

// awaitTrimmed asks a server's monitoring port whether the log has lost its beginning.
func (c *cluster) awaitTrimmed(address string) {
	type stream struct {
		Name  string
		State struct {
			First uint64 `json:"first_seq"`
		}
	}
	c.Eventually("the log is trimmed", func() error {
		response, err := direct.Get("http://" + address + "/jsz?streams=true")
		c.Must(err)
		defer response.Body.Close()
		var page struct {
			Accounts []struct {
				Streams []stream `json:"stream_detail"`
			} `json:"account_details"`
		}
		c.Must(json.NewDecoder(response.Body).Decode(&page))
		for _, account := range page.Accounts {
			if slices.ContainsFunc(account.Streams, func(s stream) bool { return s.Name == "DOCKET" && s.State.First > 1 }) {
				return nil
			}
		}
		return story.Want(false, "the streams are %v", page)
	})
}
