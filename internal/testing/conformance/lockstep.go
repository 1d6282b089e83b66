package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/controlplane/standin"
)

// quiet is how long no object may change, with every component idle, before the next turn.
const quiet = 40 * time.Millisecond

const (
	claimsSeenWithin = 2 * time.Second
	// maxSchedulerRuns is for one step. A rollout over twenty nodes needs about half as many.
	maxSchedulerRuns = 45
)

// round settles one step in lock step. Controllers run freely, but the scheduler, the kubelets and
// kubectl take turns, in that order of precedence, and only while the cluster is idle.
// So the scheduler never sees half of a change.
type round struct {
	*Recorder
	// command is nil while the cluster is being built.
	command *command
	// scheduled is the state from which the scheduler last started.
	scheduled string
	// resynced is the state in which controllers were last made to resync.
	resynced string
	// released holds the pods that releaseQuota is done with.
	released      []types.UID
	schedulerRuns int
}

func (r *round) settle(ctx context.Context) error {
	for {
		if err := r.plane.AwaitIdle(ctx, quiet); err != nil {
			return err
		}
		acted, err := r.takeTurn(ctx)
		if err != nil || !acted {
			return err
		}
	}
}

// takeTurn lets the first actor that has something to do act, and reports whether there was one.
func (r *round) takeTurn(ctx context.Context) (bool, error) {
	turns := []func(context.Context) (bool, error){
		r.resync,
		r.schedule,
		r.stopPods,
		r.startPods,
		r.collectGarbage,
		r.runCommand,
		r.awaitTimer,
		r.releaseQuota,
	}
	for _, turn := range turns {
		acted, err := turn(ctx)
		if acted || err != nil {
			return acted, err
		}
	}
	return false, nil
}

func (r *Recorder) pods() []*corev1.Pod {
	pods, _ := r.plane.Informers.Core().V1().Pods().Lister().List(labels.Everything()) // A cache's list cannot fail.
	return pods
}

// state returns a fingerprint of the cluster that changes whenever the scheduler might decide differently.
func (r *round) state() string {
	var lines []string
	for _, pod := range r.pods() {
		terminating := pod.DeletionTimestamp != nil
		nominated := pod.Status.NominatedNodeName
		lines = append(lines, fmt.Sprintln(pod.UID, pod.Spec.NodeName, nominated, terminating, standin.IsFinished(pod)))
	}
	nodes, _ := r.plane.Informers.Core().V1().Nodes().Lister().List(labels.Everything()) // A cache's list cannot fail.
	for _, node := range nodes {
		lines = append(lines, node.ResourceVersion)
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

// schedule runs the scheduler for one round. A new scheduler tries every pod at once and in order, with no back-off.
func (r *round) schedule(ctx context.Context) (bool, error) {
	state := r.state()
	if state == r.scheduled || len(r.plane.Unscheduled()) == 0 {
		return false, nil
	}
	r.scheduled = state
	r.schedulerRuns++
	if r.schedulerRuns > maxSchedulerRuns {
		return false, errors.New("the cluster never settles, as when pods preempt each other in turn")
	}
	r.trace.startRound()
	if err := r.plane.StartScheduler(ctx); err != nil {
		return false, err
	}
	err := r.plane.AwaitIdle(ctx, quiet)
	// A new scheduler holds a pod back until it has seen the pod's ResourceClaims, which may never come.
	for deadline := time.Now().Add(claimsSeenWithin); err == nil && time.Now().Before(deadline); {
		if r.trace.hasAttempted(r.plane.Unscheduled()) {
			break
		}
		err = r.plane.AwaitIdle(ctx, quiet)
	}
	// The scheduler queues a pod as unschedulable before it writes why, or deletes victims.
	err = errors.Join(err, r.plane.AwaitIdle(ctx, quiet))
	r.plane.StopScheduler()
	return true, errors.Join(err, r.trace.readSchedulerLog())
}

func (r *round) stopPods(context.Context) (bool, error)  { return r.plane.Kubelets.LetStop(), nil }
func (r *round) startPods(context.Context) (bool, error) { return r.plane.Kubelets.LetStart(), nil }

// resync annotates objects so that their controllers do now what they would do on a later pass.
func (r *round) resync(ctx context.Context) (bool, error) {
	state := r.state()
	if state == r.resynced {
		return false, nil
	}
	r.resynced = state
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"resync":"%d"}}}`, time.Now().UnixNano())
	overdue, err := r.overdueObjects(ctx)
	for ref := range overdue {
		request := r.objects.request("PATCH", ref.Kind, ref.Namespace).Name(ref.Name)
		request.SetHeader("Content-Type", string(types.MergePatchType)).Body(patch)
		err = errors.Join(err, request.Do(ctx).Error())
	}
	return len(overdue) > 0, err
}

// overdueObjects returns the objects whose controllers may have work, but are not about to look.
func (r *round) overdueObjects(ctx context.Context) (map[cluster.Ref]bool, error) {
	overdue := map[cluster.Ref]bool{}
	// Since 1.34, a change to a node does not wake a DaemonSet whose pod for it is still Pending.
	for _, pod := range r.plane.Unscheduled() {
		if owner := cluster.OwnerOf(pod); owner.Is(cluster.KindDaemonSet) {
			overdue[cluster.NewRef(cluster.KindDaemonSet, pod.Namespace, owner.Name)] = true
		}
	}
	// A change to a pod wakes only one of its PDBs. (Listing from a cache cannot fail.)
	pdbs, _ := r.plane.Informers.Policy().V1().PodDisruptionBudgets().Lister().List(labels.Everything())
	for _, pdb := range pdbs {
		if pdb.Status.CurrentHealthy != r.countHealthy(pdb) {
			overdue[cluster.NewRef(cluster.KindPDB, pdb.Namespace, pdb.Name)] = true
		}
	}
	// A controller whose pod a quota has refused backs off for ever longer.
	quotas, _ := r.plane.Informers.Core().V1().ResourceQuotas().Lister().List(labels.Everything())
	for _, quota := range quotas {
		for _, kind := range []cluster.Kind{cluster.KindReplicaSet, cluster.KindStatefulSet} {
			workloads, err := r.objects.listKind(ctx, kind)
			if err != nil {
				return nil, err
			}
			for _, workload := range workloads {
				if workload.GetNamespace() == quota.Namespace {
					overdue[cluster.RefOf(workload)] = true
				}
			}
		}
	}
	return overdue, nil
}

func (r *round) countHealthy(pdb *policyv1.PodDisruptionBudget) (healthy int32) {
	selector := cluster.SelectorOf(pdb.Spec.Selector)
	for _, api := range r.pods() {
		pod := cluster.NewPod(api)
		if pod.Namespace == pdb.Namespace && selector.Matches(pod.Labels) && pod.Ready && !pod.Terminating() {
			healthy++
		}
	}
	return healthy
}

// collectGarbage does what the pod garbage collector would within a minute.
func (r *round) collectGarbage(ctx context.Context) (acted bool, err error) {
	for _, pod := range r.pods() {
		forced := pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0
		if r.WaitForPodGC || !r.plane.IsGarbage(pod) || forced {
			continue
		}
		acted = true
		const condition = `{"type":"DisruptionTarget","status":"True","reason":"DeletionByPodGC"}`
		patch := []byte(`{"status":{"phase":"Failed","conditions":[` + condition + `]}}`)
		if !standin.IsFinished(pod) {
			pods := r.plane.Client.CoreV1().Pods(pod.Namespace)
			_, err = pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
		if err := r.objects.remove(ctx, cluster.KindPod, pod); err != nil {
			return false, err
		}
	}
	return acted, nil
}

// runCommand lets a drain go on until it does something, ends or hangs.
func (r *round) runCommand(ctx context.Context) (bool, error) {
	if r.command == nil || r.command.ended() {
		return false, nil
	}
	state := r.state()
	return true, r.command.resume(ctx, func() bool { return r.state() != state })
}

// awaitTimer keeps the round going while a controller's timer is running.
func (r *round) awaitTimer(context.Context) (bool, error) { return r.plane.PendingTimer() != nil, nil }
