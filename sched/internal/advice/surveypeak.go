package advice

import (
	"context"
	"fmt"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/report"
)

// separatePeak keeps a peak that does not fit from making every target unsafe. It returns that as one cause,
// which has no targets, and a request that starts from as much of the peak as does fit. Otherwise the cause is nil.
func separatePeak(ctx context.Context, request simulate.Request) (simulate.Request, *report.SurveyCause, error) {
	if !request.Peak {
		return request, nil, nil
	}
	request.Plan = nil
	peak, err := simulate.RunOneOrder(ctx, request)
	if err != nil || peak.Report.Verdict != report.Unsafe {
		return request, nil, err
	}
	var workloads []string
	for _, finding := range peak.Report.Findings {
		if finding.Level == report.LevelUnsafe {
			workloads = helper.AppendUnique(workloads, finding.Subject)
		}
	}
	request = request.StartingFrom(peak)
	const format = "the peak does not fit even with every node: some pods of %s do not run"
	return request, &report.SurveyCause{
		Level:   report.LevelUnsafe,
		Code:    peak.Report.Findings[0].Code,
		Subject: "the peak",
		Summary: fmt.Sprintf(format, text.List(workloads, 3)),
		Targets: []string{},
	}, nil
}
