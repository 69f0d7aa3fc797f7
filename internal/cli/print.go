package cli

import (
	"sotto/internal/render"
	"sotto/models"
)

func (a *app) printReport(report models.Report, format string) error {
	switch format {
	case "json":
		return render.JSON(a.stdout, report)
	case "markdown":
		return render.Markdown(a.stdout, report)
	case "sarif":
		return render.SARIF(a.stdout, report, programVersion())
	default:
		return render.Text(a.stdout, report, a.textOptions())
	}
}

func (a *app) printPlan(plan models.Plan, format string) error {
	switch format {
	case "json":
		return render.JSON(a.stdout, plan)
	case "markdown":
		return render.PlanMarkdown(a.stdout, plan)
	default:
		return render.PlanText(a.stdout, plan, a.textOptions())
	}
}
