package demo

import (
	_ "embed" // for the manifests
	"time"
)

// scenes are played in order, on one cluster.
var scenes = []scene{oneTeam, twoTeams, largeJob}

// explained is a Job that still waits at the end.
const explained = "finetune"

// A scene is some queues, and what is done to them.
type scene struct {
	title  string
	queues []byte // manifests
	steps  []step
}

// A step submits or ends Jobs. It is over once the cluster runs the Jobs that
// it expects, and Docket has a reason for each of the scene's others.
type step struct {
	caption string
	submit  []job
	end     []string
	running []string
}

// A job is what sets a Job apart from jobManifest.
type job struct {
	name, queue string
	user        string
	gpus        int64
	class       string
	limit       time.Duration
}

var (
	//go:embed scenes/job.yaml
	jobManifest []byte
	//go:embed scenes/one-team.yaml
	oneTeamQueues []byte
	//go:embed scenes/two-teams.yaml
	twoTeamsQueues []byte
	//go:embed scenes/large-job.yaml
	largeJobQueues []byte
)

var oneTeam = scene{
	title:  "One team: the ClusterQueue research has 8 GPUs",
	queues: oneTeamQueues,
	steps: []step{{
		caption: "Submit three Jobs of 4 GPUs, and one of 16.",
		submit: []job{
			{name: "train-1", queue: "research", user: "ada", gpus: 4},
			{name: "train-2", queue: "research", user: "ada", gpus: 4},
			{name: "train-3", queue: "research", user: "ben", gpus: 4},
			{name: "giant", queue: "research", user: "ben", gpus: 16},
		},
		running: []string{"train-1", "train-2"},
	}, {
		caption: "Submit a Job of 2 GPUs with a high priority.",
		submit:  []job{{name: "urgent", queue: "research", user: "chloe", gpus: 2, class: "high"}},
		running: []string{"train-1", "train-2"},
	}, {
		caption: "train-1 ends. Priority goes before age.",
		end:     []string{"train-1"},
		running: []string{"train-2", "urgent"},
	}, {
		caption: "urgent ends, which makes room for the next in line.",
		end:     []string{"urgent"},
		running: []string{"train-2", "train-3"},
	}},
}

var twoTeams = scene{
	title:  "Two teams: vision and speech have 4 GPUs each, and lend what they don't use",
	queues: twoTeamsQueues,
	steps: []step{{
		caption: "speech is idle, so vision can borrow for a Job of 6 GPUs.",
		submit:  []job{{name: "sweep", queue: "vision", user: "dev", gpus: 6}},
		running: []string{"sweep"},
	}, {
		caption: "speech wants its 4 GPUs back. It gets them once the borrower has stopped.",
		submit:  []job{{name: "dictate", queue: "speech", user: "emma", gpus: 4}},
		running: []string{"dictate"},
	}, {
		caption: "dictate ends, and vision borrows again.",
		end:     []string{"dictate"},
		running: []string{"sweep"},
	}, {
		caption: "vision submits a Job of 4 GPUs, and only 2 are left.",
		submit:  []job{{name: explained, queue: "vision", user: "farid", gpus: 4}},
		running: []string{"sweep"},
	}},
}

var largeJob = scene{
	title:  "A large Job: the ClusterQueue llm has 8 GPUs, and a QueuePolicy with backfill",
	queues: largeJobQueues,
	steps: []step{{
		caption: "Submit a Job of 4 GPUs, with a time limit of an hour.",
		submit:  []job{{name: "prepare", queue: "llm", user: "grace", gpus: 4, limit: time.Hour}},
		running: []string{"prepare"},
	}, {
		caption: "Submit a Job that needs all 8. It is booked for when that hour is up.",
		submit:  []job{{name: "pretrain", queue: "llm", user: "grace", gpus: 8, limit: 12 * time.Hour}},
		running: []string{"prepare"},
	}, {
		caption: "4 GPUs are free until then. A Job of six hours would delay pretrain, but two of ten minutes fill the gap.",
		submit: []job{
			{name: "ablate", queue: "llm", user: "hugo", gpus: 2, limit: 6 * time.Hour},
			{name: "eval-1", queue: "llm", user: "hugo", gpus: 2, limit: 10 * time.Minute},
			{name: "eval-2", queue: "llm", user: "ada", gpus: 2, limit: 10 * time.Minute},
		},
		running: []string{"prepare", "eval-1", "eval-2"},
	}, {
		caption: "The three that run end early, and so pretrain starts early.",
		end:     []string{"eval-1", "eval-2", "prepare"},
		running: []string{"pretrain"},
	}},
}
