package simulate

import (
	"github.com/foredrain/foredrain/sched/internal/addon/deviceplugin"
	"github.com/foredrain/foredrain/sched/internal/addon/operator"
	"github.com/foredrain/foredrain/sched/internal/addon/provisioner"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/controller/daemonset"
	"github.com/foredrain/foredrain/sched/internal/controller/deployment"
	"github.com/foredrain/foredrain/sched/internal/controller/devicetainteviction"
	"github.com/foredrain/foredrain/sched/internal/controller/disruption"
	"github.com/foredrain/foredrain/sched/internal/controller/garbagecollector"
	"github.com/foredrain/foredrain/sched/internal/controller/job"
	"github.com/foredrain/foredrain/sched/internal/controller/namespace"
	"github.com/foredrain/foredrain/sched/internal/controller/nodelifecycle"
	"github.com/foredrain/foredrain/sched/internal/controller/podautoscaler"
	"github.com/foredrain/foredrain/sched/internal/controller/podgc"
	"github.com/foredrain/foredrain/sched/internal/controller/replicaset"
	"github.com/foredrain/foredrain/sched/internal/controller/resourceclaim"
	"github.com/foredrain/foredrain/sched/internal/controller/resourcequota"
	"github.com/foredrain/foredrain/sched/internal/controller/statefulset"
	"github.com/foredrain/foredrain/sched/internal/controller/tainteviction"
	"github.com/foredrain/foredrain/sched/internal/controller/volume"
	"github.com/foredrain/foredrain/sched/internal/controlplane/monitor"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/kubelet"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
	"github.com/foredrain/foredrain/sched/report"
)

// startComponents is the one list of what runs in a simulated cluster. Where
// two components react to the same change, the one that is listed first goes first.
func startComponents(e *engine.Engine, api *apiserver.Server, request Request) *scheduler.Component {
	monitor.Start(e)
	kubeScheduler := scheduler.Start(e, api, scheduler.Options{
		Rules:          request.Rules,
		Config:         request.Config,
		Shared:         request.Shared.schedulerCache(),
		SkipOldPending: request.VerdictOnly,
	})

	workloads := controller.NewContext(e, api, request.Shared.admissionCache(request.Cluster))
	deployment.Start(workloads)
	replicaset.Start(workloads)
	statefulset.Start(workloads)
	daemonset.Start(workloads)
	job.Start(workloads)
	resourcequota.Start(workloads)
	podautoscaler.Start(e, request.Peak)
	operator.StartLikeForLike(e, api)
	operator.StartKnown(e, api)

	disruption.Start(e, api)
	if request.Judging.Judge == report.JudgeAvailability {
		disruption.RecordViolations(e, api)
	}
	garbagecollector.Start(e, api)
	namespace.Start(e, api)

	volume.StartEphemeral(e, api)
	volume.StartAttachDetach(e)
	volume.StartPVCProtection(e)
	volume.StartPersistentVolume(e)
	provisioner.Start(e)
	resourceclaim.Start(e, api)
	deviceplugin.Start(e)

	kubelet.Start(e, api, request.Rules)
	nodelifecycle.Start(e, request.Rules)
	tainteviction.Start(e, api)
	devicetainteviction.Start(e, api)
	podgc.Start(e, api)
	return kubeScheduler
}
