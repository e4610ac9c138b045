package kueuectl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/query"
)

// kueueStatus is a word of kueuectl's --status. Each covers one or more of Docket's statuses.
type kueueStatus string

const (
	pending       kueueStatus = "pending"
	quotaReserved kueueStatus = "quotareserved"
	admitted      kueueStatus = "admitted"
	finished      kueueStatus = "finished"
)

func kueueStatusOf(w query.Workload) kueueStatus {
	switch w.Status {
	case query.Finished:
		return finished
	case query.Starting, query.Stuck, query.Running, query.Stopping:
		return admitted
	case query.QuotaReserved:
		return quotaReserved
	case query.Deactivated:
		if len(w.Quota) > 0 { // its job has not stopped yet
			return admitted
		}
	}
	return pending
}

// StatusWords are the values of --status: all, kueuectl's words, and Docket's other statuses.
func StatusWords() []string {
	words := []string{"all", string(pending), string(quotaReserved), string(admitted), string(finished)}
	for _, status := range []query.Status{query.Waiting, query.Preempting, query.NeverFits, query.Blocked, query.Held,
		query.Deactivated, query.Starting, query.Stuck, query.Running, query.Stopping} {
		words = append(words, strings.ToLower(string(status)))
	}
	return words
}

func checkStatuses(words []string) error {
	for _, word := range words {
		if !slices.Contains(StatusWords(), strings.ToLower(word)) {
			return fmt.Errorf("--status is %q; use one of %s", word, strings.Join(StatusWords(), ", "))
		}
	}
	return nil
}

func (f Filter) takes(w query.Workload) bool {
	named := func(word string) bool {
		return strings.EqualFold(word, "all") || strings.EqualFold(word, string(w.Status)) ||
			strings.EqualFold(word, string(kueueStatusOf(w)))
	}
	return matches(f.ClusterQueue, w.ClusterQueue) && matches(f.LocalQueue, w.LocalQueue) &&
		(len(f.Statuses) == 0 || slices.ContainsFunc(f.Statuses, named))
}
