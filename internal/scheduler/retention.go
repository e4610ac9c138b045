package scheduler

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/query"
)

const (
	defaultAge  = 7 * 24 * time.Hour
	defaultSize = 1 << 30
)

// Retention is how much of the log is kept. Whichever limit is reached first
// holds, and zero means the default.
type Retention struct {
	Age   time.Duration
	Bytes int64
}

func (r Retention) orDefault() Retention {
	return Retention{cmp.Or(r.Age, defaultAge), cmp.Or(r.Bytes, defaultSize)}
}

// Register adds the flags to a command.
func (r *Retention) Register(cmd *cobra.Command) {
	*r = r.orDefault()
	cmd.Flags().Var((*age)(&r.Age), "keep-history", "how long the log keeps its records, such as 12h or 30d")
	cmd.Flags().Var((*size)(&r.Bytes), "keep-history-size", "how much the log keeps at most, such as 512Mi or 4Gi")
}

type age time.Duration

func (a *age) Set(text string) error {
	d, ok := query.ParseAge(text)
	if !ok || d < time.Second {
		return errors.New("give a time of at least 1s, such as 12h or 30d")
	}
	*a = age(d)
	return nil
}

func (a *age) String() string { return time.Duration(*a).String() }
func (*age) Type() string     { return "duration" }

type size int64

func (s *size) Set(text string) error {
	q, err := resource.ParseQuantity(text)
	if err != nil || q.CmpInt64(1<<20) < 0 || q.CmpInt64(1<<50) > 0 {
		return errors.New("give a size from 1Mi to 1Pi, such as 512Mi or 4Gi")
	}
	*s = size(q.Value())
	return nil
}

func (s *size) String() string { return resource.NewQuantity(int64(*s), resource.BinarySI).String() }
func (*size) Type() string     { return "size" }
