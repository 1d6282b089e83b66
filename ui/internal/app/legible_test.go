package app_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/preferences"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/app"
	"github.com/foredrain/foredrain/ui/internal/app/boardtest"

	"github.com/muesli/termenv"
)

var flagshipNodes = []string{
	"worker-a1", "worker-a2", "worker-b1", "worker-b2", "analytics-1", "control-1", "worker-c1",
}

const templateHash = "7d5c76777b"

func cloudNode(i int) string {
	return fmt.Sprintf("ip-10-42-%d-%d.eu-west-1.compute.internal", 12+i, 100+i)
}

// cloud has 18 nodes and 24 Deployments, all with long names. The first node has 24 pods, and the others about 7.
func cloud() *cluster.Snapshot {
	const nodes, deployments, replicas = 18, 24, 6
	var objects []cluster.APIObject
	for i := range nodes {
		objects = append(objects, boardtest.Node(cloudNode(i), "eu-west-1"+string(rune('a'+i/6))))
	}
	for i := range deployments {
		name := fmt.Sprintf("storefront-%c-recommendation-service", 'a'+i)
		labels := map[string]string{"app": name, appsv1.DefaultDeploymentUniqueLabelKey: templateHash}
		template := boardtest.Pod("", "", 200)
		set := &appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name + "-" + templateHash},
			Spec: appsv1.ReplicaSetSpec{
				Replicas: new(int32(replicas)),
				Selector: &metav1.LabelSelector{MatchLabels: labels},
				Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: template.Spec},
			},
		}
		objects = append(objects, set)
		for replica := range replicas {
			node := 0
			if replica > 0 {
				node = 1 + (i*(replicas-1)+replica)%(nodes-1)
			}
			pod := boardtest.Pod(fmt.Sprintf("%s-qzqp%c", set.Name, "bcdfgh"[replica]), cloudNode(node), 200)
			pod.Labels = labels
			owner := cluster.Owner{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: set.Name}
			pod.OwnerReferences = owner.References()
			objects = append(objects, pod)
		}
	}
	return boardtest.With(boardtest.Generate(0, 1), objects...)
}

func openOn(t *testing.T, s *cluster.Snapshot, width, height int) *boardtest.Board {
	t.Helper()
	config := app.Config{Cluster: s, Preferences: preferences.Preferences{NoSurvey: true}}
	return boardtest.Start(t, config, width, height)
}

// wantBoxes fails unless each name is the title of a box.
func wantBoxes(t *testing.T, b *boardtest.Board, names ...string) {
	t.Helper()
	screen := b.Text()
	for _, name := range names {
		if !strings.Contains(screen, "╭ "+name+" ") && !strings.Contains(screen, "┏ "+name+" ") {
			t.Fatalf("%s has no box:\n%s", name, screen)
		}
	}
}

func TestEveryDemoNodeHasABox(t *testing.T) {
	b := boardtest.Start(t, app.Config{Recording: recording(t), Hints: demoHints}, 120, 35)
	wantBoxes(t, b.Lacks(" more"), append(flagshipNodes, "Pending")...)
	wantBoxes(t, b.Resize(80, 24), append(flagshipNodes, "Pending")...)
}

func TestEveryCloudNodeHasABoxUnderItsShortName(t *testing.T) {
	b := openOn(t, cloud(), 200, 50)
	for i := range 18 {
		wantBoxes(t, b, fmt.Sprintf("%d-%d", 12+i, 100+i))
	}
	b.Shows(cloudNode(0)).Lacks(cloudNode(1)) // only the footer has a full name
}

func TestACutBoxCountsThePodsOutOfSight(t *testing.T) {
	b := openOn(t, cloud(), 200, 50).Type("/node:12-100").Press("enter").Resize(60, 16)
	shown := strings.Count(b.Text(), "storefront-")
	b.Shows(fmt.Sprintf(" %d more ", 24-shown)).Press("pgdown pgdown pgdown")
	b.Shows(fmt.Sprintf("↑%d more", 24-shown), "storefront-x-")
}

func TestALargeClusterOpensOnTheOverview(t *testing.T) {
	b := openOn(t, cloud(), 80, 24).Shows("zoom in", "29-117").Lacks("storefront")
	b.Press("r").Shows("storefront").Press("esc").Shows("zoom in")
	b.Resize(200, 50).Lacks("zoom in").Resize(80, 24).Press("enter").Shows("storefront", "12 more")
}

func TestPodsFoldAndUnfold(t *testing.T) {
	b := open(t).Shows("api ×2", "1 DaemonSet pod", "db-0", "kube-apiserver ").Lacks("logs", "6ccdbdf454")
	b.Press("U").Shows("api-6ccdbdf454-b2fsc", "api-6ccdbdf454-gxjpt", "logs-").Lacks("×2", "DaemonSet")
	b.Press("U").Type("/logs").Shows(" logs ").Lacks("DaemonSet")
}

func TestAFoldedRowKeepsTheSelectedPod(t *testing.T) {
	b := open(t).Press("U l j j U m").Shows("api ×2")
	wantSelected(t, b, "worker-a2", "api-6ccdbdf454-gxjpt")
	b.Press("enter").Shows("Pod bookings/api-6ccdbdf454-gxjpt")
}

func TestNoHashSurvivesACut(t *testing.T) {
	// A full name may show, but no part of a hash without all that comes before it.
	fullName := regexp.MustCompile(`storefront-.-recommendation-service-` + templateHash + `-[a-z0-9]{5}`)
	for _, keys := range []string{"", "U", "r", "r U U", "r tab", "enter", "r T j j j"} {
		b := openOn(t, cloud(), 200, 50).Press(keys)
		for _, width := range []int{80, 100, 130, 160, 200, 400} {
			screen := fullName.ReplaceAllString(b.Resize(width, 50).Text(), "")
			if strings.Contains(screen, "qzqp") || strings.Contains(screen, "-7d5") {
				t.Fatalf("after %q a hash survives in %d columns:\n%s", keys, width, b.Text())
			}
		}
	}
}

func TestThePromptTakesShortNames(t *testing.T) {
	b := openOn(t, cloud(), 200, 50).Step("drain 13-101 --ignore-daemonsets").Step("add node --like 14-102")
	b.Step("delete node 13-101").Lacks("ERROR")
	commands := b.State().Plan.Commands()
	for i, node := range []int{1, 2, 1} {
		if !strings.Contains(commands[i], cloudNode(node)) {
			t.Errorf("step %q does not name %s", commands[i], cloudNode(node))
		}
	}
}

func TestFiguresFarApartStandOut(t *testing.T) {
	theme := boardtest.Theme(t, "dark", themes.Terminal{Profile: termenv.TrueColor})
	emphasis := theme.Sequence(themes.Style{Colour: themes.Requested, Bold: true})
	frame := open(t).Shows("CPU cores", "req  use").View()
	if !strings.Contains(frame, emphasis+"2.8") || strings.Contains(frame, emphasis+"1.5") {
		t.Errorf("fare-index, which uses 0.06 of 2.8 cores, should stand out, and db should not:\n%s", frame)
	}
}

func TestMCyclesThroughExtendedResources(t *testing.T) {
	node := boardtest.Node("gpu-1", "eu-west-1a")
	node.Status.Allocatable["nvidia.com/gpu"] = resource.MustParse("4")
	node.Status.Allocatable["attachable-volumes-aws-ebs"] = resource.MustParse("25")
	pod := boardtest.Pod("trainer", "gpu-1", 100)
	pod.Spec.Containers[0].Resources.Requests["nvidia.com/gpu"] = resource.MustParse("3")
	b := openOn(t, boardtest.With(flagship(t), node, pod), 200, 50)
	b.Press("m").Shows("memory ", "Gi").Press("m").Shows("GPU 75% requested", " 3/4", "no GPU").Lacks("│ use ")
	b.Press("m").Shows("CPU cores")
}

func TestFilterByStateAndAlternatives(t *testing.T) {
	cordoned := boardtest.Node("closed", "eu-west-1a")
	cordoned.Spec.Unschedulable = true
	crashing := boardtest.Pod("broken", "worker-c1", 10)
	crashing.Status.Conditions = nil
	waiting := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	crashing.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", State: waiting}}
	b := openOn(t, boardtest.With(flagship(t), cordoned, crashing), 200, 50).Shows("CrashLoopBackOff", "⊘ cordoned")
	for query, want := range map[string]string{
		"CrashLoopBackOff":          "c1",
		"backoff":                   "c1",
		"cordoned":                  "closed",
		"is:notready":               "c1",
		"cordoned|CrashLoopBackOff": "closed c1",
		"node:a1|b2":                "a1 b2",
		"app=db|cache":              "a1 b1 b2",
		"debug|":                    "b2",
		"node:a1|b2 app=db":         "a1",
	} {
		if got := shownNodes(b.Type("/" + query)); got != want {
			t.Errorf("/%s shows %q, want %q", query, got, want)
		}
		b.Press("esc")
	}
}

func TestThereIsOneFooter(t *testing.T) {
	b := boardtest.Start(t, app.Config{Recording: recording(t), Hints: demoHints}, 200, 50).Press("j")
	lines := strings.Split(b.Text(), "\n")
	footer := lines[len(lines)-1]
	if !strings.Contains(footer, "bookings/api-") || !strings.Contains(footer, "? help") {
		t.Errorf("the footer lacks the selection or the keys: %q", footer)
	}
	if above := strings.TrimSpace(lines[len(lines)-2]); above != "" {
		t.Errorf("there is a second footer: %q", above)
	}
}

func TestTheOverviewKeepsRequestsAndUseInTheirColours(t *testing.T) {
	theme := boardtest.Theme(t, "dark", themes.Terminal{Profile: termenv.TrueColor})
	usedBar := theme.Sequence(themes.Style{Colour: themes.Used}) + "■"
	b := open(t).Press("o")
	if strings.Contains(b.View(), usedBar) || !strings.Contains(b.Press("v").View(), usedBar) {
		t.Error("the colour of use should show after v, and only then")
	}
}

func TestHelpFitsOneScreenAndStartsWithTheLegend(t *testing.T) {
	b := boardtest.Start(t, app.Config{Recording: recording(t), Hints: demoHints}, 80, 24)
	shortcuts := b.AllKeys()
	screen := b.Press("?").Shows("pause", "hint").Lacks("↓").Text()
	legend := strings.Index(screen, "■ requested")
	if legend < 0 || legend > strings.Index(screen, "r drain") {
		t.Errorf("the legend is not first:\n%s", screen)
	}
	words := strings.Fields(screen)
	standard := []string{"pgdown", "pgup", "ctrl+c", "ctrl+z", "?"}
	for _, section := range shortcuts {
		for _, key := range section.Keys {
			if !key.PaneOnly && !slices.Contains(words, key.Label()) && !slices.Contains(standard, key.Label()) {
				t.Errorf("the help lacks %s, for %q", key.Label(), key.Help().Desc)
			}
		}
	}
}

func TestAPreviewLeadsWithTheVerdictAndShowsEveryChangedNode(t *testing.T) {
	b := open(t).Press("r")
	for _, size := range [][2]int{{80, 24}, {120, 35}, {200, 50}} {
		screen := b.Resize(size[0], size[1]).Lacks("✓", "╭ worker-b1").Text()
		wantBoxes(t, b, "worker-a1", "worker-a2", "worker-c1", "Pending")
		previous := -1
		for _, part := range []string{"UNSAFE", "db-0", "fix:", "→ worker-c1", "unchanged"} {
			at := strings.Index(screen, part)
			if at <= previous {
				t.Fatalf("%q is missing or out of order:\n%s", part, screen)
			}
			previous = at
		}
	}
	b.Shows("+ api", "+ web", "+ coredns", "→ Pending").Press("U")
	wantBoxes(t, b, flagshipNodes...)
}

func TestNoTickShowsUnderUnsafe(t *testing.T) {
	for _, keys := range []string{"r", "r tab", "r F", "r T G", "r o", "r U", "c r"} {
		b := open(t).Press(keys)
		if b.State().Report().Verdict != report.Unsafe {
			t.Fatalf("%q is not unsafe", keys)
		}
		b.Lacks("✓")
	}
}

func TestEveryNodeThatGainsPodsIsNamedOnASmallScreen(t *testing.T) {
	b := openOn(t, cloud(), 80, 24).Press("r")
	for _, pod := range b.State().Report().Pods {
		b.Shows(" " + b.State().Scene.Column(pod.To).ShortName() + " ")
	}
}

func TestACutListOfNodesSaysSoAndFollowsTheCursor(t *testing.T) {
	b := openOn(t, boardtest.Generate(300, 1), 80, 24).Press("c")
	listed := regexp.MustCompile(`\d+-\d+ \d+%`).FindAllString(b.Text(), -1)
	b.Shows(fmt.Sprintf(" %d more", 299-len(listed))).Press("G")
	b.Shows("▸" + b.State().Column().ShortName() + " ")
}

func TestAnUnchangedNodeOpensInAPreview(t *testing.T) {
	b := open(t).Press("r G").Lacks("etcd").Press("j")
	wantBoxes(t, b.Shows("etcd"), "control-1")
}

func TestFindingsThatDoNotFitAreCounted(t *testing.T) {
	b := open(t).Resize(80, 24).Press("l l l r")
	b.Shows("tab 1 more")
}

// withKnownTimes previews a drain, and gives its report a duration and an impact that no change to the simulator moves.
func withKnownTimes(t *testing.T) *boardtest.Board {
	t.Helper()
	b := open(t).Press("r")
	known := *b.State().Report()
	known.Seconds = 40
	known.AtMostSeconds = 120
	known.Impact = []report.Impact{
		{
			Workload:    "bookings/StatefulSet/db",
			Owner:       "data",
			Replicas:    2,
			ReadyBefore: 2,
			ReadyLowest: 1,
			ReadyAfter:  1,
		},
	}
	for _, name := range []string{"api", "web", "coredns"} {
		known.Impact = append(known.Impact, report.Impact{
			Workload:        "shop/Deployment/" + name,
			Replicas:        6,
			ReadyBefore:     6,
			ReadyLowest:     5,
			ReadyAfter:      6,
			DegradedSeconds: 12,
			Evictions:       1,
		})
	}
	b.State().Preview.Result.Report = &known
	return b.Resize(200, 50)
}

func TestThePreviewEndsWithTheImpact(t *testing.T) {
	b := withKnownTimes(t).Shows("about 40 s, at most 2 min", "db 2→1 Ready, permanently", "coredns 6→5 Ready for 12 s")
	screen := b.Resize(80, 24).Shows("about 40 s", "db 2→1 Ready, permanently").Text()
	if strings.Index(screen, " impact ") < strings.Index(screen, " unchanged ") {
		t.Errorf("the impact is not last:\n%s", screen)
	}
	wantBoxes(t, b, "worker-a1", "worker-a2", "worker-c1", "Pending")
	b.Press("tab").Shows("It takes about 40 s", "bookings/StatefulSet/db", "(data)")
}

func TestJSwitchesTheJudge(t *testing.T) {
	b := open(t).Press("l r").Lacks("judging by")
	for _, want := range []report.Judge{report.JudgeAvailability, report.JudgePods} {
		if got := b.Press("J").State().Report().Judge; got != want {
			t.Fatalf("the preview is judged by %s, want %s", got, want)
		}
	}
	b.Lacks("judging by").Press("J").Shows("judging by availability")
}

func TestANarrowBoxKeepsTheFiguresThatFit(t *testing.T) {
	openOn(t, flagship(t), 80, 24).Shows("CPU     req/use", "db-0    1.5/", "fare-index ×2 ")
}
