package conformance

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/foredrain/foredrain/internal/testing/conformance/scenario"
	"github.com/foredrain/foredrain/internal/testing/controlplane"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

const (
	// kubectl's own rate limit can leave 200 ms between two evictions.
	drainQuiet = 300 * time.Millisecond
	// A drain retries every 5 s, so one that does nothing for this long is blocked.
	drainIdleTimeout = 8 * time.Second
	// dryRunInterval spares the API server while kubectl waits to retry.
	dryRunInterval = 500 * time.Millisecond
)

// command is a step that is under way.
type command struct {
	plane *controlplane.Cluster
	// kubectl is nil for a step that kubectl does not have.
	kubectl *exec.Cmd
	isDrain bool
	log     string
	done    chan struct{}
}

// begin starts a step. It returns once the step has ended or, for a drain, is waiting for pods.
func (r *Recorder) begin(ctx context.Context, step scenario.Step) (*command, error) {
	parsed, err := step.Parse()
	if err != nil {
		return nil, err
	}
	c := &command{plane: r.plane, log: filepath.Join(r.plane.Dir, "kubectl.log"), done: make(chan struct{})}
	switch action := parsed.Action.(type) {
	case plan.Wait:
		close(c.done)
		return c, nil
	case plan.Fail:
		close(c.done)
		return c, r.plane.FailNode(ctx, action.Nodes.Names[0])
	case plan.AddNode:
		close(c.done)
		return c, r.plane.CloneNode(ctx, action.Like, action.Count, action.Zone)
	case plan.Drain:
		c.isDrain = true
	}
	if err := c.start(ctx, step); err != nil {
		return nil, err
	}
	if !c.isDrain {
		<-c.done
		return c, nil
	}
	return c, c.resume(ctx, func() bool { return c.output() != "" })
}

func (c *command) start(ctx context.Context, step scenario.Step) error {
	if step.Manifest != nil {
		manifest, err := manifestOf(step.Manifest)
		if err == nil {
			err = os.WriteFile(filepath.Join(c.plane.Dir, step.Args[len(step.Args)-1]), manifest, 0o600)
		}
		if err != nil {
			return err
		}
	}
	log, err := os.Create(c.log)
	if err != nil {
		return err
	}
	defer log.Close()
	c.kubectl = c.plane.KubectlCommand(ctx, step.Args...)
	c.kubectl.Dir = c.plane.Dir
	c.kubectl.Stdout, c.kubectl.Stderr = log, log
	if err := c.kubectl.Start(); err != nil {
		return err
	}
	go func() {
		defer close(c.done)
		_ = c.kubectl.Wait() // outcome reads the exit status.
	}()
	return nil
}

func manifestOf(objects scenario.Objects) ([]byte, error) {
	documents := make([]string, len(objects))
	for i, object := range objects {
		document, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		documents[i] = string(document)
	}
	return []byte(strings.Join(documents, "---\n")), nil
}

func (c *command) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// interrupt does what an operator would do to a drain that hangs.
func (c *command) interrupt() {
	if !c.ended() {
		_ = c.kubectl.Process.Kill() // It fails only if kubectl has ended.
		<-c.done
	}
}

// resume lets kubectl run until something has happened and it is idle again, and then
// freezes it. It interrupts a drain that turns out to be blocked.
func (c *command) resume(ctx context.Context, happened func() bool) error {
	thaw(c.kubectl.Process)
	defer freeze(c.kubectl.Process)
	deadline := time.Now().Add(drainIdleTimeout)
	var nextDryRun time.Time
	err := controlplane.Until(ctx, func() error {
		if c.plane.PendingTimer() != nil {
			deadline = time.Now().Add(drainIdleTimeout)
		} else if !happened() && time.Now().After(nextDryRun) {
			nextDryRun = time.Now().Add(dryRunInterval)
			blocked := time.Now().After(deadline) || c.blockedByPDBs(ctx)
			// An eviction that is under way has used up its PDB before its pod changes, so wait and look again.
			if blocked && c.plane.AwaitIdle(ctx, drainQuiet, c.kubectl.Process) == nil && !happened() {
				c.interrupt()
			}
		}
		if c.ended() || happened() {
			return nil
		}
		return errors.New("kubectl drain neither ends nor hangs")
	})
	if err != nil || c.ended() {
		return err
	}
	return c.plane.AwaitIdle(ctx, drainQuiet, c.kubectl.Process)
}

var evicting = regexp.MustCompile(`evicting pod (\S+)/(\S+)`)

// blockedByPDBs reports whether PDBs refuse every eviction that is left, which saves waiting for
// kubectl's retries. It tries each as a dry run, as kubectl's rate limit may have held some back.
func (c *command) blockedByPDBs(ctx context.Context) bool {
	blocked := false
	for _, match := range evicting.FindAllStringSubmatch(c.output(), -1) {
		namespace, name := match[1], match[2]
		if strings.Contains(c.output(), "pod/"+name+" evicted") {
			continue
		}
		dryRun := &policyv1.Eviction{
			ObjectMeta:    metav1.ObjectMeta{Namespace: namespace, Name: name},
			DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
		}
		err := c.plane.Client.CoreV1().RESTClient().Post().
			Namespace(namespace).Resource("pods").Name(name).SubResource("eviction").
			MaxRetries(0).Body(dryRun).Do(ctx).Error()
		if err == nil || apierrors.IsNotFound(err) {
			return false
		}
		blocked = blocked || apierrors.IsTooManyRequests(err)
	}
	return blocked
}

func (c *command) output() string {
	if c.kubectl == nil {
		return ""
	}
	output, _ := os.ReadFile(c.log) // start has made it.
	return string(output)
}

func (c *command) outcome() (report.Outcome, string) {
	output := c.output()
	refused := strings.Contains(output, "cannot delete ") || strings.Contains(output, "NotFound")
	switch {
	case strings.Contains(output, "error: unable to cordon node"): // kubectl exits with 0 even so
		return report.Refused, output
	case c.kubectl == nil || c.kubectl.ProcessState.Success():
		return report.Completed, output
	case refused || !c.isDrain:
		return report.Refused, output
	}
	return report.StepBlocked, output
}

var (
	// kubectl goes on to drain a node that it could not cordon.
	cordonedNode = regexp.MustCompile(`node/(\S+) (?:already )?cordoned|unable to cordon node "(\S+?)"`)
	finishedNode = regexp.MustCompile(`node/\S+ drained|unable to drain node`)
)

// unreachedNodes returns the nodes that an interrupted drain had cordoned, but had not begun to empty.
func (c *command) unreachedNodes() (nodes []string) {
	if !c.isDrain || !c.ended() || c.kubectl.ProcessState.Exited() {
		return nil
	}
	output := c.output()
	for _, match := range cordonedNode.FindAllStringSubmatch(output, -1) {
		nodes = append(nodes, cmp.Or(match[1], match[2]))
	}
	begun := len(finishedNode.FindAllString(output, -1)) + 1
	return nodes[min(len(nodes), begun):]
}
