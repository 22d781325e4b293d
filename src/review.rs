//! From the analyses of a run's plans to their reports. A secret of any plan is masked in all of them.

use crate::analysis::Analysis;
use crate::eval::Inventory;
use crate::redact::Secrets;
use crate::report::{self, Findings, Options, Report};
use crate::{causes, forecast, trace};

pub fn reports(analyses: Vec<Analysis>, options: &Options) -> Vec<Report> {
    let secrets = Secrets::new(analyses.iter().map(|analysis| (&analysis.plan, &analysis.declared)), options.masks);
    let is_alone = analyses.len() == 1;
    let report = |analysis: Analysis| {
        let Analysis { mut plan, configuration, assignments, notices, .. } = analysis;
        let mut findings = Findings::default();
        if options.explain {
            let inventory = Inventory::new(&plan);
            let context = configuration.context(&inventory);
            let unknowns = trace::origins(&inventory, &assignments, &secrets, context.root.has_source_code);
            let forecasts = forecast::forecast(context, &assignments, &unknowns, &secrets, configuration.is_trusted());
            let causes = causes::analyse(context, &assignments, &unknowns, &forecasts, &secrets);
            findings = Findings { unknowns, forecasts, causes };
        }
        // The report is the largest thing that we build, so this makes room for it.
        drop(assignments);
        let mut report = report::build(&mut plan, &secrets, findings, options);
        report.notices.extend(notices.into_iter().map(|notice| notice.map(|text| secrets.label(&text.into()))));
        if is_alone {
            // The process is about to end, which frees a large plan much faster.
            std::mem::forget(plan);
        }
        report
    };
    analyses.into_iter().map(report).collect()
}
