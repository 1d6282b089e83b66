package controller_test

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller/job"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/enginetest"
)

// evictJobPod evicts one of the two pods of a Job.
func evictJobPod(t *testing.T, backoffLimit int32) *enginetest.Rig {
	t.Helper()
	report := &batchv1.Job{
		ObjectMeta: enginetest.Meta("report"),
		Spec: batchv1.JobSpec{
			Parallelism:  new(int32(2)),
			BackoffLimit: &backoffLimit,
			Selector:     enginetest.Selector("report"),
			Template:     enginetest.Template("report"),
		},
	}
	owned := enginetest.OwnedBy(cluster.KindJob, "report")
	rig := enginetest.New(t, enginetest.Node("n1"), report,
		enginetest.Pod("report-a", "n1", owned), enginetest.Pod("report-b", "n1", owned))
	job.Start(newContext(rig))

	rig.API.DeletePod(rig.MustPod("report-a"), event.Termination{Cause: event.Evicted})
	return rig
}

func TestJobReplacesAPodAfterABackOff(t *testing.T) {
	rig := evictJobPod(t, 1)
	rig.RunNow()
	wantCreated(t, rig, 0)

	rig.Settle()
	wantCreated(t, rig, 1)
	rig.WantTerminating("report-a")
}

func TestJobFailsPastItsBackoffLimitAndDeletesItsOtherPods(t *testing.T) {
	rig := evictJobPod(t, 0)
	rig.Settle()
	wantCreated(t, rig, 0)
	rig.WantTerminating("report-a", "report-b")
	failures := enginetest.Events[event.JobFailed](rig)
	if len(failures) == 0 || failures[0].Reason != event.BackoffLimitExceeded {
		t.Fatalf("got the failures %+v, want BackoffLimitExceeded", failures)
	}
	if stopped := failures[0].Stopped; len(stopped) != 1 || stopped[0].Name != "report-b" {
		t.Errorf("the failure names %+v as stopped, want only report-b", stopped)
	}
}
