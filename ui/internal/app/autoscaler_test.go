package app_test

import (
	"testing"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/ui/internal/app"
	"github.com/foredrain/foredrain/ui/internal/app/boardtest"
)

func TestANodesDetailsSayWhyItsAutoscalerKeepsIt(t *testing.T) {
	const heading = "Can its autoscaler remove it?"
	details := func(labels map[string]string) *boardtest.Board {
		node := boardtest.Node("n1", "a")
		node.Labels = labels
		node.Annotations = map[string]string{"karpenter.sh/do-not-disrupt": "true"}
		b, live := openLive(t, app.Config{}, 140, 50)
		return live.send(b, boardtest.With(cluster.Empty(), node)).Press("enter").Shows("Resources")
	}
	details(map[string]string{"karpenter.sh/nodepool": "general"}).Shows(heading, "n1 has the annotation")
	details(nil).Lacks(heading)
}
