package lab_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/foredrain/foredrain/internal/lab"
	"github.com/foredrain/foredrain/internal/lab/lesson"
	"github.com/foredrain/foredrain/internal/lab/script"
	"github.com/foredrain/foredrain/internal/lab/session"
	"github.com/foredrain/foredrain/internal/lab/store"
	"github.com/foredrain/foredrain/internal/preferences"
	"github.com/foredrain/foredrain/internal/testing/labtest"
	"github.com/foredrain/foredrain/ui/internal/app"
	"github.com/foredrain/foredrain/ui/internal/app/boardtest"
)

func start(t *testing.T, name string) (*boardtest.Board, *session.Offline) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	folder, l := labtest.Load(t, name, lab.Offline())
	saved, _ := store.Open(folder, store.Offline)
	taught, err := session.NewOffline(t.Context(), l, saved, false)
	if err != nil {
		t.Fatal(err)
	}
	return boardtest.Start(t, app.Config{
		Lesson:      taught,
		Cluster:     taught.Page().Cluster,
		Parser:      taught.Parser(),
		Options:     l.Options,
		Preferences: preferences.Preferences{NoSurvey: true},
		Editor:      func(string) (*exec.Cmd, error) { return nil, errors.New("no editor here") },
	}, 80, 24), taught
}

func TestALabIsTakenByKeys(t *testing.T) {
	board, _ := start(t, "cordon-or-drain")
	board.Shows("Cordon or drain", "Which pods leave?", "1 [ ] web").Press("1 2 2").Shows("1 [x] web", "2 [ ] cache")
	board.Press("n").Shows("○ node2 is cordoned").Lacks("The answer")
	board.Press("c").Shows("○ node2 is cordoned").Press("z l c").
		Shows("The answer is: none (you said: web)", "Why:", "DRY RUN", "Every check passes after cordon node2")
	board.Press("n").Lacks("DRY RUN").Shows("⊘ cordoned")
	board.Press("0 n").Shows("You predicted it: none", "drain node2  refused").Lacks("✓")
	board.Press("n 1 2 n r").Shows("(now: 3 on node2)").Press("2 3").Shows("You predicted it: web and cache")
	board.Press("n 1 n u n 2 n n").
		Shows("All 5 tasks are done, and you predicted 4 of 5 right", "foredrain lab start selectors")
	board.Press("n n").Shows("All 5 tasks are done", "O start over")
	board.Press("O").Shows("Which pods leave?").Lacks("start over")
}

func TestHintsComeOneAtATime(t *testing.T) {
	board, taught := start(t, "node-affinity")
	board.Shows("hdd").Lacks("Hint").Press("e").Shows("no editor here")
	board.Press("i").Shows("Hint 1 of 1").Lacks("Solution")
	board.Press("i").Shows("Solution:", "values: [ssd, nvme]").Lacks("DRY RUN")
	board.Press("i").Shows("Done.", "the lab did the task for you", "apply -f api.yaml")
	board.Press("n 3 n i").Shows("Hint 1 of 2").Lacks("Hint 2").Press("i").Shows("Hint 2 of 2")

	misspelt := []byte("kind: Deployment\napiVersion: apps/v1\nspec: {replica: 1}")
	if err := os.WriteFile(taught.Page().File, misspelt, 0o600); err != nil {
		t.Fatal(err)
	}
	board.Step("apply -f api.yaml").Shows("api.yaml: line").Lacks("DRY RUN")
}

func TestAQuestionHasToBeAnswered(t *testing.T) {
	board, _ := start(t, "cordon-or-drain")
	board.Press("n n").Shows("Which pods leave?", "Pick an answer", "0 [ ] none of these")
	for _, keys := range []string{"l r", "c", "f", "W", "R", "M", "B", "Z"} {
		board.Press(keys).Shows("Which pods leave?").Lacks("DRY RUN", "safe", "SAFE")
	}
	board.Step("drain node2").Shows("Answer the question first").Lacks("DRY RUN")
	board.Step("get pods -l app=cache").Shows("cache-", "Running").Press("esc")
	board.Press("1 0").Shows("1 [ ] web", "0 [x] none").Press("2").Shows("2 [x] cache", "0 [ ] none")
	board.Press("0 n").Shows("Do:").Press("z").Lacks("DRY RUN")
}

func TestARefusedFirstTryDoesNotMarkADoneTask(t *testing.T) {
	board, _ := start(t, "cordon-or-drain")
	board.Press("0 n l c n 0 n n 1 2 n").Step("drain node2").Shows("refused")
	board.Step("drain node2 --ignore-daemonsets --delete-emptydir-data --force")
	board.Shows("Why:", "Every check passes").Lacks("refused", "UNSAFE", "RISKY")
}

func TestAPendingPodIsDiagnosedAtThePrompt(t *testing.T) {
	board, _ := start(t, "pending")
	board.Shows("Pending", "video").Lacks("no node takes it", "disk=SSD", "claim")
	board.Step("describe pod -l app=web").Press("G").Shows("FailedScheduling", "Insufficient cpu", "not helpful")
	board.Press("esc").Step("get pvc").Shows("STORAGECLASS", "Pending", "lab-fast")
	board.Press("esc").Step("get storageclass").Shows("k8s.io/minikube-hostpath").Lacks("lab-fast")
}

func TestAChoiceCanBeClicked(t *testing.T) {
	board, _ := start(t, "spread")
	for y, line := range strings.Split(board.Text(), "\n") {
		if before, _, found := strings.Cut(line, "three"); found {
			board.Send(tea.MouseMsg{X: len([]rune(before)), Y: y, Button: tea.MouseButtonLeft})
		}
	}
	board.Shows("4 (*) three")
}

// expectEveryPod fails unless all three nodes are in sight, and no box has cut any of its pods.
func expectEveryPod(t *testing.T, board *boardtest.Board, title string) {
	t.Helper()
	board.Shows(" node1 ", " node2 ", " node3 ")
	shown, _, _ := strings.Cut(board.Text(), "\n╭ "+title)
	rows := map[string]int{}
	s := board.State().Scene
	for _, column := range append(slices.Clip(s.Columns), s.Pending) {
		for _, row := range column.Rows() {
			rows[row.Name[:min(len(row.Name), 3)]]++
		}
	}
	for name, count := range rows {
		row := regexp.MustCompile(`[│┃╎╏] (\S )?` + name) // a border, perhaps an icon, and the name
		if len(row.FindAllString(shown, -1)) < count {
			t.Fatalf("fewer than %d rows of %s… are on the screen:\n%s", count, name, board.Text())
		}
	}
}

// No page of a built-in lab needs scrolling, and every pod stays in sight.
func TestEveryLabFitsTheScreen(t *testing.T) {
	for _, folder := range labtest.Catalog() {
		t.Run(folder.Name, func(t *testing.T) {
			board, taught := start(t, folder.Name)
			for page := taught.Page(); page.Stage != lesson.Finished; page = taught.Page() {
				for _, size := range [][2]int{{120, 35}, {100, 30}, {80, 24}} {
					board.Resize(size[0], size[1]).Shows(page.Lab).Lacks(", . scroll")
					expectEveryPod(t, board, page.Lab)
				}
				switch {
				case page.Stage == lesson.Act:
					board.Press("i")
				case page.Stage == lesson.Predict && !page.Ready:
					board.Press("1")
				default:
					board.Press("n")
				}
				if next := taught.Page(); fmt.Sprint(next) == fmt.Sprint(page) {
					t.Fatalf("the lab is stuck:\n%s", board.Text())
				}
			}
		})
	}
}

func TestAPageThatScrollsKeepsItsKeys(t *testing.T) {
	board, _ := start(t, "capstone")
	board.Resize(80, 22).Press("i i i").Shows("Solution:", "i do it for me", ", . scroll").Lacks("Do: Complete")
	board.Press(", , ,").Shows("Do: Complete", "i do it for me")
}

func TestThePaneSurvivesAnySize(t *testing.T) {
	board, _ := start(t, "pod-affinity")
	for _, size := range [][2]int{{1, 1}, {5, 4}, {12, 30}, {200, 3}, {40, 12}, {200, 50}} {
		board.Resize(size[0], size[1]).Press("2 . n i , n i .")
		if rows := strings.Count(board.Text(), "\n") + 1; rows > size[1] {
			t.Errorf("%d rows at %v", rows, size)
		}
	}
	board.Shows("Pod affinity and anti-affinity")
}

func TestALiveLabSetsThePreviewBesideWhatHappened(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	folder, l, s := labtest.SetUp(t, "spread", "a")
	saved, _ := store.Open(folder, store.Live)
	taught, err := session.NewLive(t.Context(), script.Target{Lab: l, Cluster: s, Context: "minikube"}, saved, false)
	if err != nil {
		t.Fatal(err)
	}
	board := boardtest.Start(t, app.Config{
		Lesson:      taught,
		Cluster:     s,
		Parser:      taught.Parser(),
		Preferences: preferences.Preferences{NoSurvey: true},
	}, 80, 24)
	board.Press("3 n").Shows("kubectl --context minikube")
	board.Step("scale deployment/web --replicas 6").Wait(5 * time.Second).Lacks("Why:")
	board.SetCluster(labtest.After(t, l, s, "scale deployment/web --replicas 6"))
	board.Wait(5*time.Second).
		Shows("You predicted it: two", "Seen: scale deployment/web", "preview", "really", "2×minikube, 2×m02, 2×m03",
			"same").Lacks("DRY RUN")
}
