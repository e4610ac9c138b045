package demo

import _ "embed" // for the manifests

// scenes are played in order, on one cluster.
var scenes = []scene{oneTeam, twoTeams}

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
	end     string
	running []string
}

// A job is what sets a Job apart from jobManifest.
type job struct {
	name, queue string
	gpus        int64
	class       string
}

var (
	//go:embed scenes/job.yaml
	jobManifest []byte
	//go:embed scenes/one-team.yaml
	oneTeamQueues []byte
	//go:embed scenes/two-teams.yaml
	twoTeamsQueues []byte
)

var oneTeam = scene{
	title:  "One team: the ClusterQueue research has 8 GPUs",
	queues: oneTeamQueues,
	steps: []step{{
		caption: "Submit three Jobs of 4 GPUs, and one of 16.",
		submit: []job{
			{name: "train-1", queue: "research", gpus: 4},
			{name: "train-2", queue: "research", gpus: 4},
			{name: "train-3", queue: "research", gpus: 4},
			{name: "giant", queue: "research", gpus: 16},
		},
		running: []string{"train-1", "train-2"},
	}, {
		caption: "Submit a Job of 2 GPUs with a high priority.",
		submit:  []job{{name: "urgent", queue: "research", gpus: 2, class: "high"}},
		running: []string{"train-1", "train-2"},
	}, {
		caption: "train-1 ends. Priority goes before age.",
		end:     "train-1",
		running: []string{"train-2", "urgent"},
	}, {
		caption: "urgent ends, which makes room for the next in line.",
		end:     "urgent",
		running: []string{"train-2", "train-3"},
	}},
}

var twoTeams = scene{
	title:  "Two teams: vision and speech have 4 GPUs each, and lend what they don't use",
	queues: twoTeamsQueues,
	steps: []step{{
		caption: "speech is idle, so vision can borrow for a Job of 6 GPUs.",
		submit:  []job{{name: "sweep", queue: "vision", gpus: 6}},
		running: []string{"sweep"},
	}, {
		caption: "speech wants its 4 GPUs back. It gets them once the borrower has stopped.",
		submit:  []job{{name: "dictate", queue: "speech", gpus: 4}},
		running: []string{"dictate"},
	}, {
		caption: "dictate ends, and vision borrows again.",
		end:     "dictate",
		running: []string{"sweep"},
	}, {
		caption: "vision submits a Job of 4 GPUs, and only 2 are left.",
		submit:  []job{{name: explained, queue: "vision", gpus: 4}},
		running: []string{"sweep"},
	}},
}
