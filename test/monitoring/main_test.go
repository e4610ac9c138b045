// Package monitoring tests the alert rules, the dashboard, and the serving of
// what they ask for.
package monitoring

import (
	"os"
	"testing"

	"github.com/docket-queue/docket/test/e2e/story"
)

func TestMain(m *testing.M) { os.Exit(story.Main(m)) }
