package dashboard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
)

// weeks runs from 1 March to 20 April. Each day from 10:00 UTC, speech holds 4 of its 8 GPUs for ten hours,
// and vision more or less than its 16 for eleven. On 5 March, research takes its 8 back from vision.
func weeks(t *testing.T) *logtest.Log {
	log := logtest.New(t)
	research := logtest.Queue(8, "")
	research.Object.ClusterQueue.Cohort, research.Object.ClusterQueue.Preemption.Reclaim = "lab", events.AnyPriority
	speech := team("speech", "lab", 8)
	group := &speech[1].Object.ClusterQueue.Groups[0]
	group.Resources = append(group.Resources, "cpu")
	group.Flavors[0].Quotas = append(group.Flavors[0].Quotas, events.Quota{Resource: "cpu", Nominal: 64_000})
	opening := append(logtest.Opening(log.ID().String(), 8), research)
	opening = append(append(opening, speech...), team("vision", "lab", 16)...)
	for queue, hours := range map[string]int64{"vision": 5800, "speech": 2000} {
		budget := &events.BudgetPolicy{Period: events.PeriodMonth, Hours: []events.Quantity{{Resource: logtest.GPU, Value: hours}}}
		opening = append(opening, fact(events.Object{Kind: events.KindQueuePolicy, Name: queue, QueuePolicy: &events.QueuePolicy{
			ClusterQueues: []string{queue}, Budget: budget,
		}}))
	}
	log.Observe(opening...)

	for day := range events.Duration(51) {
		var now events.Time
		at := func(hour events.Duration) {
			now = logtest.Start.Add((24*day + hour - 9) * events.Hour)
			log.SkipTo(now)
		}
		submit := func(namespace, user string, gpus int64) []events.Fact {
			facts := job(namespace, fmt.Sprint(namespace, "-", int(day)), gpus)
			spec := facts[0].Object.Job.Spec
			spec.User, spec.MaxSeconds = user, 0
			facts[0].Object.Created, facts[1].Object.Created = now, now
			if namespace == "speech" {
				requests := &spec.PodSets[0].Pod.Containers[0].Requests
				*requests = append([]events.Quantity{{Resource: "cpu", Value: 32_000}}, *requests...)
			}
			return facts
		}
		ends := func(job []events.Fact) { log.Observe(gone(job[0]), gone(job[1])) }
		runs := func(job []events.Fact) { log.Observe(log.Running(job[0])) }
		at(10)
		user := []string{"ada", "bob", "ada", hostile}[day%4]
		small, large := submit("speech", "grace", 4), submit("vision", user, []int64{20, 12, 24, 16, 28, 8, 4}[day%7])
		log.Observe(append(small, large...)...)
		runs(small)
		if day%10 != 2 { // or its pods never start
			runs(large)
		}
		if day == 4 {
			at(15)
			owner := submit("lab", "linus", 8)
			log.Observe(owner...)
			at(16)
			ends(large)
			runs(owner)
			at(19)
			ends(owner)
		}
		at(20)
		ends(small)
		if day != 4 {
			at(21)
			ends(large)
		}
	}
	return log
}

func usage(t *testing.T, b browser) {
	page := serve(t, engine(t, weeks(t).Records), false) + "#page=usage"
	b.t = t
	zone := func(name string) { b.devtools("Emulation.setTimezoneOverride", object{"timezoneId": name}, nil) }
	zone("Europe/Berlin")
	defer zone("")
	t.Run("periods", func(t *testing.T) { usagePeriods(b.visit(t, page)) })
	t.Run("table", func(t *testing.T) { usageTable(b.visit(t, page+"&period=last-month")) })
	t.Run("sharing", func(t *testing.T) { usageSharing(b.visit(t, page+"&period=last-month"), zone) })
	t.Run("narrow", func(t *testing.T) { usageNarrow(b.visit(t, page+"&period=30d")) })
	t.Run("mistakes", func(t *testing.T) { usageMistakes(b.visit(t, page, "status of 400")) })
}

const usageRows = "#breakdown tbody tr"

func usagePeriods(b browser) {
	b.sees("#usage .title", "April 2026, so far", "Europe/Berlin")
	b.sees("#summary", "GPU-hours") // though there are more hours of cpu
	b.sees(usageRows, "speech 800 ")
	b.sees("#budgets", "speech", "800 of 2,000 GPU-hours since 1 Apr (40%)", "1,200 left")
	b.picture("usage-this-month")
	b.click("#periods a", "Last month")
	b.sees("#usage .title", "March 2026")
	b.sees(usageRows, "speech 1,240 ", "research 24 ")
	b.resize(1366, 980)
	b.picture("usage") // docs/images has it
	b.resize(1440, 900)
	b.click("#periods a", "7 days")
	b.sees(usageRows, "speech 280 ")
	b.click("#resources a", "cpu")
	b.sees("#summary", "core-hours 2,240")
	b.click("#resources a", "gpu")

	// The clocks change on 29 March.
	b.eval(`(document.forms.dates.from.value = '2026-03-28', document.forms.dates.to.value = '2026-03-30')`)
	b.press("#dates button", enter)
	b.sees("#usage .title", "28 Mar – 30 Mar 2026")
	b.sees(usageRows, "speech 120 ")
	b.press("#by-day .days", home+right)
	b.sees("#by-day .readout", "29 Mar", "736 of quota") // 32 GPUs for 23 hours
	b.press("#by-day .days", enter)
	b.sees("#usage .title", "29 Mar 2026")
	b.holds(`document.forms.dates.from.value === '2026-03-29'`)
}

func usageTable(b browser) {
	order := func(want string) {
		b.t.Helper()
		b.holds(`[...document.querySelectorAll('#breakdown tbody th')].map((cell) => cell.textContent).join() === '` + want + `'`)
	}
	order("vision,speech,research")
	b.act("#breakdown thead button", "Team", "value", object{"text": enter})
	order("research,speech,vision")
	b.holds(`document.activeElement.closest('th').ariaSort === 'ascending'`)
	b.click("#breakdown thead button", "Lent")
	b.sees("#breakdown [aria-sort=descending]", "Lent")
	order("research,speech,vision")
	b.click("#breakdown thead button", "Lent")
	order("vision,speech,research")

	b.click("#groupings a", "User")
	b.sees(usageRows, "grace 1,240 ", "linus 24 ", hostile)
	b.holds(`!document.querySelector('#usage img') && !document.querySelector('#breakdown thead').textContent.includes('Lent')`)
	b.prefer("dark")
	b.picture("usage-users")
	b.prefer("light")
	b.click("#groupings a", "Day")
	b.sees("#breakdown .pager", "1–20 of 31")
	b.click("#groupings a", "Team")
	b.click("#breakdown tbody a", "speech")
	b.sees("#usage h1", "speech")
	order("grace")
	b.sees("#summary", "Lent")
	b.picture("usage-team")
}

func usageSharing(b browser, zone func(string)) {
	folder := b.t.TempDir()
	b.devtools("Browser.setDownloadBehavior", object{"behavior": "allow", "downloadPath": folder}, nil)
	saves := func(button, file, row string) {
		b.click(button+":enabled", "")
		eventually(b.t, func() error {
			text, err := os.ReadFile(filepath.Join(folder, file))
			if err == nil && (!strings.Contains(string(text), row) || strings.Contains(string(text), "cpu")) {
				return fmt.Errorf("%s has:\n%s", file, text)
			}
			return err
		})
	}
	saves("#csv", "usage_gpu_clusterqueue_2026-03-01_2026-03-31.csv", "speech,nvidia.com/gpu,1240,")
	saves("#budgets-csv", "budgets.csv", "speech,nvidia.com/gpu,2000,800,1200,,Month,2026-04-01T00:00:00")

	// A colleague far away sees the same days.
	b.click("#copy", "")
	b.sees("#shared", "from # onwards")
	b.sees(usageRows, "vision")
	figures := b.text(usageRows)
	zone("Pacific/Auckland")
	defer zone("Europe/Berlin")
	b.do("/refresh", object{}, nil)
	b.sees("#usage .title", "March 2026", "Europe/Berlin")
	b.sees(usageRows, figures)
	b.click("#usage .title a", "use my time zone")
	b.sees("#usage .title", "Pacific/Auckland")
	b.sees(usageRows, "speech 1,204 ") // the month ends at 11:00 UTC
}

func usageNarrow(b browser) {
	b.resize(390, 844)
	defer b.resize(1440, 900)
	b.sees(usageRows, "speech 1,200 ")
	b.holds(`[...document.querySelectorAll('#usage :is(.card, .choices, .table, input, .share)')].every((e) =>
		e.getBoundingClientRect().right <= 390) && document.documentElement.scrollWidth <= 390`)
	b.picture("usage-narrow")
	b.eval(`(document.querySelector('#breakdown .table').scrollLeft = 200, document.querySelector('#breakdown').scrollIntoView())`)
	b.holds(`document.querySelector('#breakdown tbody th').getBoundingClientRect().left > 0`)
	b.picture("usage-narrow-table")
}

func usageMistakes(b browser) {
	for fields, words := range map[string]string{
		"from=2026-03-10&to=2026-03-01": "The last day is before the first",
		"from=2026-02-30":               "Choose a first and a last day",
		"from=2027-01-01&to=2027-01-02": "has not begun",
		"from=2025-01-01&to=2025-01-31": "Nothing held quota",
		"zone=Mars/Olympus":             "There is no time zone",
		"by=colour":                     "cannot be by",
	} {
		b.eval(`location.hash = arguments[0]`, "page=usage&"+fields)
		b.sees("#usage .empty", words)
		b.sees("#periods", "This month")
	}
}
