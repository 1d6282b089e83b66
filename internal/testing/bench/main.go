// Bench measures foredrain on a large cluster in a real control plane, and compares it with
// k9s, kube-scheduler and a raw download of the pod list. It needs Linux and tmux.
// The parts dump and shapes read files, and need no control plane.
//
//	bench [flags] [list|board|k9s|simulator|scheduler|dump|shapes]...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/foredrain/foredrain/internal/testing/controlplane"
	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/internal/text"
)

var (
	program   = flag.String("foredrain", "bin/foredrain", "the program to measure")
	nodes     = flag.Int("nodes", 1000, "the size of the live cluster")
	dumpNodes = flag.Int("dump-nodes", 5000, "the size of the cluster in the dump")
	window    = flag.Duration("window", 15*time.Second, "how long to measure each CPU figure")
)

// bench holds the state of one run. Later measurements are compared with earlier ones, if those ran.
type bench struct {
	dir   string
	plane *controlplane.Cluster
	// managedFields are given to every pod.
	managedFields []metav1.ManagedFieldsEntry

	rawListTime, boardLoadTime time.Duration
	// placementsPerSecond is how fast the simulator schedules pods.
	placementsPerSecond float64
}

type measurement struct {
	name       string
	needsPlane bool
	measure    func(*bench, context.Context) error
}

// The scheduler is the last to use the control plane, because it changes the cluster.
var measurements = []measurement{
	{name: "list", needsPlane: true, measure: (*bench).measureList},
	{name: "board", needsPlane: true, measure: (*bench).measureBoard},
	{name: "k9s", needsPlane: true, measure: (*bench).measureK9s},
	{name: "simulator", needsPlane: true, measure: (*bench).measureSimulator},
	{name: "scheduler", needsPlane: true, measure: (*bench).measureScheduler},
	{name: "dump", measure: (*bench).measureDump},
	{name: "shapes", measure: (*bench).measureShapes},
}

func main() {
	flag.Parse()
	klog.SetLogger(logr.Discard())
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) (err error) {
	chosen := slices.DeleteFunc(slices.Clone(measurements), func(m measurement) bool {
		return len(names) > 0 && !slices.Contains(names, m.name)
	})
	if len(chosen) < len(names) || *nodes < 30 || *dumpNodes < 1500 {
		return errors.New("name parts among list, board, k9s, simulator, scheduler, dump and shapes, " +
			"with at least 30 nodes, and 1,500 in the dump")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b := &bench{}
	b.dir, err = os.MkdirTemp("", "foredrain-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.stopPlane(), os.RemoveAll(b.dir)) }()
	fmt.Printf("On %d cores of %s/%s\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	for _, m := range chosen {
		if err := b.prepareFor(ctx, m); err != nil {
			return err
		}
		if failed := m.measure(b, ctx); failed != nil { // the other figures are still worth having
			err = errors.Join(err, fmt.Errorf("%s: %w", m.name, failed))
		}
	}
	return err
}

func (b *bench) prepareFor(ctx context.Context, m measurement) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !m.needsPlane:
		return b.stopPlane()
	case b.plane == nil:
		return b.startPlane(ctx)
	default:
		return nil
	}
}

func podCount() int { return *nodes * synthetic.PodsPerNode }

func report(what, format string, figures ...any) {
	fmt.Printf("%-58s %s\n", what, fmt.Sprintf(format, figures...))
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func megabytes(bytes int64) string { return text.Number(int(bytes/1e6)) + " MB" }
