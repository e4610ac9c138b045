package traces

import (
	"strings"
	"testing"
)

func TestATracesUsersAreCapped(t *testing.T) {
	policy := object("QueuePolicy", "name: p", "spec: {clusterQueues: [default], perUser: {resources: {nvidia.com/gpu: 4}, waiting: 1}}")
	s := play(t, oneQueue("nvidia.com/gpu=16", "")+policy, header+"a,0,600,,ann,4\nb,0,300,,ann,4\nc,100,200,,bob,4\n")
	wantRuns(t, s, "a 0-600 Finished; b 600-900 Finished; c 100-300 Finished")
	if notes := strings.Join(s.Notes, "\n"); !strings.Contains(notes, "perUser.waiting of QueuePolicy p") {
		t.Errorf("the notes do not say that nothing is refused:\n%s", notes)
	}
}
