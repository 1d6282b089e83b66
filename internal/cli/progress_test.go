package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/foredrain/foredrain/demo"
	"github.com/foredrain/foredrain/internal/progress"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/report"
)

// fakeScreen shows what a terminal would: an erased line is gone.
type fakeScreen struct {
	mu      sync.Mutex
	content string
}

func (s *fakeScreen) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added, erases := strings.CutPrefix(string(output), eraseLine)
	if erases {
		s.content = s.content[:strings.LastIndex(s.content, "\n")+1]
	}
	s.content += added
	return len(output), nil
}

// showsAfter lets the fake clock run, and then checks the screen.
func (s *fakeScreen) showsAfter(t *testing.T, wait time.Duration, want string) {
	t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.content != want {
		t.Errorf("the screen shows %q, want %q", s.content, want)
	}
}

// withFakeScreen runs a test on a fake clock, with an app whose output all goes to one screen.
func withFakeScreen(t *testing.T, test func(context.Context, *testing.T, *app, *fakeScreen)) {
	synctest.Test(t, func(t *testing.T) {
		screen := &fakeScreen{}
		a := &app{out: screen, errOut: screen}
		a.progress.showOn(screen)
		defer a.progress.end()
		test(progress.With(t.Context(), &a.progress.meter), t, a, screen)
	})
}

func TestQuickWorkShowsNoProgress(t *testing.T) {
	withFakeScreen(t, func(_ context.Context, t *testing.T, a *app, screen *fakeScreen) {
		a.progress.begin("Reading")
		screen.showsAfter(t, quietTime-time.Millisecond, "")
		check(t, a.print("answer\n"))
		screen.showsAfter(t, time.Minute, "answer\n")
	})
}

func TestShortStagesThatAddUpShowProgress(t *testing.T) {
	withFakeScreen(t, func(ctx context.Context, t *testing.T, a *app, screen *fakeScreen) {
		a.progress.begin("Simulating")
		progress.CountSimulation(ctx)
		screen.showsAfter(t, 500*time.Millisecond, "")
		a.progress.begin("Looking for fixes")
		screen.showsAfter(t, 400*time.Millisecond, "Looking for fixes…")
	})
}

func TestProgressMovesWhileTheWorkIsStalled(t *testing.T) {
	withFakeScreen(t, func(ctx context.Context, t *testing.T, a *app, screen *fakeScreen) {
		a.progress.begin("Listing")
		progress.Update(ctx, func(s *progress.Status) { s.Objects, s.Unlisted = 1530, []string{"pods"} })
		screen.showsAfter(t, time.Second, "Listing… 1,530 objects, waiting for pods (1 s)")
		screen.showsAfter(t, 11*time.Second, "Listing… 1,530 objects, waiting for pods (12 s)")
		a.progress.begin("Surveying")
		countTo(ctx)(3, 500)
		progress.CountSimulation(ctx)
		screen.showsAfter(t, redrawEvery, "Surveying… 3 of 500")
		a.logf("%v", errors.New("it failed"))
		screen.showsAfter(t, time.Minute, "foredrain: it failed\n")
	})
}

func TestProgressLeavesAPromptAlone(t *testing.T) {
	withFakeScreen(t, func(ctx context.Context, t *testing.T, a *app, screen *fakeScreen) {
		a.progress.begin("Connecting")
		progress.AddPrompts(ctx, 1)
		_, _ = io.WriteString(screen, "Password: ")
		screen.showsAfter(t, 5*time.Second, "Password: ")
		_, _ = io.WriteString(screen, "\n")
		progress.AddPrompts(ctx, -1)
		screen.showsAfter(t, time.Second, "Password: \nConnecting… (6 s)")
	})
}

func TestADumpFromASlowPipeShowsProgress(t *testing.T) {
	dump, err := os.ReadFile("testdata/cluster.yaml")
	check(t, err)
	withFakeScreen(t, func(ctx context.Context, t *testing.T, a *app, screen *fakeScreen) {
		const noted = "Waiting for input…\n"
		in, pipe := io.Pipe()
		a.in, a.source.from = in, []string{fromStdin}
		loaded := make(chan error)
		go func() {
			_, _, err := a.load(ctx)
			loaded <- err
		}()
		screen.showsAfter(t, time.Minute, noted)
		_, _ = pipe.Write(dump[:1024])
		screen.showsAfter(t, 2*time.Second, noted+"Reading… 1Ki (2 s)")
		_, _ = pipe.Write(dump[1024:])
		check(t, errors.Join(pipe.Close(), <-loaded, a.print("answer\n")))
		screen.showsAfter(t, time.Minute, noted+"answer\n")
	})
}

func TestWhatIsPrintedBeforeTheFixesBeginsTheWholeReport(t *testing.T) {
	a := &app{source: sourceFlags{from: []string{demoPrefix + demo.Fixtures()[0].Name}}}
	var meter progress.Meter
	ctx := progress.With(t.Context(), &meter)
	snapshot, err := a.readCluster(ctx)
	check(t, err)
	for _, step := range []string{"drain worker-a1 --ignore-daemonsets", "drain worker-a1", "cordon worker-a1"} {
		steps, err := sched.ParsePlan("default", step)
		check(t, err)
		result, err := sched.Simulate(ctx, snapshot, steps, sched.Options{})
		check(t, err)
		answer, err := result.WithFixes(ctx)
		check(t, err)
		for _, format := range []report.Format{report.FormatText, report.FormatWide, report.FormatMarkdown} {
			printer := report.Printer{Format: format, Width: 80, Color: true}
			early := beforeFixes(printer, steps, result.Report)
			rest, begins := strings.CutPrefix(printer.Report(steps, answer), early)
			next, _, _ := strings.Cut(rest, "\n")
			fixesAreNext := strings.Contains(next, "Fixes") == (answer.Verdict != report.Safe)
			if !begins || !strings.Contains(early, "SAFE") || !fixesAreNext {
				t.Errorf("%s, as %s: first comes\n%s\nand then\n%s", step, format, early, rest)
			}
		}
	}
	if status, _ := meter.Read(); status.Simulations <= 3 {
		t.Errorf("three plans and their fixes count as %d simulations", status.Simulations)
	}
}
