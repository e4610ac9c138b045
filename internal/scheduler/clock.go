package scheduler

import (
	"encoding/json"
	"log/slog"
	"os"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/clock"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/service"
)

// logClock keeps the anchor of the log's time, for the next process on this machine too.
type logClock struct {
	path   string
	logger *slog.Logger
	log    string // the ID of the log that the anchor is of
	anchor clock.Anchor
}

type anchorFile struct {
	BootID string
	Log    string
	Anchor clock.Anchor
}

func openClock(path string, logger *slog.Logger) *logClock {
	c := &logClock{path: path, logger: logger}
	var saved anchorFile
	data, _ := os.ReadFile(path) // without it, the API server's clock has to do
	if json.Unmarshal(data, &saved) == nil && saved.BootID != "" && saved.BootID == service.BootID() {
		c.log = saved.Log
		c.anchor = saved.Anchor
	}
	return c
}

// follow drops the anchor of any other log.
func (c *logClock) follow(log string) {
	if c.log != log {
		c.log = log
		c.anchor = clock.Anchor{}
	}
}

func readClocks() clock.Reading {
	wall, uptime := service.Clocks()
	return clock.Reading{Wall: wall, Uptime: uptime}
}

func (c *logClock) now() events.Time { return c.anchor.Now(readClocks()) }

// localTime returns when this machine reaches a time of the log's, or the zero time for 0.
func (c *logClock) localTime(at events.Time) time.Time {
	if at == 0 {
		return time.Time{}
	}
	wait := at.Std().Sub(c.now().Std())
	return time.Now().Add(wait)
}

// keep takes the anchor of a cycle that the log has acknowledged.
func (c *logClock) keep(anchor clock.Anchor, set *events.Clock) {
	if set != nil {
		if by := set.Step + set.Excess; max(by, -by) > ledger.ClockSlack {
			c.logger.Warn("a clock was set, or was wrong; recorded times have moved with it", "by", time.Duration(by)*time.Millisecond)
		}
		if max(set.Skew, -set.Skew) > ledger.ClockSlack {
			c.logger.Warn(
				"this machine's clock differs from the API server's; set both by NTP",
				"ahead",
				time.Duration(set.Skew)*time.Millisecond,
			)
		}
	}
	if anchor == c.anchor {
		return
	}
	c.anchor = anchor
	data, _ := json.Marshal(anchorFile{service.BootID(), c.log, anchor}) // it has only text and numbers
	_ = os.WriteFile(c.path, data, 0o600)                                // one that is torn or old is not used
}
