package simulate

import (
	"sync"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/addon/autoscaler"
	"github.com/foredrain/foredrain/sched/internal/addon/autoscaler/fargate"
	"github.com/foredrain/foredrain/sched/internal/addon/autoscaler/karpenter"
	"github.com/foredrain/foredrain/sched/internal/addon/autoscaler/nodegroup"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/plan"
)

// startAutoscalers does little until a pod is left Pending, or a step touches something of Karpenter's.
func startAutoscalers(e *engine.Engine, api *apiserver.Server, request Request) *karpenter.Controller {
	withPools := sync.OnceValue(func() *karpenter.Karpenter {
		return karpenter.New(e.Initial(), request.InstanceTypes)
	})
	fargate.Start(e, api)
	scaler := autoscaler.Start(e, api, autoscaler.Options{
		Rules:  request.Rules,
		Config: request.Config,
		Find:   func() []autoscaler.Autoscaler { return findAutoscalers(e, request, withPools) },
	})
	return karpenter.Start(e, api, scaler, withPools)
}

func findAutoscalers(e *engine.Engine, request Request, withPools func() *karpenter.Karpenter) []autoscaler.Autoscaler {
	shared := request.Shared
	if shared == nil || shared.snapshot != e.Initial() || appliesNodePool(request.Plan) {
		shared = &SharedCaches{}
	}
	if request.WithoutScaleUp || shared.hasNoAutoscaler.Load() {
		return nil
	}
	var found []autoscaler.Autoscaler
	initial := e.Initial()
	hasPools := cluster.CustomTable(initial, cluster.KindNodePool).Len() > 0
	if hasPools || appliesNodePool(request.Plan) {
		found = append(found, withPools())
	}
	if !hasPools && initial.Coverage(cluster.KindNodePool) != cluster.Seen {
		standIn := nodegroup.FindKarpenter(initial, request.NodeGroups, karpenter.DefaultJoinTime)
		if standIn != nil {
			e.Missing(cluster.KindNodePool, event.Useful)
			found = append(found, standIn)
		}
	}
	clusterAutoscaler := nodegroup.FindClusterAutoscaler(initial, request.NodeGroups)
	if clusterAutoscaler != nil {
		found = append(found, clusterAutoscaler)
	}
	shared.hasNoAutoscaler.Store(len(found) == 0)
	return found
}

func appliesNodePool(steps plan.Plan) bool {
	for _, step := range steps {
		apply, _ := step.Action.(plan.Apply)
		for _, object := range apply.Objects {
			if cluster.RefOf(object).Kind == cluster.KindNodePool {
				return true
			}
		}
	}
	return false
}
