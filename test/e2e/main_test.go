// Package e2e tests the real programs on a real control plane. Package story
// is the harness.
package e2e

import (
	"os"
	"testing"

	"github.com/docket-queue/docket/test/e2e/story"
)

func TestMain(m *testing.M) { os.Exit(story.Main(m)) }
