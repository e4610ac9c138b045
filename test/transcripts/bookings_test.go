package transcripts

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/internal/query"
)

func TestAJobBeyondTheBookingsIsToldSoAndBookedInItsTurn(t *testing.T) {
	s := &story{T: t, taken: stepsTaken{}}
	s.reset()
	s.apply("clusterqueue q gpu=1")
	s.apply("policy p queues=q {backfill: {bookAfter: 0s}}")
	for i := range 34 { // one runs, and 32 are booked
		s.apply(fmt.Sprintf("job j%d queue=q gpu=1 maxSeconds=600", i))
		s.stage.Pass(time.Second)
	}
	want := func(job string, booked bool) {
		t.Helper()
		e := answerOf[query.Explanation](s, query.AboutExplanation, job)
		told := slices.ContainsFunc(e.Notes, func(note string) bool { return strings.Contains(note, "booked in its turn") })
		if (e.Booking != nil) != booked || told == booked {
			t.Errorf("%s has the booking %v and the notes %q", job, e.Booking, e.Notes)
		}
	}
	want("j32", true)
	want("j33", false)
	s.stage.Pass(10 * time.Minute)
	want("j33", true)
	s.stage.Verify()
}
